import json

import numpy as np
import pytest

from bidaf_keras import BiDAF, BiDAFConfig, read_examples
from bidaf_keras.answering.decoding import best_span
from bidaf_keras.answering.prediction import predict
from bidaf_keras.data.scoring import score_answers
from bidaf_keras.model import model_data
from bidaf_keras.network import named_weights
from bidaf_keras.runtimes.keras_runtime import KerasRuntime
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.text.tokens import Tokenized
from scripts.bundled_stages import STAGES
from tests.helpers import CONTEXT, QUESTION, ROOT


def test_the_package_fits_in_80_megabytes():
    files = [path for path in (ROOT / "bidaf_keras").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert sum(path.stat().st_size for path in files) <= 80e6
    assert max(path.stat().st_size for path in files) <= 45e6
    assert sum(path.stat().st_size for path in files if path.parent != layout.NAMED_MODELS["deep"]) <= 32e6


def test_its_words_never_change():
    """A run that was stopped on an earlier bundled model resumes with today's words and vectors."""
    files = StoredModel.open("bundled").manifest["files"]
    assert files[layout.VOCABULARY] == "8ccb9d8f3e83dda9b60f575ed65371cb7f7c88b34ee4f630018579e0539a3d45"
    assert files[layout.WORD_TABLE] == "45c5f05d4979191100824e7dd909ade7e8bc2baaca244f7ca9bfcee0a6cc2f64"


@pytest.mark.parametrize(("model", "name"), [("bundled", "lean-2"), ("deep", "deep-1")])
def test_the_manifest_records_the_training_that_the_script_does(model, name):
    record = StoredModel.open(model).manifest["training"]
    while name in STAGES:
        stage = STAGES[name]
        streams = {stream: settings._asdict() for stream, settings in stage.streams.items()}
        assert (record["stage"], record["settings"]) == (name, stage._asdict() | {"streams": streams})
        name, record = stage.start, record["from"] and record["from"]["training"]


@pytest.mark.slow
def test_the_plus_preset_reproduces_the_prototype(shared):
    model = BiDAF(BiDAFConfig.preset("plus"), BiDAF.load("bundled").vocabulary)
    weights = dict(np.load(shared / "prototype/plus-weights.npz"))
    for name, weight in named_weights(model).items():
        name = name.removeprefix("embedding/").removeprefix("span_output/")
        name = name.replace("start_kernel", "start/kernel").replace("end_kernel", "end/kernel")
        weight.assign(weights.pop(name).astype(np.float32).reshape(weight.shape))
    assert not weights

    runtime = KerasRuntime(model_data(model))
    cases = [json.loads(line) for line in (shared / "prototype/expected.jsonl").read_bytes().splitlines()]
    assert len(cases) == 10
    for case in cases:
        question, context = Tokenized.of(case["question"]), Tokenized.of(case["context"])
        assert context.offsets.tolist() == case["context_offsets"]
        assert runtime.vocabulary.word_ids(context.tokens).tolist() == case["context_words"]
        assert runtime.vocabulary.word_ids(question.tokens).tolist() == case["question_words"]
        [logits] = runtime.logits([(question, context)])
        np.testing.assert_allclose(logits, [case["start_logits"], case["end_logits"]], atol=1e-3, rtol=0)
        span = best_span(*logits, model.config.max_answer_tokens)
        assert context.text[context.offsets[span.start, 0] : context.offsets[span.end, 1]] == case["answer"]


@pytest.mark.slow
def test_its_score_on_all_of_dev(shared, reader):
    examples = read_examples(shared / "data/squad/dev-v1.1.json.gz")
    scores = score_answers(predict(reader, examples), examples)
    assert scores == pytest.approx({"exact_match": 73.50, "f1": 82.13, "total": 10_570}, abs=0.05)


@pytest.mark.slow
def test_learning_no_answer_starts_from_the_same_logits(reader):
    pairs = [(Tokenized.of(QUESTION), Tokenized.of(CONTEXT))]
    extended = KerasRuntime(model_data(BiDAF.load("bundled", no_answer=True)))
    np.testing.assert_allclose(extended.logits(pairs), reader.finder.runtime.logits(pairs), atol=1e-4)
