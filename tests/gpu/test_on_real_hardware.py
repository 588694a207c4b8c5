"""`pytest -m gpu` runs these. They are skipped without a GPU, and have not yet been run on one."""

import json

import keras
import numpy as np
import pytest
import tensorflow as tf

from bidaf_keras import Batches, BiDAF, Reader, SpanScores, encode_inputs, export_model
from bidaf_keras.backend import true_float32
from bidaf_keras.layers import tensorflow_cpu
from tests.gpu.fake import nodes_of
from tests.helpers import (
    CONTEXT,
    NO_DROPOUT,
    QUESTION,
    TINY,
    bidaf,
    set_flags,
    tiny_model,
    toy_examples,
    write_examples,
)

GPUS = len(tf.config.list_physical_devices("GPU"))
pytestmark = [pytest.mark.gpu, pytest.mark.slow, pytest.mark.skipif(not GPUS, reason="TensorFlow finds no GPU")]


@pytest.mark.parametrize("variant", ["plus", "character lstm"])
def test_cudnn_gives_the_cpus_logits(variant):
    model = tiny_model(variant)
    inputs = encode_inputs(toy_examples(5), model.vocabulary)
    traced = tf.function(model, autograph=False).get_concrete_function(inputs)
    assert "CudnnRNNV3" in {node.op for node in nodes_of(traced.graph.as_graph_def())}
    with true_float32():
        on_gpu = model(inputs)["end"]
    with tensorflow_cpu.forced():
        on_cpu = model(inputs)["end"]
    assert "GPU" in on_gpu.device and "CPU" in on_cpu.device
    np.testing.assert_allclose(on_gpu, on_cpu, atol=1e-4)


@pytest.mark.parametrize("batch_size", [1, 5])  # one row leaves every other GPU with none
def test_all_gpus_together_train_as_one_does(batch_size):
    def trained(strategy):
        with strategy.scope(), true_float32():
            model = tiny_model("plus", **NO_DROPOUT)
            model.compile(keras.optimizers.Adadelta(0.5, epsilon=1e-4, global_clipnorm=0.05))
            history = model.fit(Batches(toy_examples(11), model.vocabulary, batch_size), verbose=0).history
        return history["loss"], np.concatenate([weight.ravel() for weight in model.get_weights()])

    for alone, together in zip(
        *map(trained, (tf.distribute.get_strategy(), tf.distribute.MirroredStrategy())), strict=True
    ):
        np.testing.assert_allclose(together, alone, atol=1e-4)


@pytest.mark.parametrize("precision", ["float32", "mixed_float16"])
def test_the_train_command_learns_on_all_gpus(tmp_path, precision):
    write_examples(tmp_path / "train.jsonl", toy_examples(640))
    write_examples(tmp_path / "dev.jsonl", toy_examples(40, seed=1))
    settings = TINY | {"hidden_size": 16, "dropout": 0.05, "epochs": 10, "batch_size": 32, "learning_rate": 0.02}
    options = ["--validation", "dev.jsonl", "--output", "model", *set_flags(**settings, precision=precision)]
    result = bidaf("train", "train.jsonl", *options, cwd=tmp_path)
    assert json.loads(result.stdout)["history"][-1]["f1"] > 80
    assert f"{GPUS} x GPU" in result.stderr


def test_a_model_fitted_on_gpus_exports_and_answers_on_cuda(tmp_path):
    with tf.distribute.MirroredStrategy().scope():
        model = BiDAF.load("bundled")
        model.compile(keras.optimizers.AdamW(1e-4))
    batches = Batches(toy_examples(32), model.vocabulary, 8)
    history = model.fit(batches, callbacks=[SpanScores(toy_examples(20, seed=1))], verbose=0).history
    assert history["val_f1"][0] > 50
    model.save(tmp_path / "model.keras")
    assert all(comparison.passed for comparison in export_model(model, tmp_path / "out"))

    # The SavedModel must answer where there is no GPU.
    asking = ["ask", QUESTION, "--context", CONTEXT, "--model", tmp_path / "out/saved_model"]
    assert bidaf(*asking, env={"CUDA_VISIBLE_DEVICES": "-1"}).stdout == "1874\n"
    # ONNX Runtime must find memory beside TensorFlow, in this process and in the command's.
    assert Reader.load(tmp_path / "out/onnx", provider="cuda").answer(QUESTION, CONTEXT).answer == "1874"
    bidaf("parity", tmp_path / "out/onnx", "--model", tmp_path / "model.keras", "--provider", "cuda")
