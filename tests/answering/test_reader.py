from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest
from hypothesis import assume, given, settings

from bidaf_keras import Answer, BiDAFError, Reader
from bidaf_keras.publishing.parity_inputs import AWKWARD_PAIRS, ORDINARY_PAIRS
from bidaf_keras.runtimes import onnx_runtime
from bidaf_keras.text.tokens import is_blank
from tests.helpers import CONTEXT, QUESTION, any_text, python

PAIRS = ORDINARY_PAIRS + AWKWARD_PAIRS


def test_an_answer(reader):
    answer = reader.answer(QUESTION, CONTEXT)
    assert (answer.answer, answer.start, answer.end) == ("1874", 28, 32)
    assert answer.sentence == "The lighthouse was built in 1874 from local granite."
    assert 0.5 < answer.score <= 1


def test_answering_imports_no_framework():
    code = "import sys, bidaf_keras; bidaf_keras.Reader.load().answer('Who?', 'Ann'); print(*sys.modules)"
    assert not {"tensorflow", "keras", "torch"} & set(python("-c", code).stdout.split())


@settings(max_examples=300)
@given(any_text, any_text)
def test_answers_are_spans_of_any_string(reader, question, context):
    assume(not is_blank(question) and not is_blank(context))
    answers = reader.top_answers(question, context, k=3)
    for one in answers:
        assert one.answer and context[one.start : one.end] == one.answer
        assert context.startswith(one.sentence, one.sentence_start) and one.answer in one.sentence
        assert 0 <= one.score <= 1
    assert all(a.score >= b.score and (a.end <= b.start or b.end <= a.start) for a, b in combinations(answers, 2))


def test_batches_give_the_single_answers_in_order(reader):
    singly = [reader.answer(*pair) for pair in PAIRS] * 10  # more than one chunk
    batched = reader.answer_many(iter(PAIRS * 10))
    assert [(one.start, one.end) for one in batched] == [(one.start, one.end) for one in singly]
    assert [one.score for one in batched] == pytest.approx([one.score for one in singly], abs=1e-4)
    assert reader.answer_many([]) == []


def test_threads_may_share_a_reader(reader):
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda pair: reader.answer(*pair), PAIRS * 3))
    assert together == [reader.answer(*pair) for pair in PAIRS] * 3


def test_an_off_topic_question_is_declined(reader):
    assert reader.answer(QUESTION, CONTEXT, min_score=0.5).answer == "1874"
    assert reader.answer("Who won the chess final?", CONTEXT, min_score=0.5) == Answer("", 0.0, 0, 0)


@pytest.mark.parametrize(
    ("question", "context", "message"),
    [
        (" \u200b", CONTEXT, "question is blank"),
        (QUESTION, "\n", "context is blank"),
        (QUESTION, [], "empty list"),
        ("why " * 257, CONTEXT, "limit of 256 tokens"),
    ],
    ids=["blank question", "blank context", "no documents", "long question"],
)
def test_bad_input_names_its_cause(reader, question, context, message):
    with pytest.raises(BiDAFError, match=message):
        reader.answer(question, context)
    with pytest.raises(BiDAFError, match=f"Pair 1: .*{message}"):
        reader.answer_many([(QUESTION, CONTEXT), (question, context)])


@pytest.mark.skipif(onnx_runtime._has_cuda_driver(), reason="this machine has an NVIDIA driver")
@pytest.mark.parametrize("has_driver", [False, True])
def test_missing_cuda_is_an_error_only_when_asked_for(monkeypatch, capfd, has_driver):
    monkeypatch.setattr(onnx_runtime, "_has_cuda_driver", lambda: has_driver)
    assert Reader.load(provider="auto").answer(QUESTION, CONTEXT).answer == "1874"
    assert capfd.readouterr() == ("", "")
    with pytest.raises(BiDAFError, match="CUDA was asked for"):
        Reader.load(provider="cuda")
