"""Keras's own `model.export`."""

import json
from collections import Counter

import numpy as np
import onnx
import pytest

from bidaf_keras import BiDAFError, encode_inputs
from bidaf_keras.runtimes.onnx_runtime import open_session
from tests.helpers import tiny_model, toy_examples


@pytest.mark.slow
def test_onnx_is_one_file_with_native_lstms_that_matches_keras(tmp_path):
    model = tiny_model("lean")
    model.calibration = {"bias": 1.0}
    model.export(tmp_path / "model.onnx", format="onnx")
    [path] = tmp_path.iterdir()
    ops = Counter(node.op_type for node in onnx.load(path).graph.node)
    assert (ops["LSTM"], ops["Loop"]) == (4, 0)

    session = open_session(str(path), "cpu")
    inputs = encode_inputs(toy_examples(3), model.vocabulary)
    np.testing.assert_allclose(session.run(["end"], inputs)[0], model(inputs)["end"], atol=1e-4)
    description = json.loads(session.get_modelmeta().custom_metadata_map["bidaf"])
    assert (description["calibration"], tuple(description["words"])) == ({"bias": 1.0}, model.vocabulary.words)


def test_an_option_that_would_be_ignored_is_refused(tmp_path):
    with pytest.raises(BiDAFError, match="leave out opset_version"):
        tiny_model().export(tmp_path / "model.onnx", format="onnx", opset_version=11)
    assert not list(tmp_path.iterdir())
