"""Averages two models' weights."""

import dataclasses

import numpy as np

from bidaf_keras.config import ADJUSTABLE_SETTINGS
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage.model_data import ModelData


def average_models(first: ModelData, second: ModelData, first_share: float) -> ModelData:
    """The weighted mean of two models, with the first one's settings and no calibration.

    It is of use only if one was trained from the other, or both from a third.
    """
    settings, other_settings = dataclasses.asdict(first.config), dataclasses.asdict(second.config)
    may_differ = {*ADJUSTABLE_SETTINGS, "word_size"} - {"no_answer"}
    if differing := [name for name in settings if name not in may_differ and settings[name] != other_settings[name]]:
        raise BiDAFError(f"The two models cannot be averaged, since they differ in {', '.join(differing)}.")
    if not _have_same_words(first, second):
        raise BiDAFError("The two models cannot be averaged, since their words or word vectors differ.")
    weights = {
        name: np.float32(first_share) * values + np.float32(1 - first_share) * second.weights[name]
        for name, values in first.weights.items()
    }
    parts = [
        {"share": first_share, "training": first.training},
        {"share": 1 - first_share, "training": second.training},
    ]
    return dataclasses.replace(first, weights=weights, calibration=None, training={"average_of": parts})


def _have_same_words(first: ModelData, second: ModelData) -> bool:
    shapes = [{name: values.shape for name, values in model.weights.items()} for model in (first, second)]
    if first.words != second.words or shapes[0] != shapes[1]:
        return False
    return all(map(np.array_equal, first.table or (), second.table or ()))
