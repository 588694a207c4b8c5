import dataclasses
import json

import numpy as np
import pytest

from bidaf_keras import BiDAF, BiDAFError, Example, Reader
from bidaf_keras.storage.loading import StoredModel, sha256
from bidaf_keras.training.job import TrainingJob
from bidaf_keras.training.run_state import read_state
from bidaf_keras.training.trainer import train
from tests import forking
from tests.helpers import NO_DROPOUT, TINY, bidaf, set_flags, tiny_model, toy_examples, true_figures, write_examples

pytestmark = pytest.mark.slow

CONTEXT = "The mill is red. The barn is blue. The barn stands at river bend."


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """One run of the command from data to model, with "no answer" and no vectors."""
    folder = tmp_path_factory.mktemp("run")
    flawed = [Example("Where?", CONTEXT, ("nowhere",)), Example("What colour is the mill?", CONTEXT, ("red",), (3,))]
    write_examples(folder / "train.jsonl", toy_examples(640, unanswerable=0.2) + flawed)
    write_examples(folder / "dev.jsonl", toy_examples(100, seed=1, unanswerable=0.2))
    (folder / "settings.toml").write_text("epochs = 1\nbatch-size = 32\nno_answer = true\n", "utf-8-sig")
    options = ["--validation", "dev.jsonl", "--config", "settings.toml", "--epochs", 10, "--learning-rate", 0.02]
    settings = set_flags(**TINY | {"hidden_size": 16, "dropout": 0.05, "highway_layers": 1, "end_lstm": False})
    return folder, bidaf("train", "train.jsonl", "--output", "model", *options, *settings, cwd=folder)


def test_the_command_reports_and_records_the_run(run):
    folder, result = run
    history = json.loads(result.stdout)["history"]
    assert len(history) == 10 and history[-1]["f1"] > 90
    assert "Repaired 1: wrong offset" in result.stderr and "Skipped 1: answer not found" in result.stderr
    assert all(
        line.startswith(("No --vectors", "Using", "  ", "Training", "Epoch", "Saved"))
        for line in result.stderr.splitlines()
    )

    manifest = StoredModel.open(folder / "model").manifest
    record = manifest["training"]
    assert record["data"] == {"name": "train.jsonl", "sha256": sha256(folder / "train.jsonl")}
    assert (record["settings"]["batch_size"], record["history"]) == (32, history)
    assert "tensorflow" in record["versions"] and manifest["calibration"]
    assert (folder / "model/learning_curve.png").read_bytes().startswith(b"\x89PNG")


def test_tensorboard_gets_each_epochs_score(run):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    folder, result = run
    logged = [event.value for event in EventAccumulator(str(folder / "model.run/tensorboard")).Reload().Scalars("f1")]
    assert logged == pytest.approx([epoch["f1"] for epoch in json.loads(result.stdout)["history"]])


def test_both_exports_answer_and_decline_as_the_model_does(run):
    folder, result = run
    forking.bidaf("export", "--model", "model", "--output", "out", "--data", "dev.jsonl", cwd=folder)
    scores = json.loads(bidaf("evaluate", "dev.jsonl", "--model", "out", "--json", cwd=folder).stdout)
    assert scores["f1"] == json.loads(result.stdout)["history"][-1]["f1"]
    questions = ["Where is the barn?", "Who owns the mill?"]
    for name in ("model", "out/onnx", "out/saved_model"):
        reader = Reader.load(folder / name)
        answers = reader.answer_many((question, CONTEXT) for question in questions)
        assert [(one.answer, one.start, one.end) for one in answers] == [("river bend", 54, 64), ("", 0, 0)]
    served = reader.finder.runtime.run_signature("serving_default", questions, [CONTEXT] * 2)
    assert (served["answer"], list(served["start"]), list(served["end"])) == (["river bend", ""], [54, 0], [64, 0])


@pytest.fixture
def job(run, tmp_path):
    data = write_examples(tmp_path / "data.jsonl", toy_examples(12))
    return TrainingJob(data=(data,), output=tmp_path / "tuned", start_from=str(run[0] / "model"), checkpoint_seconds=0)


def test_fine_tuning_in_mixed_precision_moves_the_weights_a_little(job):
    train(dataclasses.replace(job, settings={"precision": "mixed_float16", "batch_size": 2, "epochs": 1}))
    before, after = (
        np.hstack([w.ravel() for w in BiDAF.load(one).get_weights()]) for one in (job.start_from, job.output)
    )
    assert after.dtype == np.float32 and 0 < np.abs(after - before).max() < 0.02


def test_a_short_last_batch_counts_by_its_examples_in_the_reported_loss(tmp_path, monkeypatch):
    monkeypatch.setattr("bidaf_keras.training.trainer.finish_model", lambda *arguments: None)
    model = tiny_model(use_chars=False, highway_layers=0, end_lstm=False, **NO_DROPOUT)
    model.save(tmp_path / "start.keras")
    job = TrainingJob(
        data=(write_examples(tmp_path / "data.jsonl", toy_examples(12)),),
        output=tmp_path / "model",
        start_from=str(tmp_path / "start.keras"),
        settings={"epochs": 1, "learning_rate": 1e-12, "batch_size": 11},
    )
    [epoch] = train(job)["history"]
    assert epoch["loss"] == pytest.approx(true_figures(model, toy_examples(12))["loss"], rel=1e-5)


def test_a_loss_that_is_not_finite_keeps_the_last_good_checkpoint(job):
    with pytest.raises(BiDAFError, match=r"stopped being finite.*last good checkpoint"):
        train(dataclasses.replace(job, settings={"learning_rate": 1e30, "weight_decay": 0}))
    checkpoint = job.run_folder / "checkpoint.npz"
    assert read_state(checkpoint).steps_done >= 1 and not job.output.exists()
    assert all(np.isfinite(array).all() for name, array in np.load(checkpoint).items() if name != "state")
    with pytest.raises(BiDAFError, match="unfinished run that differs in learning_rate"):
        train(job)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"recipe_name": "distilled"}, "needs a teacher's labels"),
        ({"settings": {"hidden_size": 9}}, "Unknown setting for a trained model"),
        ({"vectors": "bundled"}, "drop --vectors"),
        ({"devices": "gpu:99"}, "GPUs are visible"),
        ({"devices": "tpu"}, "Devices are written as"),
    ],
)
def test_a_job_that_cannot_work_is_refused(job, changes, message):
    with pytest.raises(BiDAFError, match=message):
        train(dataclasses.replace(job, **changes))


def test_a_model_is_not_overwritten_unasked(job, run):
    with pytest.raises(BiDAFError, match="already holds a model"):
        train(dataclasses.replace(job, output=run[0] / "model"))
