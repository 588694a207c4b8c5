import shutil
import sys

import pytest
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from bidaf_keras import Reader
from bidaf_keras.storage.loading import StoredModel
from export import check_export
from tests.helpers import ROOT, python

needs_compiler = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and cc")


@needs_compiler
def test_a_moved_export_answers_from_c(exported, tmp_path):
    assert check_export.answer_from_c(exported / "saved_model/1") == "1874"
    damaged = shutil.copytree(exported / "saved_model/1", tmp_path / "1", ignore=shutil.ignore_patterns("variables"))
    with pytest.raises(check_export.CheckFailed, match="The C loader failed"):
        check_export.answer_from_c(damaged)


@pytest.mark.slow
def test_the_c_loader_must_give_the_exports_own_answer(monkeypatch):
    version = ROOT / "tests/formats/1/export/saved_model/1"
    expected = check_export.expected_answer(version)
    assert expected == Reader.load(version).answer(check_export.QUESTION, check_export.CONTEXT).answer

    monkeypatch.setattr(check_export, "expected_answer", lambda _: "1874")
    for output in ("ok\n\n", "ok\nlighthouse\n", "blank\n1874\n", ""):
        monkeypatch.setattr(check_export, "_run", lambda *_, output=output: output)
        with pytest.raises(check_export.CheckFailed, match="not '1874'"):
            check_export.answer_from_c(version)


def test_a_failed_check_sends_no_control_character_to_the_terminal(tmp_path):
    with pytest.raises(check_export.CheckFailed, match=r"\\x1b\[2J has no"):
        check_export.check(tmp_path / "\x1b[2J")


def test_the_pinned_server_has_every_op_on_a_cpu(exported, tmp_path):
    assert check_export.unknown_ops(exported / "saved_model/1") == []
    model = SavedModel.FromString((exported / "saved_model/1/saved_model.pb").read_bytes())
    nodes = model.meta_graphs[0].graph_def.library.function[0].node_def
    nodes.add(op="CudnnRNNV3")
    nodes.add(op="MatMul").attr["newer"].b = True
    (tmp_path / "saved_model.pb").write_bytes(model.SerializeToString())
    assert check_export.unknown_ops(tmp_path) == ["CudnnRNNV3", "MatMul.newer"]


@pytest.mark.slow
@needs_compiler
def test_the_release_script_publishes_the_next_version(tmp_path):
    (tmp_path / "saved_model/9").mkdir(parents=True)
    result = python(ROOT / "export/release.py", "--model", ROOT / "tests/formats/1/model", "--output", tmp_path)
    assert "the C loader answered" in result.stderr
    assert StoredModel.open(tmp_path / "saved_model").folder.name == "10"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["onnx", "saved_model"]
