"""Scores and calibrates a run's averaged weights."""

from bidaf_keras.data.examples import Example
from bidaf_keras.data.scoring import score_answers
from bidaf_keras.inference.calibration import MIN_EXAMPLES, fit_calibration
from bidaf_keras.inference.finder import SpanFinder
from bidaf_keras.inference.keras_runtime import KerasRuntime
from bidaf_keras.inference.prediction import predict, problem
from bidaf_keras.inference.reader import Reader
from bidaf_keras.model import BiDAF, named_weights
from bidaf_keras.progress import note
from bidaf_keras.training.optimizers import WeightAverage


class AveragedModel:
    """A second model that takes the averaged weights, so that those in training are never swapped out."""

    def __init__(self, twin: BiDAF, average: WeightAverage, validation: list[Example]) -> None:
        self._twin = twin
        self._average = average
        self._validation = validation
        self._finder = SpanFinder(KerasRuntime(twin))

    def model(self) -> BiDAF:
        self._take_average()
        return self._twin

    def scores(self) -> dict[str, float]:
        if not self._validation:
            return {}
        self._take_average()
        scores = score_answers(predict(Reader(self._finder), self._validation), self._validation)
        return {name: scores[name] for name in ("exact_match", "f1")}

    def calibration(self) -> dict[str, float] | None:
        self._take_average()
        calibration = fit_calibration(self._finder, [one for one in self._validation if not problem(one)])
        if calibration is None:
            note(f"Scores stay uncalibrated, since that takes {MIN_EXAMPLES} validation questions.")
        return calibration

    def _take_average(self) -> None:
        for weight, value in zip(named_weights(self._twin).values(), self._average.values, strict=True):
            weight.assign(value)
