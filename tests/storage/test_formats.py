"""Whatever a release stored must open in every later one. A damaged file must be refused."""

import json
import shutil

import keras
import numpy as np
import pytest

from bidaf_keras import BiDAF, BiDAFError, Reader, read_examples
from bidaf_keras.model import model_data
from bidaf_keras.runtimes.keras_runtime import KerasRuntime
from bidaf_keras.storage import layout
from bidaf_keras.support.atomic import new_file
from bidaf_keras.training.run_state import read_state
from bidaf_keras.training.trainer import train
from tests.helpers import ROOT
from tests.make_format_fixtures import CALIBRATION, PAIR, fine_tuning

NEWEST = ROOT / f"tests/formats/{layout.FORMAT_VERSION}"
STEPS = {"1": 3, "2": 4, "3": 4}  # the later runs have negatives too
RUNTIMES = {
    "model folder": lambda folder: Reader.load(folder / "model").finder.runtime,
    "weights": lambda folder: KerasRuntime(model_data(BiDAF.load(folder / "model"))),
    "keras file": lambda folder: KerasRuntime(model_data(keras.saving.load_model(folder / "model.keras"))),
    "keras file in a reader": lambda folder: Reader.load(folder / "model.keras").finder.runtime,
    "onnx": lambda folder: Reader.load(folder / "export/onnx").finder.runtime,
    "saved model": lambda folder: Reader.load(folder / "export/saved_model").finder.runtime,
}


@pytest.fixture(params=range(1, layout.FORMAT_VERSION + 1))
def stored(request):
    return ROOT / f"tests/formats/{request.param}"


@pytest.mark.parametrize("kind", RUNTIMES)
def test_a_stored_model_gives_its_logits(stored, kind):
    runtime = RUNTIMES[kind](stored)
    assert runtime.calibration == (None if stored.name == "1" else CALIBRATION)
    [logits] = runtime.logits([PAIR])
    np.testing.assert_allclose(logits, json.loads((stored / "logits.json").read_text()), atol=1e-5)


@pytest.mark.parametrize("kind", RUNTIMES)
@pytest.mark.parametrize("version", range(3, layout.FORMAT_VERSION + 1))
def test_a_stored_model_with_an_encoder_gives_its_logits(version, kind):
    test_a_stored_model_gives_its_logits(ROOT / f"tests/formats/{version}/encoder", kind)


@pytest.mark.slow
def test_stored_labels_and_a_stored_checkpoint_finish_their_run(stored, tmp_path, caplog):
    caplog.set_level("INFO", "bidaf_keras")
    assert read_examples(stored / "labels.jsonl")[0].teacher.logits.tolist() == [[2, 1], [4, 3]]
    shutil.copytree(stored / "stopped.run", tmp_path / "stopped.run")
    assert train(fine_tuning(stored, tmp_path / "stopped"))["steps"] == STEPS[stored.name]
    assert "Resuming after step 1." in caplog.text


@pytest.mark.parametrize(
    ("folder", "file", "load"),
    [
        ("model", "weights.npz", BiDAF.load),
        ("model", "word_table.bin", Reader.load),
        ("encoder/model", "pieces.txt", Reader.load),
        ("model", "bidaf.json", Reader.load),
        ("export/onnx", "model.onnx", Reader.load),
        ("export/saved_model/1", "saved_model.pb", Reader.load),
        ("stopped.run", "checkpoint.npz", lambda folder: read_state(folder / "checkpoint.npz")),
    ],
)
def test_a_truncated_file_is_refused(tmp_path, folder, file, load):
    path = shutil.copytree(NEWEST / folder, tmp_path / "copy") / file
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(BiDAFError, match=f"{file}.*(truncated|damaged)"):
        load(path.parent)


def test_another_models_vocabulary_is_refused(tmp_path):
    path = shutil.copytree(NEWEST / "model", tmp_path / "copy") / "vocabulary.txt"
    path.write_text("".join(reversed(path.read_text().splitlines(keepends=True))))
    with pytest.raises(BiDAFError, match=r"vocabulary\.txt.*belongs to another model"):
        Reader.load(path.parent)


@pytest.mark.parametrize("kind", [*RUNTIMES, "checkpoint", "labels"])
def test_a_newer_format_is_refused(monkeypatch, kind):
    others = {
        "checkpoint": lambda folder: read_state(folder / "stopped.run/checkpoint.npz"),
        "labels": lambda folder: read_examples(folder / "labels.jsonl"),
    }
    monkeypatch.setattr(layout, "FORMAT_VERSION", 0)
    with pytest.raises((BiDAFError, TypeError), match="from a newer release"):  # Keras wraps errors in a TypeError
        (RUNTIMES | others)[kind](NEWEST)


def test_overwriting_a_model_spares_other_files(tmp_path):
    folder = shutil.copytree(NEWEST / "model", tmp_path / "copy")
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(BiDAFError, match=r"would delete notes\.txt"):
        BiDAF.load(folder).save_folder(folder, overwrite=True)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(OSError, match="disk full"), new_file(tmp_path / "file") as draft:
        draft.write_text("new")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
