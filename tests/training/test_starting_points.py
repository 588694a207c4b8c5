"""`--from`: fewer parts, the defaults that a model brings, and a bundled model that has since been replaced."""

import dataclasses
import shutil

import numpy as np
import pytest

from bidaf_keras import BiDAF, BiDAFConfig, BiDAFError
from bidaf_keras.network import weight_values
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.training import job as job_module
from bidaf_keras.training.job import TrainingJob
from bidaf_keras.training.trainer import train
from tests.helpers import ROOT, toy_examples, write_examples
from tests.make_format_fixtures import fine_tuning

FIRST, SECOND = ROOT / "tests/formats/1", ROOT / "tests/formats/2"


def job(tmp_path, **options):
    return TrainingJob(**{"data": (FIRST / "labels.jsonl",), "output": tmp_path / "model"} | options)


def test_lean_is_plus_without_the_ends_lstm():
    assert BiDAFConfig.preset("lean") == BiDAFConfig.preset("plus", end_lstm=False, max_answer_tokens=60)


def test_a_model_with_fewer_parts_keeps_the_other_weights():
    stored = StoredModel.open(FIRST / "model").data().weights
    kept = weight_values(BiDAF.load(FIRST / "model", end_lstm=False, highway_layers=1, self_attention=False))
    gone = ("span_output/end_lstm/", "embedding/highway_1/", "self_attention/")
    assert kept.keys() == {name for name in stored if not name.startswith(gone)} != stored.keys()
    assert all(np.array_equal(values, stored[name]) for name, values in kept.items())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "plus"}, "no weights for end_lstm=True"),
        ({"preset": "paper"}, "can only take parts away"),
        ({"settings": {"highway_layers": 3}}, "no weights for highway_layers=3"),
        ({"settings": {"relevance": False, "negatives": 0.2}}, "can learn from negatives"),
        ({"shares": (1, 2)}, "one share for each data file"),
    ],
)
def test_what_the_weights_cannot_serve_is_refused(tmp_path, options, message):
    with pytest.raises(BiDAFError, match=message):
        job(tmp_path, start_from="bundled", **options).check()


def test_fine_tuning_the_bundled_model_keeps_teaching_it_wrong_passages(tmp_path):
    tuning = job(tmp_path, start_from="bundled")
    assert tuning.config().relevance and tuning.recipe().negatives == 0.3
    assert job(tmp_path, start_from="bundled", settings={"relevance": False}).recipe().negatives == 0
    assert job(tmp_path).recipe().negatives == 0


@pytest.mark.slow
def test_a_run_from_an_earlier_bundled_model_resumes_on_its_own_architecture(tmp_path, monkeypatch):
    earlier = StoredModel.open(FIRST / "model")
    monkeypatch.setitem(job_module._EARLIER_BUNDLED_MODELS, earlier.manifest["files"]["weights.npz"], earlier.config)
    monkeypatch.setitem(layout.NAMED_MODELS, "bundled", SECOND / "model")  # the same words, but lean
    shutil.copytree(FIRST / "stopped.run", tmp_path / "stopped.run")
    resumed = dataclasses.replace(fine_tuning(FIRST, tmp_path / "stopped"), start_from="bundled")
    with pytest.raises(BiDAFError, match="differs in negatives, relevance"):
        train(dataclasses.replace(resumed, settings=resumed.settings | {"relevance": True}))
    assert train(resumed)["steps"] == 3
    assert StoredModel.open(tmp_path / "stopped").config == earlier.config


@pytest.mark.slow
def test_a_run_on_two_files_records_them_and_spares_the_users_logs(tmp_path):
    files = tuple(write_examples(tmp_path / name, toy_examples(count)) for name, count in (("a", 30), ("b", 2)))
    logs = tmp_path / "model.run/tensorboard"
    logs.mkdir(parents=True)
    for name in ("notes.txt", "events.out.tfevents.0000000001.host.1.0"):
        (logs / name).write_text("earlier")
    settings = {"epochs": 1, "epoch_examples": 8, "batch_size": 4, "negatives": 0, "word_size": 300}
    vectors = str(FIRST / "model")
    tiny = {"hidden_size": 3, "use_chars": False, "highway_layers": 0}
    summary = train(job(tmp_path, data=files, shares=(1, 3), vectors=vectors, preset="lean", settings=settings | tiny))

    stored = StoredModel.open(tmp_path / "model")
    record = stored.manifest["training"]
    assert summary["steps"] == 2 and [one["name"] for one in record["data"]] == ["a", "b"]
    assert record["settings"]["shares"] == [1, 3]
    assert stored.config.word_size == record["settings"]["word_size"] == 10  # the vectors' own width
    assert [path.name for path in logs.iterdir() if path.read_bytes() == b"earlier"] == ["notes.txt"]
