import json

import numpy as np
import pytest

from bidaf_keras import BiDAF, read_examples
from bidaf_keras.answering.prediction import predict
from bidaf_keras.answering.reader import finder_of
from bidaf_keras.data.scoring import score_answers
from bidaf_keras.model import model_data
from bidaf_keras.runtimes.keras_runtime import KerasRuntime
from bidaf_keras.storage import layout
from bidaf_keras.text.tokens import Tokenized
from tests.helpers import CONTEXT, QUESTION


def test_it_fits_in_32_megabytes():
    assert sum(path.stat().st_size for path in layout.BUNDLED.iterdir()) <= 32e6


def test_it_reproduces_the_prototype(shared, reader):
    runtime = KerasRuntime(model_data(BiDAF.load("bundled")))
    cases = [json.loads(line) for line in (shared / "prototype/expected.jsonl").read_bytes().splitlines()]
    assert len(cases) == 10
    for case in cases:
        question, context = Tokenized.of(case["question"]), Tokenized.of(case["context"])
        assert context.offsets.tolist() == case["context_offsets"]
        assert runtime.vocabulary.word_ids(context.tokens).tolist() == case["context_words"]
        assert runtime.vocabulary.word_ids(question.tokens).tolist() == case["question_words"]
        [logits] = runtime.logits([(question, context)])
        np.testing.assert_allclose(logits, [case["start_logits"], case["end_logits"]], atol=1e-3, rtol=0)
        assert reader.answer(case["question"], case["context"]).answer == case["answer"]


@pytest.mark.slow
def test_its_score_on_all_of_dev(shared, reader):
    examples = read_examples(shared / "data/squad/dev-v1.1.json.gz")
    scores = score_answers(predict(reader, examples), examples)
    assert scores == pytest.approx({"exact_match": 74.56, "f1": 82.73, "total": 10_570}, abs=0.05)


def test_learning_no_answer_starts_from_the_same_logits(reader):
    pairs = [(Tokenized.of(QUESTION), Tokenized.of(CONTEXT))]
    extended = KerasRuntime(model_data(BiDAF.load("bundled", no_answer=True)))
    np.testing.assert_allclose(extended.logits(pairs), finder_of(reader).runtime.logits(pairs), atol=1e-4)
