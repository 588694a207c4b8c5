import json
import pickle

import pytest

from bidaf_keras import BiDAFError, Reader
from bidaf_keras.answering.ensemble import Ensemble
from bidaf_keras.answering.explanation import render_explanation
from bidaf_keras.answering.finder import SpanFinder
from tests.answering.scripted import Scripted
from tests.helpers import CONTEXT, QUESTION, ROOT, bidaf, python, refusal, toy_examples, write_examples

SMALL = ROOT / "tests/formats/2/model"


def test_it_gives_what_both_members_find_likely():
    members = [Scripted({"red": 5, "blue": 4}), Scripted({"green": 5, "blue": 4})]
    readers = [Reader(SpanFinder(runtime)) for runtime in (*members, Ensemble(members))]
    assert [reader.answer("Which?", "red blue green").answer for reader in readers] == ["red", "green", "blue"]


def test_its_calibration_is_its_own_or_else_the_mean():
    first, second = {"bias": 1.0, "logit": 2.0}, {"bias": 3.0}
    members = [Scripted(calibration=first), Scripted(calibration=second)]
    assert Ensemble(members).calibration == {"bias": 2.0, "logit": 1.0}
    assert Ensemble([*members, Scripted()]).calibration is None
    assert Ensemble(members, {"bias": 7.0}).calibration == {"bias": 7.0}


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


def test_the_example_runs(tmp_path):
    labelled = write_examples(tmp_path / "labelled.jsonl", toy_examples(50))
    models = ["--model", "bundled"] * 2
    output = python(
        "examples/ensemble.py", "How long is the warranty?", "examples/handbook", *models, "--labelled", labelled
    )
    assert output.stdout.splitlines()[-1].startswith("together: two years")
