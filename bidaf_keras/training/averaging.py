"""Averages two models' weights."""

import dataclasses

import numpy as np

from bidaf_keras.config import ADJUSTABLE_SETTINGS
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage.encoder import ENCODER_PREFIX
from bidaf_keras.storage.model_data import ModelData

# Networks that were trained apart order their units differently, and correlate near 0. Fine-tuning stays far above.
_MIN_CORRELATION = 0.2


def average_models(first: ModelData, second: ModelData, first_share: float) -> ModelData:
    """The weighted mean of two models, with the first one's settings and no calibration.

    One must have been trained from the other, or both from a third.
    """
    settings, other_settings = dataclasses.asdict(first.config), dataclasses.asdict(second.config)
    may_differ = {*ADJUSTABLE_SETTINGS, "word_size"} - {"no_answer", "encoder"}
    if differing := [name for name in settings if name not in may_differ and settings[name] != other_settings[name]]:
        raise BiDAFError(f"The two models cannot be averaged, since they differ in {', '.join(differing)}.")
    if not _have_same_words(first, second):
        raise BiDAFError("The two models cannot be averaged, since their words or word vectors differ.")
    if _correlation(first, second) < _MIN_CORRELATION:
        raise BiDAFError(
            "The two models have no common ancestor, so the mean of their weights would answer at random. "
            "Use them as an ensemble: repeat --model, or give Reader.load a list."
        )
    weights = {
        name: np.float32(first_share) * values + np.float32(1 - first_share) * second.weights[name]
        for name, values in first.weights.items()
    }
    parts = [
        {"share": first_share, "training": first.training},
        {"share": 1 - first_share, "training": second.training},
    ]
    return dataclasses.replace(first, weights=weights, calibration=None, training={"average_of": parts})


def _correlation(first: ModelData, second: ModelData) -> float:
    """Of their kernels. An encoder's say nothing, since unrelated models may start from the same one."""
    names = [name for name in first.weights if name.endswith("kernel") and not name.startswith(ENCODER_PREFIX)]
    kernels = [np.concatenate([model.weights[name].ravel() for name in names]) for model in (first, second)]
    return float(np.corrcoef(kernels)[0, 1])


def _have_same_words(first: ModelData, second: ModelData) -> bool:
    shapes = [{name: values.shape for name, values in model.weights.items()} for model in (first, second)]
    if first.words != second.words or shapes[0] != shapes[1]:
        return False
    return all(map(np.array_equal, first.table or (), second.table or ()))
