import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from bidaf_keras.text.tokens import Tokenized
from tests.helpers import CONTEXT, QUESTION
from tests.reference import softmax

BAD_ROWS = [
    (" ", CONTEXT, "blank"),
    (QUESTION, "\0\u200b", "blank"),
    (QUESTION, "a " * 1025, "too_long"),
    ("a " * 257, CONTEXT, "too_long"),
    (QUESTION, "a" * 300_000, "too_long"),
    (QUESTION, b"caf\xe9", "invalid_text"),
    (b"\xed\xa0\x80", CONTEXT, "invalid_text"),
]


def test_offsets_count_code_points_and_the_probability_is_the_spans(saved_model, reader):
    context = f"😀é東 {CONTEXT}"
    outputs = saved_model.run_signature("serving_default", [QUESTION], [context])
    assert [outputs[name][0] for name in ("status", "answer", "start", "end")] == ["ok", "1874", 32, 36]
    [(start, end)] = reader.finder.runtime.logits([(Tokenized.of(QUESTION), Tokenized.of(context))])
    assert outputs["probability"][0] == pytest.approx(softmax(start).max() * softmax(end).max(), abs=1e-4)


@pytest.mark.parametrize("signature", ["serving_default", "logits"])
def test_a_bad_row_gets_its_status_and_harms_no_other(saved_model, signature):
    questions, contexts, statuses = map(list, zip(*BAD_ROWS, strict=True))
    alone = saved_model.run_signature(signature, [QUESTION], [CONTEXT])
    mixed = saved_model.run_signature(signature, [*questions, QUESTION], [*contexts, CONTEXT])
    assert mixed["status"] == [*statuses, "ok"]
    for name, values in mixed.items():
        assert len(values) == len(BAD_ROWS) + 1
        np.testing.assert_array_equal(values[-1], alone[name][0])
        if name in ("answer", "start", "end", "probability", "length"):
            assert not any(values[:-1])
    assert saved_model.run_signature(signature, questions, contexts)["status"] == statuses
    assert saved_model.run_signature(signature, [], [])["status"] == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's memory counter")
def test_one_long_row_does_not_pad_a_full_batch(saved_model):
    def peak():
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak()
    outputs = saved_model.run_signature("logits", [QUESTION] * 64, [CONTEXT] * 63 + ["a " * 1024])
    assert outputs["length"].tolist() == [16] * 63 + [1024]
    assert peak() - before < 150  # padded, one attention matrix alone would take 256 MB


def test_the_warm_up_requests_run(saved_model, exported):
    records = tf.data.TFRecordDataset(str(exported / "saved_model/1/assets.extra/tf_serving_warmup_requests"))
    requests = [PredictionLog.FromString(record.numpy()).predict_log.request for record in records]
    assert {request.model_spec.signature_name for request in requests} == {"serving_default", "logits"}
    for request in requests:
        texts = (list(request.inputs[name].string_val) for name in ("question", "context"))
        assert saved_model.run_signature(request.model_spec.signature_name, *texts)["status"] == ["ok"]


def test_a_served_answer_keeps_its_sign(saved_model):
    context = "The cold room is held at −18 °C. Its lamp lasts 5 years."
    outputs = saved_model.run_signature("serving_default", ["What temperature is the cold room held at?"], [context])
    assert outputs["answer"][0] == context[outputs["start"][0] : outputs["end"][0]] == "−18 °C"
