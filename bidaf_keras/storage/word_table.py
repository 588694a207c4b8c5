"""Frozen vectors in int8."""

from typing import NamedTuple

import numpy as np

from bidaf_keras.config import FIRST_WORD_ID


class WordTable(NamedTuple):
    """Frozen vectors, a row per word id. Row i stands for `values[i] * scales[i]`."""

    values: np.ndarray  # (rows, width) int8
    scales: np.ndarray  # (rows,) float32

    @classmethod
    def quantize(cls, vectors: np.ndarray) -> "WordTable":
        """Pack one vector per word, after zero rows for padding and unknown words."""
        return cls.of(np.pad(vectors, [(FIRST_WORD_ID, 0), (0, 0)]))

    @classmethod
    def of(cls, rows: np.ndarray) -> "WordTable":
        """Pack one vector per id."""
        rows = rows.astype(np.float32)
        scales = np.abs(rows).max(axis=1) / np.float32(127)
        values = np.rint(rows / np.where(scales > 0, scales, 1)[:, None])
        return cls(values.astype(np.int8), scales)

    def vectors(self) -> np.ndarray:
        return self.values * self.scales[:, None]

    def to_bytes(self) -> bytes:
        """As it is stored: all the scales, then all the rows."""
        return self.scales.astype("<f4").tobytes() + self.values.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes, rows: int) -> "WordTable":
        scales = np.frombuffer(data, "<f4", count=rows)
        return cls(np.frombuffer(data, np.int8, offset=scales.nbytes).reshape(rows, -1), scales)
