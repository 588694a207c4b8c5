"""The parity gate."""

import json
import shutil
import sys

import onnx
import pytest

from bidaf_keras import BiDAF, BiDAFError, Reader
from bidaf_keras.graphs import onnx_graph
from bidaf_keras.model import model_data
from bidaf_keras.publishing import release
from bidaf_keras.publishing.parity import check_parity, find_exports
from bidaf_keras.publishing.settings import ParitySettings
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel, sha256
from bidaf_keras.storage.saving import write_manifest
from tests import forking
from tests.helpers import CONTEXT, FEW_LAYERS, QUESTION, tiny_model


def corrupt_one_weight(serialized):
    graph = onnx.load_from_string(serialized)
    bias = [one for one in graph.graph.initializer if one.name.endswith("/bias")][-1]
    values = onnx.numpy_helper.to_array(bias).copy()
    values.flat[0] += 0.5
    bias.CopyFrom(onnx.numpy_helper.from_array(values, bias.name))
    return graph.SerializeToString()


def size_without_tables(model):
    """Tables are looked up and never multiplied, so int8 leaves them as they are."""
    tables = {node.input[0] for node in model.graph.node if node.op_type == "Gather"}
    return model.ByteSize() - sum(one.ByteSize() for one in model.graph.initializer if one.name in tables)


@pytest.mark.slow
def test_a_corrupt_weight_fails_the_gate_and_nothing_is_published(tmp_path, monkeypatch, exported):
    def corrupt_graph(data, int8, convert=onnx_graph.onnx_graph):
        return corrupt_one_weight(convert(data, int8))

    def checksums():
        return {path: path.is_file() and sha256(path) for path in output.rglob("*")}

    output = shutil.copytree(exported, tmp_path / "out")
    before = checksums()
    monkeypatch.setattr(onnx_graph, "onnx_graph", corrupt_graph)
    with pytest.raises(BiDAFError, match="nothing was published") as error:
        release.export_model(tiny_model(**FEW_LAYERS), output)
    assert {(one.runtime, one.passed) for one in error.value.comparisons} == {
        ("onnx", False),
        ("saved_model", True),
        ("saved_model answers", True),
    }
    assert checksums() == before


@pytest.mark.slow
def test_the_parity_command_exits_with_one_past_the_tolerance(tmp_path, exported):
    folder = shutil.copytree(exported / "onnx", tmp_path / "onnx")
    (folder / "model.onnx").write_bytes(corrupt_one_weight((folder / "model.onnx").read_bytes()))
    write_manifest(StoredModel.open("bundled").data(), folder, "onnx")
    report = json.loads(forking.bidaf("parity", folder, "--json", status=1).stdout)
    assert not report["passed"] and all(one["max_difference"] > 1e-4 for one in report["comparisons"])


@pytest.mark.slow
def test_int8_is_gated_by_its_answers_and_adds_the_next_version(tmp_path, exported):
    output = shutil.copytree(exported, tmp_path / "out")
    int8 = [one for one in release.export_model("bundled", output, int8=True) if one.runtime == "onnx int8"]
    assert int8 and all(one.passed and one.max_difference > 1e-4 for one in int8)
    assert layout.saved_model_versions(output / "saved_model") == [1, 2]
    quantized, plain = (onnx.load(one / "onnx/model.onnx", load_external_data=False) for one in (output, exported))
    assert size_without_tables(quantized) < 0.4 * size_without_tables(plain)
    assert "LSTM" not in {node.op_type for node in quantized.graph.node}
    assert Reader.load(output).answer(QUESTION, CONTEXT).answer == "1874"
    other = BiDAF.load("bundled")
    other.get_layer("span_output").start_kernel.assign(-other.get_layer("span_output").start_kernel)
    assert not any(
        one.passed for one in check_parity(model_data(other), find_exports(output / "onnx"), [], ParitySettings())
    )


def test_on_windows_the_message_names_wsl2(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setitem(sys.modules, "tensorflow_text", None)
    with pytest.raises(BiDAFError, match="Use WSL2"):
        release.export_model("bundled", tmp_path)


def test_an_export_never_replaces_a_users_files(tmp_path):
    (tmp_path / "onnx").mkdir()
    (tmp_path / "onnx/notes.txt").write_text("mine")
    with pytest.raises(BiDAFError, match="exists and is not a model"):
        release.export_model("bundled", tmp_path)
