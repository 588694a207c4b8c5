"""What the reader needs from whatever computes the logits."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from bidaf_keras.config import BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage.model_data import Calibration
from bidaf_keras.text.features import model_inputs
from bidaf_keras.text.tokens import Tokenized
from bidaf_keras.text.vocabulary import Vocabulary

Pair = tuple[Tokenized, Tokenized]  # question, context
Logits = tuple[np.ndarray, np.ndarray]  # start and end, one value a context token


class Runtime(ABC):
    config: BiDAFConfig
    calibration: Calibration | None = None

    @abstractmethod
    def logits(self, pairs: Sequence[Pair]) -> list[Logits]:
        """Run one batch. Safe to call from several threads."""

    def similarity(self, pair: Pair) -> np.ndarray:
        """The attention layer's (T, J) matrix."""
        raise BiDAFError("A SavedModel does not give its attention. Use the model folder or the ONNX export.")


class TokenIdRuntime(Runtime):
    """A runtime that takes the model's inputs, as opposed to raw text."""

    vocabulary: Vocabulary

    @abstractmethod
    def run(self, inputs: dict[str, np.ndarray], outputs: list[str]) -> list[np.ndarray]: ...

    def _inputs(self, pairs: Sequence[Pair]) -> dict[str, np.ndarray]:
        return model_inputs([(question.tokens, context.tokens) for question, context in pairs], self.vocabulary)

    def logits(self, pairs: Sequence[Pair]) -> list[Logits]:
        start, end = self.run(self._inputs(pairs), ["start", "end"])
        lengths = [len(context.tokens) for _, context in pairs]
        return [(start[row, :length], end[row, :length]) for row, length in enumerate(lengths)]

    def similarity(self, pair: Pair) -> np.ndarray:
        return self.run(self._inputs([pair]), ["similarity"])[0][0]
