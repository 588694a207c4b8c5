"""A trained model as plain data, with no framework."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bidaf_keras.config import FIRST_WORD_ID, BiDAFConfig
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


@dataclass(frozen=True)
class ModelData:
    config: BiDAFConfig
    words: tuple[str, ...]
    table: WordTable | None
    weights: dict[str, np.ndarray]  # by name, without the frozen table
    calibration: Calibration | None = None
    training: dict[str, Any] | None = None  # a record of how the weights were made


def checked_calibration(calibration: Any, name: object) -> Calibration | None:
    """`calibration` as it was read from `name`, if it is one."""
    if calibration is None:
        return None
    has_bias = isinstance(calibration, dict) and "bias" in calibration
    if not has_bias or not all(type(value) in (int, float) and math.isfinite(value) for value in calibration.values()):
        raise BiDAFError(f"{name} is damaged: its calibration must give a finite number for 'bias' and each weight.")
    return calibration
