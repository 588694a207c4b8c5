"""A trained model as plain data, with no framework."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bidaf_keras.config import FIRST_WORD_ID, RESCALING_SETTINGS, BiDAFConfig, adjust_trained
from bidaf_keras.errors import BiDAFError

Calibration = dict[str, float]  # "bias", and a weight for each kind of evidence that a score is made of


class WordTable(NamedTuple):
    """Frozen vectors, a row per word id. Row i stands for `values[i] * scales[i]`."""

    values: np.ndarray  # (rows, width) int8
    scales: np.ndarray  # (rows,) float32

    @classmethod
    def quantize(cls, vectors: np.ndarray) -> "WordTable":
        """Pack one vector per word, after zero rows for padding and unknown words."""
        vectors = np.pad(vectors.astype(np.float32), [(FIRST_WORD_ID, 0), (0, 0)])
        scales = np.abs(vectors).max(axis=1) / np.float32(127)
        values = np.rint(vectors / np.where(scales > 0, scales, 1)[:, None])
        return cls(values.astype(np.int8), scales)

    def to_bytes(self) -> bytes:
        """As it is stored: all the scales, then all the rows."""
        return self.scales.astype("<f4").tobytes() + self.values.tobytes()


@dataclass(frozen=True)
class ModelData:
    config: BiDAFConfig
    words: tuple[str, ...]
    table: WordTable | None
    weights: dict[str, np.ndarray]  # by name, without the frozen table
    calibration: Calibration | None = None
    training: dict[str, Any] | None = None  # a record of how the weights were made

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
