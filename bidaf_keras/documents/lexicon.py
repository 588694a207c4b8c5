"""The bundled model's words and vectors. Every install has them, so documents are treated alike for any model."""

from collections.abc import Sequence
from functools import cache
from itertools import count

import numpy as np

from bidaf_keras.config import FIRST_WORD_ID
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import WordTable

_SAMPLED_FOR_MEAN = slice(FIRST_WORD_ID, None, 50)


@cache
def word_rows() -> dict[str, int]:
    """Each lower-case word's row in the table. Commoner words come first."""
    return dict(zip(StoredModel.open("bundled").words(), count(FIRST_WORD_ID)))


@cache
def _table() -> tuple[WordTable, np.ndarray]:
    table = StoredModel.open("bundled").word_table()
    assert table is not None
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
