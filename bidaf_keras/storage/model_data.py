"""A trained model as plain data, with no framework."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bidaf_keras.config import RESCALING_SETTINGS, BiDAFConfig, adjust_trained
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage.encoder import Encoder
from bidaf_keras.storage.word_table import WordTable

Calibration = dict[str, float]  # "bias", and a weight for each kind of evidence that a score is made of


@dataclass(frozen=True)
class ModelData:
    config: BiDAFConfig
    words: tuple[str, ...]
    table: WordTable | None
    weights: dict[str, np.ndarray]  # by name, without the frozen tables
    calibration: Calibration | None = None
    training: dict[str, Any] | None = None  # a record of how the weights were made
    encoder: Encoder | None = None  # its weights are among `weights`

    def adjusted(self, changes: dict[str, Any]) -> "ModelData":
        """With other settings. It keeps every weight, and its calibration only where that still holds."""
        config = adjust_trained(self.config, changes)
        if all(getattr(config, name) == getattr(self.config, name) for name in RESCALING_SETTINGS):
            return replace(self, config=config)
        return replace(self, config=config, calibration=None, training=changed_record(self.training))


def changed_record(training: dict[str, Any] | None) -> dict[str, Any] | None:
    """The record of a model that was changed in Python. The earlier one now only says what it started from."""
    if training is None or training.get("changed_in_python"):
        return training
    return {"changed_in_python": True, "from": {"training": training}}


def checked_calibration(calibration: Any, name: object) -> Calibration | None:
    """`calibration` as it was read from `name`, if it is one."""
    if calibration is None:
        return None
    has_bias = isinstance(calibration, dict) and "bias" in calibration
    if not has_bias or not all(type(value) in (int, float) and math.isfinite(value) for value in calibration.values()):
        raise BiDAFError(f"{name} is damaged: its calibration must give a finite number for 'bias' and each weight.")
    return calibration
