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
from bidaf_keras.runtimes.keras_runtime import KerasRuntime
from bidaf_keras.runtimes.loading import read_model
from bidaf_keras.storage.model_data import ModelData


class SpanScores(AddsLogs):
    """A callback that logs `val_f1` and `val_exact_match` after each epoch: the percentages of `bidaf evaluate`.

    `BiDAF.fit` runs it ahead of other callbacks, so `EarlyStopping`, `ModelCheckpoint` and `TensorBoard` see
    them wherever it is listed. Higher is better, so give those `mode="max"`.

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
        self._scorer = Scorer(read_model(self.model), self._examples)

    def on_epoch_end(self, epoch: int, logs: dict[str, Any] | None = None) -> None:
        if logs is not None:
            scores = self._scorer.scores(weight_values(self.model))
            logs.update({f"val_{name}": value for name, value in scores.items()})


class Scorer:
    """Scores weights in a float32 network of its own, which leaves the model in training as it is."""

    def __init__(self, data: ModelData, examples: list[Example]) -> None:
        self._runtime = KerasRuntime(data)
        self._examples = examples

    def scores(self, weights: dict[str, np.ndarray]) -> dict[str, float]:
        self._runtime.set_weights(weights)
        with true_float32():
            answers = predict(Reader(SpanFinder(self._runtime)), self._examples)
        scores = score_answers(answers, self._examples)
        return {name: scores[name] for name in ("exact_match", "f1")}
