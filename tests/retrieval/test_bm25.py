import math

import numpy as np
import pytest

from bidaf_keras.retrieval.bm25 import TokenIndex, best_rows


@pytest.mark.parametrize(("k1", "b"), [(0.9, 0.4), (2.0, 1.0)])
def test_scores_follow_the_formula(k1, b):
    index = TokenIndex([["Mills", "mill", "yard", "."], ["the", "yard"], []], k1=k1, b=b)
    mean_length = 4 / 3
    expected = math.log(1 + 2.5 / 1.5) * 2 * (k1 + 1) / (2 + k1 * (1 - b + b * 3 / mean_length))
    assert index.scores(["Which", "mill", "or", "mills", "?"]).tolist() == pytest.approx([expected, 0, 0])


def test_texts_may_lack_words():
    assert TokenIndex([["?"], []]).scores(["mill"]).tolist() == [0, 0]


def test_ties_go_to_the_earliest_row():
    assert best_rows(np.array([1, 0, 3, 1, 1.0]), 3).tolist() == [2, 0, 3]


@pytest.mark.parametrize("size", [0, 5, 99, 5000])
def test_the_best_rows_are_those_of_a_full_sort(size):
    scores = np.random.default_rng(size).integers(0, 300, size)
    assert best_rows(scores, 7).tolist() == np.argsort(-scores, kind="stable")[:7].tolist()
