"""Exact match and F1 while a model trains."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.prediction import predict
from bidaf_keras.answering.reader import Reader
from bidaf_keras.backend import true_float32
from bidaf_keras.data.examples import Example
from bidaf_keras.data.scoring import check_labelled, score_answers
from bidaf_keras.errors import BiDAFError
from bidaf_keras.fitting.callbacks import AddsLogs
from bidaf_keras.network import weight_values
from bidaf_keras.runtimes.keras_runtime import KerasRuntime, OwnModelRuntime
from bidaf_keras.runtimes.loading import is_own_model, read_model
from bidaf_keras.runtimes.runtime import Runtime
from bidaf_keras.storage.model_data import ModelData


class SpanScores(AddsLogs):
    """A callback that logs `val_f1` and `val_exact_match` after each epoch: the percentages of `bidaf evaluate`.

    `BiDAF.fit` runs it ahead of other callbacks, so `EarlyStopping`, `ModelCheckpoint` and `TensorBoard` see
    them wherever it is listed. For a Keras model of your own, list it first. Higher is better, so give those
    `mode="max"`.

    >>> examples = [Example("Who won?", "Ann Reed won.", ("Ann Reed",))]
    >>> model = BiDAF(BiDAFConfig(hidden_size=4), Vocabulary.from_examples(examples))
    >>> model.compile(optimizer="adam")
    >>> history = model.fit(Batches(examples, model.vocabulary, 1), callbacks=[SpanScores(examples)], verbose=0)
    >>> 0 <= history.history["val_f1"][0] <= 100
    True

    Args:
        examples: Questions with answers that the model is not trained on. Contexts may have any length.
    """

    def __init__(self, examples: Iterable[Example]) -> None:
        super().__init__()
        self._examples = list(examples)
        if not self._examples:
            raise BiDAFError("SpanScores needs at least one example.")
        check_labelled(self._examples)

    def on_train_begin(self, logs: Any = None) -> None:
        if is_own_model(self.model):
            runtime = OwnModelRuntime(self.model)
            self._score = lambda: _scores(runtime, self._examples)
        else:
            scorer = Scorer(read_model(self.model), self._examples)
            self._score = lambda: scorer.scores(weight_values(self.model))

    def on_epoch_end(self, epoch: int, logs: dict[str, Any] | None = None) -> None:
        if logs is not None:
            logs.update({f"val_{name}": value for name, value in self._score().items()})


class Scorer:
    """Scores weights in a float32 network of its own, which leaves the model in training as it is."""

    def __init__(self, data: ModelData, examples: list[Example]) -> None:
        self._runtime = KerasRuntime(data)
        self._examples = examples

    def scores(self, weights: dict[str, np.ndarray]) -> dict[str, float]:
        self._runtime.set_weights(weights)
        return _scores(self._runtime, self._examples)


def _scores(runtime: Runtime, examples: list[Example]) -> dict[str, float]:
    with true_float32():
        answers = predict(Reader(SpanFinder(runtime)), examples)
    scores = score_answers(answers, examples)
    return {name: scores[name] for name in ("exact_match", "f1")}
