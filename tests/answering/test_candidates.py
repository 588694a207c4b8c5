"""From logits that are made up here, so that no model is needed."""

import numpy as np
import pytest

from bidaf_keras import BiDAFConfig, Document
from bidaf_keras.answering.answers import _find_in_copy
from bidaf_keras.answering.candidates import best_candidates
from bidaf_keras.answering.requests import make_request
from bidaf_keras.answering.settings import ChoiceSettings
from bidaf_keras.retrieval.retriever import Copy

AGREEING = [
    "The lighthouse was built in 1874 from local granite.",
    "The lighthouse, built in 1874, guards the bay.",
    "Sailors still use the lighthouse, which was built in 1874.",
]


def candidates(texts, logits, k=3):
    """Each token has the logit that `logits` gives its text, as a start and as an end."""
    request = make_request("When?", texts, BiDAFConfig(), ChoiceSettings(margin=np.inf, ranking_weight=0.0))
    rows = [np.float32([logits.get(token, -9) for token in passage.tokens]) for _, passage in request.pairs()]
    return best_candidates(request, [(row, row) for row in rows], BiDAFConfig(), k)


def test_passages_that_agree_outweigh_one_that_is_a_little_stronger():
    best, second = candidates(["In 1901", "In 1874", "Built 1874"], {"1901": 2.2, "1874": 2}, k=2)
    assert (best.text, second.text) == ("1874", "1901")
    assert np.exp(best.evidence.log_share) == pytest.approx(2 / (2 + np.exp(0.4)), abs=1e-4)


def test_an_answer_is_given_once_and_keeps_the_whole_share():
    found = candidates(["In 1874", "Built 1874"], {"1874": 2})
    assert [one.text for one in found] == ["1874", "Built"]
    assert found[0].evidence.log_share == found[0].evidence.log_rank_share == 0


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


def test_a_number_with_another_sign_is_another_answer():
    found = candidates(["Keep at -18", "Keep at 18"], {"18": 2}, k=2)
    assert sorted(one.text for one in found) == ["-18", "18"]


def test_an_answer_names_the_other_places_that_give_it(reader):
    texts = [*AGREEING, "The yard was built in 1967."]
    documents = [Document(text, source=f"note {number}") for number, text in enumerate(texts)]
    answer = reader.answer("When was the lighthouse built?", documents)
    places = [answer, *answer.also_in]
    assert sorted(place.source for place in places) == ["note 0", "note 1", "note 2"]
    assert {texts[place.document][place.start : place.end] for place in places} == {"1874"}
    assert reader.top_answers("When was the lighthouse built?", documents, k=4)[0] == answer
    assert reader.answer("When was the lighthouse built?", texts[0]).also_in == ()


@pytest.mark.parametrize(
    ("answer", "copy", "expected"),
    [
        ("kiln list --all", "Run `kiln\n  list` *--all* now.", "kiln\n  list` *--all"),
        ("max_heat", "Set max\\_heat.", "max\\_heat"),
        ("18", "It has 180 parts, 18 of them red.", "18"),
        ("18", "It has 180 parts.", None),
    ],
)
def test_an_answer_is_found_in_a_copy_with_other_markup(answer, copy, expected):
    bounds = _find_in_copy(answer, Copy(Document(copy), 0, 0, len(copy)))
    assert (bounds and copy[slice(*bounds)]) == expected
