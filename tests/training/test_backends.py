"""The torch and JAX backends give TensorFlow's figures and weights, and their models load under it."""

import json
from importlib.util import find_spec

import keras
import numpy as np
import pytest

from bidaf_keras import Reader
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.training.job import TrainingJob
from bidaf_keras.training.trainer import train
from tests.helpers import NO_DROPOUT, python, tiny_model, toy_examples, true_figures, write_examples
from tests.make_format_fixtures import PAIR

pytestmark = pytest.mark.slow

# Adadelta, because Adam magnifies rounding.
SETTINGS = {"optimizer": "adadelta", "learning_rate": 1.0, "schedule": "constant", "batch_size": 4, "epochs": 2}


def prepare(folder):
    model = tiny_model("lean", self_attention=False, highway_layers=0, **NO_DROPOUT)
    model.calibration = {"bias": 1.0}
    model.save(folder / "start.keras")
    write_examples(folder / "data.jsonl", toy_examples(8))
    return model


@pytest.fixture(scope="module")
def on_tensorflow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tensorflow")
    model = prepare(folder)
    options = {"start_from": str(folder / "start.keras"), "settings": SETTINGS}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bidaf_keras.training.finishing.onnx_graph_if_possible", lambda data: None)
        run = train(TrainingJob(data=(folder / "data.jsonl",), output=folder / "model", **options))
    return true_figures(model, toy_examples(11)), run, StoredModel.open(folder / "model").data()


@pytest.mark.parametrize("backend", ["torch", "jax"])
def test_another_backend_trains_as_tensorflow_does(tmp_path, on_tensorflow, backend):
    if not find_spec(backend):
        pytest.skip(f"{backend} is not installed")
    figures, run, data = on_tensorflow
    prepare(tmp_path)
    script = ["-m", "tests.training.on_another_backend", tmp_path, json.dumps(SETTINGS)]
    env = {"KERAS_BACKEND": backend, "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"}  # compiling takes most of the time
    results = json.loads(python(*script, env=env).stdout)
    assert results["backend"] == backend and results["figures"] == pytest.approx(figures, rel=1e-4)
    assert results["second_fit"]["loss"][0] < results["first_fit"]["loss"][0] and "val_f1" in results["second_fit"]
    assert "needs Keras's tensorflow backend" in results["export"]
    fitted = keras.saving.load_model(tmp_path / "fitted.keras")
    assert (int(fitted.optimizer.iterations), fitted.calibration) == (6, {"bias": 1.0})

    losses = [[epoch["loss"] for epoch in one["history"]] for one in (results["run"], run)]
    np.testing.assert_allclose(*losses, rtol=1e-4)
    theirs = StoredModel.open(tmp_path / "model").data()
    assert theirs.calibration == {"bias": 1.0}  # with no validation data, the earlier one is kept
    for name, weight in data.weights.items():
        np.testing.assert_allclose(theirs.weights[name], weight, atol=1e-5)
    [logits] = Reader.load(tmp_path / "model").finder.runtime.logits([PAIR])
    np.testing.assert_allclose(logits, results["logits"], atol=1e-5)
