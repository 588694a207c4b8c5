"""Every public layer, alone in somebody's own Keras model."""

import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaf_keras import layers
from tests import reference
from tests.helpers import randomize

WIDTH = 6
# A layer's arguments, its reference, and which sequences it takes: one, two of one length, or two of any.
CASES = {
    "AttentionFlow": ({}, reference.attention_flow, "xy"),
    "BiLSTM": ({"units": 4, "dropout": 0.3}, reference.bilstm, "x"),
    "CharCNN": ({"filters": 5, "width": 3, "dropout": 0.3}, reference.char_cnn, "x"),
    "CharLSTM": ({"units": 3, "dropout": 0.3}, reference.char_lstm, "x"),
    "Highway": ({}, reference.highway, "x"),
    "SelfAttention": ({"units": 5}, reference.self_attention, "x"),
    "SpanOutput": ({"units": 4, "dropout": 0.3, "no_answer": True}, reference.span_output, "xx"),
}


@pytest.fixture(scope="module", params=layers.__all__)
def model(request):
    """Padding reaches the layer only as Keras's own mask."""
    arguments, _, sides = CASES[request.param]
    layer = getattr(layers, request.param)(**arguments, name="tested")
    inputs = [keras.Input((None, WIDTH)) for _ in sides]
    outputs = layer(*(inputs if request.param.startswith("Char") else [keras.layers.Masking()(one) for one in inputs]))
    outputs = keras.ops.stack(outputs, 2) if request.param == "SpanOutput" else outputs
    model = keras.Model(inputs if len(inputs) > 1 else inputs[0], outputs)
    randomize(model)
    return model


def sample(model, lengths, padding=0):
    """Each row's sequences, and the padded batch of them."""
    generator, kind = np.random.default_rng(0), type(model.get_layer("tested")).__name__

    def sequence(length):
        shape = (length, WIDTH)
        return generator.integers(0, 256, shape) if kind.startswith("Char") else generator.normal(size=shape)

    rows = [[sequence(x if side == "x" else y) for side in CASES[kind][2]] for x, y in lengths]
    batch = [
        keras.utils.pad_sequences(column, max(map(len, column)) + padding, "float32", "post")
        for column in zip(*rows, strict=True)
    ]
    return rows, batch if len(batch) > 1 else batch[0]


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(1, 6), st.integers(1, 4)), min_size=1, max_size=3), st.integers(0, 2))
def test_each_row_follows_the_equations_whatever_its_padding_and_neighbours(model, lengths, padding):
    layer = model.get_layer("tested")
    weights = {one.path.removeprefix("tested/").replace("lstm_cell/", ""): one.numpy() for one in layer.weights}
    rows, batch = sample(model, lengths, padding)
    for row, output in zip(rows, model(batch).numpy(), strict=True):
        expected = CASES[type(layer).__name__][1](*row, weights)
        np.testing.assert_allclose(output[: len(expected)], expected, atol=1e-5)


def test_it_is_saved_and_loaded(model, tmp_path):
    _, batch = sample(model, [(5, 3), (2, 1)])
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    assert loaded.get_layer("tested").get_config() == model.get_layer("tested").get_config()
    np.testing.assert_allclose(loaded.predict(batch, verbose=0), model(batch), atol=1e-6)


def test_every_weight_gets_a_finite_gradient_beside_a_row_of_padding(model):
    import tensorflow as tf

    _, batch = sample(model, [(5, 3), (1, 1)])
    for sequences in keras.tree.flatten(batch):
        sequences[1] = 0
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.tanh(model(batch, training=True)))
    for gradient in map(tf.convert_to_tensor, tape.gradient(loss, model.trainable_weights)):
        assert np.isfinite(gradient).all() and np.any(gradient)


def test_a_bad_argument_is_named():
    with pytest.raises(ValueError, match="Received: pooling='sum'"):
        layers.CharCNN(pooling="sum")
    with pytest.raises(ValueError, match="same width"):
        layers.AttentionFlow()(np.zeros((1, 2, 3)), np.zeros((1, 2, 4)))
