"""`bidaf train` on a tiny pretrained encoder."""

import json
import shutil

import numpy as np
import pytest

from bidaf_keras import Reader, Vocabulary
from bidaf_keras.storage.loading import StoredModel
from tests import forking
from tests.encoders import write_checkpoint
from tests.helpers import set_flags, toy_examples, write_examples


@pytest.mark.slow
def test_the_command_stops_resumes_and_tunes_the_encoder_at_its_own_rate(tmp_path):
    checkpoint = write_checkpoint(tmp_path / "bert")
    published = Vocabulary.from_encoder(checkpoint).encoder.weights
    write_examples(tmp_path / "data.jsonl", toy_examples(32))
    settings = set_flags(encoder="bert", hidden_size=8, encoder_learning_rate=1e-4)
    options = ["--preset", "deep", "--epochs", 3, "--batch-size", 8, "--learning-rate", 0.02, *settings]
    command = ["train", "data.jsonl", "--output", "model", *options]

    assert not json.loads(forking.bidaf(*command, "--time-limit", 0, cwd=tmp_path).stdout)["finished"]
    result = forking.bidaf(*command, cwd=tmp_path)
    summary = json.loads(result.stdout)
    assert "Resuming after step" in result.stderr and summary["history"][-1]["loss"] < summary["history"][0]["loss"]

    shutil.rmtree(checkpoint)
    stored = StoredModel.open(tmp_path / "model")
    name = "encoder/layer_2/inner/kernel"
    # Adam moves a weight by about its rate in each step.
    assert 0 < np.abs(stored.data().weights[name] - published[name]).max() < 2e-4 * summary["steps"]
    assert stored.has("model.onnx") and Reader.load(stored.folder).answer("Where?", "The mill is red.").answer
