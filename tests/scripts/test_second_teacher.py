from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("transformers")

from scripts.training_data.second_teacher import gold_probabilities, likeliest_edges
from scripts.training_data.sets import in_steps


def test_the_gold_answers_probability_is_its_starts_times_its_ends():
    offsets = np.array([[[0, 5], [4, 9]]] * 3)
    labels = {"offsets": offsets, "logits": in_steps(np.array([[[0.0, 0.0], [0.0, -2.0]]] * 3))}
    likelier_end = 1 / (1 + np.exp(-2))
    found = gold_probabilities(labels, np.array([[0, 4], [5, 9], [1, 4]]))
    np.testing.assert_allclose(found, [likelier_end / 2, (1 - likelier_end) / 2, 0])


def test_labels_point_into_the_passage_and_never_into_the_question():
    pieces = SimpleNamespace(sequence_ids=[None, 0, 1, 1, 1], offsets=[(0, 0), (0, 3), (0, 2), (3, 7), (8, 12)])
    start, end = np.array([9.0, 8, 1, 3, 2]), np.array([9.0, 8, 0, 1, 4])
    teacher = SimpleNamespace(run=lambda question, passage: (pieces, [start, end]))
    offsets, logits = likeliest_edges(teacher, "How", "In 1874 then", slots=2)
    assert offsets.tolist() == [[3, 8], [12, 7]]
    assert logits.tolist() == [[3, 2], [4, 1]]
