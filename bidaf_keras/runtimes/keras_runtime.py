"""Runs a Keras network itself: during training, as the reference for parity, and where there is no ONNX graph."""

import math
import threading
from typing import Any

import numpy as np

from bidaf_keras.architecture import input_signature
from bidaf_keras.backend import is_jax, is_tensorflow, keras
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.network import assign_weights, plain_network
from bidaf_keras.runtimes.runtime import TokenIdRuntime
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.text.features import input_axes, pad_to_round_lengths
from bidaf_keras.text.vocabulary import Vocabulary, vocabulary_of

Arrays = dict[str, np.ndarray]


class _NetworkRuntime(TokenIdRuntime):
    def __init__(self, network: keras.Model, vocabulary: Vocabulary, input_names: list[str]) -> None:
        self.vocabulary = vocabulary
        self._lock = threading.Lock()  # the backend spreads each call over the cores by itself
        self._network = network
        self._input_names = input_names
        self._forward: Any = network.predict_on_batch
        if is_tensorflow():
            import tensorflow as tf

            # One trace for all shapes.
            signature = {name: spec for name, spec in input_signature(vocabulary).items() if name in input_names}
            self._forward = tf.function(lambda inputs: network(inputs), input_signature=[signature], autograph=False)

    def _forward_in_few_shapes(self, inputs: Arrays) -> Arrays:
        """JAX takes seconds to compile each new shape."""
        rows = len(inputs["context_words"])
        round_rows = 4 ** math.ceil(math.log(rows, 4))
        repeated = {name: array[np.arange(round_rows) % rows] for name, array in inputs.items()}
        padded = pad_to_round_lengths(repeated)
        outputs = self._network.predict_on_batch({name: padded[name] for name in self._input_names})
        sizes = (rows, inputs["context_words"].shape[1], inputs["question_words"].shape[1])
        return keras.tree.map_structure(lambda array: array[tuple(map(slice, sizes[: array.ndim]))], outputs)

    def run(self, inputs: Arrays, outputs: list[str]) -> list[np.ndarray]:
        with self._lock:
            if is_jax():
                results = self._forward_in_few_shapes(inputs)
            else:
                results = self._forward({name: inputs[name] for name in self._input_names})
        for name in outputs:
            if not isinstance(results, dict) or name not in results:
                raise BiDAFError(f"The model's outputs must be a dictionary that has {name!r}.")
        return [keras.ops.convert_to_numpy(results[name]) for name in outputs]


class KerasRuntime(_NetworkRuntime):
    """A float32 copy of a `BiDAF`."""

    def __init__(self, data: ModelData) -> None:
        self.config = data.config
        self.calibration = data.calibration
        vocabulary = vocabulary_of(data)
        super().__init__(plain_network(data), vocabulary, list(input_axes(vocabulary)))

    def set_weights(self, weights: Arrays) -> None:
        with self._lock:
            assign_weights(self._network, weights)


class OwnModelRuntime(_NetworkRuntime):
    """A user's own model, with any of our inputs and with our outputs. It is not copied, so it may go on training."""

    def __init__(self, model: keras.Model) -> None:
        vocabulary, config = getattr(model, "vocabulary", None), getattr(model, "config", BiDAFConfig())
        if not isinstance(vocabulary, Vocabulary):
            raise BiDAFError("Give your model the Vocabulary that its ids come from: model.vocabulary = vocabulary.")
        if not isinstance(config, BiDAFConfig):
            raise BiDAFError(f"model.config must be a BiDAFConfig, if it is set. Received: {type(config).__name__}")
        known = list(input_axes(vocabulary))
        inputs = model.input if isinstance(model, keras.Function) else dict.fromkeys(known)
        if not isinstance(inputs, dict) or not set(inputs).issubset(known):
            raise BiDAFError(f"The model's inputs must be a dictionary, with any of the keys {', '.join(known)}.")
        self.config = config
        super().__init__(model, vocabulary, list(inputs))

    def run(self, inputs: Arrays, outputs: list[str]) -> list[np.ndarray]:
        arrays = super().run(inputs, outputs)
        expected = inputs["context_words"].shape
        for name, array in zip(outputs, arrays, strict=True):
            if name != "similarity" and array.shape != expected:
                raise BiDAFError(
                    f"The output {name!r} must have a logit a context token, {expected}, not {array.shape}."
                )
        return [array.astype(np.float32) for array in arrays]
