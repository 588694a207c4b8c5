"""Fits a model's scores to held-out questions."""

from collections.abc import Iterable

from bidaf_keras.answering.calibration import MIN_EXAMPLES, fit_calibration, fit_or_refuse
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.problems import problem
from bidaf_keras.data.examples import Example
from bidaf_keras.model import BiDAF, model_data
from bidaf_keras.runtimes.keras_runtime import KerasRuntime
from bidaf_keras.storage.model_data import Calibration, ModelData


def calibrate(model: BiDAF, examples: Iterable[Example]) -> None:
    """Fit `model.calibration`, which makes an answer's score the chance that it is right. Do it after training.

    >>> examples = [Example("Who won?", f"Ann won race {number}.", ("Ann",)) for number in range(50)]
    >>> model = BiDAF(BiDAFConfig(hidden_size=4), Vocabulary.from_examples(examples))
    >>> calibrate(model, examples)
    >>> "bias" in model.calibration
    True

    Args:
        model: It keeps the result, and is saved and exported with it.
        examples: At least 50 questions with answers, which the model was not trained on.
    """
    if not isinstance(model, BiDAF):
        raise TypeError(f"`model` must be a BiDAF, such as BiDAF.load gives. Received: {type(model).__name__}")
    model.calibration = fit_or_refuse(SpanFinder(KerasRuntime(model_data(model))), examples)


def fitted_calibration(data: ModelData, examples: Iterable[Example]) -> Calibration | None:
    """None if the examples are too few."""
    usable = [example for example in examples if not problem(example)]
    if len(usable) < MIN_EXAMPLES:
        return None
    return fit_calibration(SpanFinder(KerasRuntime(data)), usable)
