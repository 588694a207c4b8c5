"""Scores a run's averaged weights."""

import dataclasses

from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.prediction import predict
from bidaf_keras.answering.reader import Reader
from bidaf_keras.data.examples import Example
from bidaf_keras.data.scoring import score_answers
from bidaf_keras.runtimes.keras_runtime import KerasRuntime
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.training.optimizers import WeightAverage


class AveragedModel:
    """A second network that takes the averaged weights, so that those in training are never swapped out."""

    def __init__(self, data: ModelData, average: WeightAverage, validation: list[Example]) -> None:
        self._data = data
        self._average = average
        self._validation = validation
        self._runtime = KerasRuntime(data)

    def scores(self) -> dict[str, float]:
        if not self._validation:
            return {}
        self._runtime.set_weights(self.data().weights)
        scores = score_answers(predict(Reader(SpanFinder(self._runtime)), self._validation), self._validation)
        return {name: scores[name] for name in ("exact_match", "f1")}

    def data(self) -> ModelData:
        weights = dict(zip(self._data.weights, self._average.values, strict=True))
        return dataclasses.replace(self._data, weights=weights, calibration=None)
