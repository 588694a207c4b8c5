"""Models in memory and in .keras files, and the calibration that goes with their weights."""

import dataclasses
import json
import pickle
import zipfile

import keras
import numpy as np
import pytest

from bidaf_keras import BiDAF, BiDAFError, Reader, calibrate
from bidaf_keras.model import model_data
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.saving import save_model
from tests.helpers import ROOT, python, randomize, tiny_model, toy_examples

CALIBRATION = {"bias": -2.0, "logit": 0.25}
RECORD = {"steps": 7, "history": [{"loss": 1.5}]}
ASKED = "Where is the mill?", "The barn is red. The mill stands at river bend."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calibrated") / "model"
    data = dataclasses.replace(model_data(tiny_model("plus")), calibration=CALIBRATION, training=RECORD)
    save_model(data, folder, overwrite=False, extra_files={})
    return folder


def notes(model):
    data = model_data(model)
    return data.calibration, data.training


@pytest.mark.slow
def test_every_way_of_saving_keeps_the_calibration_and_the_record(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("bidaf_keras.model.onnx_graph_if_possible", lambda data: None)
    model = BiDAF.load(folder)
    model.save_folder(tmp_path / "copy")
    model.save(tmp_path / "model.keras")
    model.save_weights(tmp_path / "model.weights.h5")
    refilled = tiny_model("plus")
    refilled.load_weights(tmp_path / "model.weights.h5")
    loaded = [BiDAF.load(tmp_path / "copy"), BiDAF.load(tmp_path / "model.keras")]
    for one in (*loaded, keras.saving.load_model(tmp_path / "model.keras"), refilled):
        assert notes(one) == (CALIBRATION, RECORD)


def test_the_bundled_model_comes_with_its_calibration():
    assert StoredModel.open("bundled").calibration
    assert BiDAF.load("bundled").calibration == StoredModel.open("bundled").calibration


@pytest.mark.parametrize(
    ("changes", "is_kept"),
    [({"max_answer_tokens": 5, "dropout": 0}, True), ({"relevance": True}, False), ({"end_lstm": False}, False)],
)
def test_a_change_to_what_logits_mean_drops_the_calibration(folder, changes, is_kept):
    dropped = (None, {"changed_in_python": True, "from": {"training": RECORD}})
    assert notes(BiDAF.load(folder, **changes)) == ((CALIBRATION, RECORD) if is_kept else dropped)


@pytest.mark.slow
def test_a_reader_takes_a_copy_of_a_model_in_memory_or_a_keras_file(folder, tmp_path):
    model = BiDAF.load(folder)
    model.save(tmp_path / "model.keras")
    in_memory = Reader.load(model)
    randomize(model, scale=1)
    expected = Reader.load(folder).answer(*ASKED)
    for reader in (in_memory, pickle.loads(pickle.dumps(in_memory)), Reader.load(tmp_path / "model.keras")):
        assert reader.answer(*ASKED) == expected
    with pytest.raises(TypeError, match="must be a path or a Keras model"):
        Reader.load(keras.layers.Dense(1))


@pytest.mark.slow
def test_calibrating_from_python_makes_scores_match_the_share_of_right_answers(folder):
    model, examples = BiDAF.load(folder), toy_examples(60)
    model.calibration = {"bias": 5.0}  # sure of everything, though its weights are random
    with pytest.raises(BiDAFError, match="at least 50"):
        calibrate(model, examples[:49])
    calibrate(model, examples)
    answers = Reader.load(model).answer_many((example.question, example.context) for example in examples)
    assert np.mean([answer.score for answer in answers]) < 0.3
    with pytest.raises(BiDAFError, match="finite number for 'bias'"):
        model.calibration = {"logit": 1.0}


def rewritten(source, target, name, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("config.json", lambda content: content[:-9], "damaged"),
        ("config.json", lambda content: json.dumps({"config": {"layers": []}}), "not a BiDAF"),
        ("config.json", lambda content: content.replace(b'"format_version": 1', b'"format_version": 99'), "newer"),
        ("config.json", lambda content: content.replace(b'"hidden_size": 3', b'"hidden_size": 4'), "damaged"),
        ("model.weights.h5", lambda content: content[:5000], "damaged"),
    ],
)
def test_a_keras_file_that_cannot_be_used_is_refused(tmp_path, name, change, message):
    rewritten(ROOT / "tests/formats/1/model.keras", tmp_path / "bad.keras", name, change)
    with pytest.raises(BiDAFError, match=rf"bad\.keras.*{message}"):
        Reader.load(tmp_path / "bad.keras")


def test_a_file_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(BiDAFError, match="does not exist"):
        BiDAF.load(tmp_path / "notes.keras")
    for name, message in (("notes.keras", "is no Keras file"), ("notes.onnx", "is not a model folder")):
        (tmp_path / name).write_text("mine")
        with pytest.raises(BiDAFError, match=message):
            BiDAF.load(tmp_path / name)


def test_a_keras_file_on_a_plain_install_names_the_extra():
    code = "import sys; sys.modules.update(dict.fromkeys(['tensorflow', 'torch', 'jax']))\n"
    command = ["ask", "Who?", "--context", "Ann", "--model", "tests/formats/1/model.keras"]
    result = python("-c", code + "from bidaf_keras.cli import main; main()", *command, status=2)
    [message] = result.stderr.splitlines()
    assert "needs the 'train' extra" in message
