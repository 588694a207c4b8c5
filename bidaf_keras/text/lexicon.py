"""The bundled model's words and vectors. Every install has them, so documents are treated alike for any model."""

from collections.abc import Sequence
from functools import cache
from itertools import count

import numpy as np

from bidaf_keras.config import FIRST_WORD_ID
from bidaf_keras.storage.layout import BUNDLED, WORD_TABLE
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import WordTable

_SAMPLED_FOR_MEAN = slice(FIRST_WORD_ID, None, 50)


@cache
def word_rows() -> dict[str, int]:
    """Each lower-case word's row in the table. Commoner words come first."""
    return dict(zip(StoredModel.open("bundled").words(), count(FIRST_WORD_ID)))


@cache
def _table() -> tuple[WordTable, np.ndarray]:
    # Mapped, because reading and checking all of it would add a tenth to the time of a cold `bidaf ask`.
    data = np.asarray(np.memmap(BUNDLED / WORD_TABLE, np.int8, "r"))
    rows = FIRST_WORD_ID + len(word_rows())
    scales = np.frombuffer(data, "<f4", count=rows)
    table = WordTable(data[scales.nbytes :].reshape(rows, -1), scales)
    sample = table.values[_SAMPLED_FOR_MEAN] * table.scales[_SAMPLED_FOR_MEAN, None]
    return table, sample.mean(axis=0)


def unit_vectors(rows: Sequence[int] | np.ndarray) -> np.ndarray:
    """The vectors of these rows, centred so that unrelated words have a cosine near 0. Row 0 gives zeros."""
    table, mean = _table()
    rows = np.asarray(rows, np.int64)
    vectors = table.values[rows] * table.scales[rows, None]
    vectors -= mean
    vectors *= ((rows > 0) / np.sqrt(np.vecdot(vectors, vectors)))[:, None]
    return vectors
