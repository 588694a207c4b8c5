"""What can be shown about GPUs without one."""

import json
import shutil
from collections import Counter

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from bidaf_keras import Reader, encode_inputs, export_model
from bidaf_keras.layers import tensorflow_cpu
from bidaf_keras.runtimes import onnx_runtime
from bidaf_keras.runtimes.keras_runtime import KerasRuntime
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.training.optimizers import WeightAverage
from tests import forking
from tests.gpu.fake import fake_gpu, nodes_of
from tests.helpers import ROOT, tiny_model, toy_examples


@pytest.mark.slow
@pytest.mark.skipif(not tf.test.is_built_with_cuda(), reason="this TensorFlow lists no GPU kernels")
def test_a_step_on_two_replicas_uses_cudnn_and_only_ops_with_gpu_kernels():
    results = json.loads(forking.python("-m", "tests.gpu.trace_with_a_fake").stdout)
    for variant, replicas, bilstm_calls in (("lean", 2, 4), ("character lstm", 1, 5)):
        ops = Counter(results[variant]["ops"])
        lstms = replicas * 2 * bilstm_calls
        assert (ops["CudnnRNNV3"], ops["CudnnRNNBackpropV3"]) == (lstms, lstms)
        assert not {"While", "StatelessWhile", "BlockLSTM"} & set(ops)
        assert results[variant]["lacking"] == []


def needs_a_gpu(saved_model):
    graph = SavedModel.FromString((saved_model / "saved_model.pb").read_bytes()).meta_graphs[0].graph_def
    return [node.name for node in nodes_of(graph) if "Cudnn" in node.op or "GPU" in node.device]


@pytest.mark.slow
def test_an_export_beside_a_gpu_has_no_gpu_op_and_is_checked_in_true_float32(tmp_path, monkeypatch):
    conditions = set()

    def run(*arguments, real=KerasRuntime.run):
        conditions.add((tf.config.experimental.tensor_float_32_execution_enabled(), tensorflow_cpu.is_in_use()))
        return real(*arguments)

    monkeypatch.setattr(KerasRuntime, "run", run)
    with tf.distribute.MirroredStrategy(["CPU:0"]).scope():  # users leave the whole script in the scope
        model = tiny_model("character lstm", end_lstm=False)
        model.calibration = {"bias": 1.0}
        with fake_gpu():
            assert all(comparison.passed for comparison in export_model(model, tmp_path))
    assert conditions == {(False, True)} and tf.config.experimental.tensor_float_32_execution_enabled()
    assert needs_a_gpu(tmp_path / "saved_model/1") == []
    for export in ("onnx", "saved_model"):
        assert Reader.load(tmp_path / export).answer("Who?", "Ann won.").score == pytest.approx(1 / (1 + np.exp(-1)))


@pytest.mark.slow
def test_kerass_own_saved_model_has_no_gpu_op_either(tmp_path):
    model = tiny_model("lean")
    inputs = encode_inputs(toy_examples(2), model.vocabulary)
    with fake_gpu():
        model.export(tmp_path, verbose=False)
    assert needs_a_gpu(tmp_path) == []
    loaded = tf.saved_model.load(tmp_path)
    np.testing.assert_allclose(loaded.serve(inputs)["end"], model(inputs)["end"], atol=1e-5)


def test_the_table_gives_the_same_vectors_in_its_gpu_form():
    words = tiny_model().get_layer("embedding").words
    ids = np.arange(words.rows)[None]
    with fake_gpu():
        vectors = words(ids)
    np.testing.assert_array_equal(vectors, words(ids))


def test_updating_the_average_copies_nothing_to_the_host(monkeypatch):
    weight = keras.Variable([0.0])
    average = WeightAverage({"weight": weight}, 0.5)
    weight.assign([1.0])
    with monkeypatch.context() as patch:
        patch.delattr(keras.ops, "convert_to_numpy")
        average.update(steps_done=100)
    assert average.values()["weight"] == 0.5


@pytest.mark.parametrize(("is_int8", "provider", "tries_cuda"), [(0, "auto", 1), (1, "auto", 0), (1, "cuda", 1)])
def test_auto_keeps_an_int8_graph_on_the_cpu(tmp_path, monkeypatch, is_int8, provider, tries_cuda):
    folder = shutil.copytree(ROOT / "tests/formats/1/export/onnx", tmp_path / "onnx")
    (folder / "bidaf.json").write_text(json.dumps(StoredModel.open(folder).manifest | {"int8": bool(is_int8)}))
    attempts = []
    monkeypatch.setattr(onnx_runtime, "_cuda_session", lambda *arguments: attempts.append(arguments))
    Reader.load(folder, provider=provider)
    assert len(attempts) == tries_cuda
