"""From logits that are made up here, so that no model is needed."""

import numpy as np
import pytest

from bidaf_keras import BiDAFConfig
from bidaf_keras.answering.candidates import best_candidates
from bidaf_keras.answering.requests import make_request
from bidaf_keras.answering.strategy import Strategy

AGREEING = [
    "The lighthouse was built in 1874 from local granite.",
    "The lighthouse, built in 1874, guards the bay.",
    "Sailors still use the lighthouse, which was built in 1874.",
]


def candidates(texts, logits, k=3):
    """Each token has the logit that `logits` gives its text, as a start and as an end."""
    request = make_request("When?", texts, Strategy(8, np.inf, 0.0))
    rows = [np.float32([logits.get(token, -9) for token in passage.content.tokens]) for passage in request.passages]
    return best_candidates(request, [(row, row) for row in rows], BiDAFConfig(), k)


def test_passages_that_agree_outweigh_one_that_is_a_little_stronger():
    best, second = candidates(["In 1901", "In 1874", "Built 1874"], {"1901": 2.2, "1874": 2}, k=2)
    assert (best.text, second.text) == ("1874", "1901")
    assert np.exp(best.evidence.log_share) == pytest.approx(2 / (2 + np.exp(0.4)), abs=1e-4)


def test_an_answer_is_given_once_and_keeps_the_whole_share():
    found = candidates(["In 1874", "Built 1874"], {"1874": 2})
    assert [one.text for one in found] == ["1874", "Built"]
    assert found[0].evidence.log_share == 0


def test_scraps_are_left_out_and_separators_trimmed():
    found = candidates(["In 1874 . The end , of it"], {"1874": 5, ".": 4, "The": 3, "end": 2}, k=5)
    assert [one.text for one in found] == ["1874", "end"]


def test_a_full_stop_is_the_answer_only_where_there_is_nothing_else():
    assert [one.text for one in candidates(["In 1874."], {".": 5, "1874": 1}, k=1)] == ["1874"]
    assert [one.text for one in candidates(["."], {})] == ["."]


def test_agreeing_texts_score_no_less_together_than_alone(reader):
    question = "When was the lighthouse built?"
    together = reader.answer(question, AGREEING)
    assert together.answer == "1874"
    assert together.score >= min(reader.answer(question, text).score for text in AGREEING) - 1e-5
