import json
import pickle

import numpy as np
import pytest

from bidaf_keras import BiDAFConfig, BiDAFError, Reader
from bidaf_keras.answering import ensemble
from bidaf_keras.answering.ensemble import Ensemble
from bidaf_keras.answering.explanation import render_explanation
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.runtimes.runtime import Runtime
from tests.helpers import CONTEXT, QUESTION, ROOT, bidaf, refusal, toy_examples

SMALL = ROOT / "tests/formats/2/model"


class Scripted(Runtime):
    """Each token has the logit that `by_token` gives its text, as a start and as an end."""

    def __init__(self, by_token=(), calibration=None, **settings):
        self.by_token, self.calibration, self.config = dict(by_token), calibration, BiDAFConfig(**settings)

    def logits(self, pairs):
        rows = [np.float32([self.by_token.get(token, -9) for token in context.tokens]) for _, context in pairs]
        return [(row, row) for row in rows]


def test_it_gives_what_both_members_find_likely():
    members = [Scripted({"red": 5, "blue": 4}), Scripted({"green": 5, "blue": 4})]
    readers = [Reader(SpanFinder(runtime)) for runtime in (*members, Ensemble(members))]
    assert [reader.answer("Which?", "red blue green").answer for reader in readers] == ["red", "green", "blue"]


def test_its_calibration_is_a_known_fit_or_else_the_mean(monkeypatch):
    first, second = {"bias": 1.0, "logit": 2.0}, {"bias": 3.0}
    members = [Scripted(calibration=first), Scripted(calibration=second)]
    assert Ensemble(members).calibration == {"bias": 2.0, "logit": 1.0}
    assert Ensemble([*members, Scripted()]).calibration is None
    monkeypatch.setattr(ensemble, "_bundled_fit", lambda: {"members": [second, first], "calibration": {"bias": 7.0}})
    assert Ensemble(members).calibration == {"bias": 7.0}
    assert Ensemble([members[0], members[0]]).calibration == first


@pytest.mark.parametrize("setting", ["headings", "no_answer", "relevance"])
def test_members_that_cannot_combine_are_refused(setting):
    with pytest.raises(BiDAFError, match=f"Models 1 and 3 cannot form an ensemble.* {setting}"):
        Ensemble([Scripted(), Scripted(), Scripted(**{setting: True})])


def test_an_empty_list_is_refused():
    with pytest.raises(BiDAFError, match="at least one model"):
        Reader.load([])


def test_a_model_twice_answers_as_it_does_alone(reader):
    twice = Reader.load(["bundled", "bundled"])
    assert twice.answer(QUESTION, CONTEXT) == reader.answer(QUESTION, CONTEXT)
    assert render_explanation(twice, QUESTION, CONTEXT) == render_explanation(reader, QUESTION, CONTEXT)


def test_its_own_calibration_is_pickled_with_it():
    plain = Reader.load([SMALL, SMALL])
    fitted = plain.calibrated(toy_examples(60))
    answer = fitted.answer(QUESTION, CONTEXT)
    assert answer.score != plain.answer(QUESTION, CONTEXT).score
    assert pickle.loads(pickle.dumps(fitted)).answer(QUESTION, CONTEXT) == answer
    with pytest.raises(BiDAFError, match="at least 50"):
        plain.calibrated(toy_examples(10))


def test_a_repeated_option_is_an_ensemble():
    asking = ("ask", QUESTION, "--context", CONTEXT, "--model", "bundled", "--model")
    [answer] = json.loads(bidaf(*asking, "bundled", "--json").stdout)
    assert (answer["answer"], answer["also_in"]) == ("1874", [])
    assert "cannot form an ensemble" in refusal(*asking, ROOT / "tests/formats/1/model")
