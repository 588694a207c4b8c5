import keras
import numpy as np
import pytest
import tensorflow as tf

from bidaf_keras.layers import BiLSTM, tensorflow_cpu
from bidaf_keras.layers.bilstm import run_both_directions
from tests.helpers import randomize


@pytest.mark.filterwarnings("ignore:.*does not support masking")  # said of the stock layer
@pytest.mark.parametrize("fused", [False, True])
def test_values_and_gradients_equal_those_of_the_stock_masked_lstm(fused):
    inputs, mask = tf.random.stateless_normal((3, 5, 4), (0, 0)), tf.sequence_mask([5, 2, 1])
    ours, stock = BiLSTM(3), keras.layers.Bidirectional(keras.layers.LSTM(3, return_sequences=True))
    for layer in (ours, stock):
        layer.build(inputs.shape)
        randomize(layer)

    def results(layer, run):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            outputs = run()
            loss = tf.reduce_sum(tf.sin(outputs + 1))
        return [outputs, *map(tf.convert_to_tensor, tape.gradient(loss, [inputs, *layer.trainable_weights]))]

    actual = results(ours, lambda: run_both_directions(ours, inputs, mask, fused))
    for one, expected in zip(actual, results(stock, lambda: stock(inputs, mask=mask)), strict=True):
        np.testing.assert_allclose(one, expected, atol=1e-5)


def test_the_inner_lstms_get_no_mask_and_so_may_use_cudnn(monkeypatch):
    monkeypatch.setattr(tensorflow_cpu, "is_in_use", lambda: False)
    layer, masks = BiLSTM(3), []
    for lstm in (layer.forward_lstm, layer.backward_lstm):
        assert (lstm.activation, lstm.recurrent_activation) == (keras.activations.tanh, keras.activations.sigmoid)
        assert lstm.use_cudnn == "auto" and not (lstm.recurrent_dropout or lstm.unroll)

        def spy(sequences, initial_state, mask, training=False, run=lstm.inner_loop):
            masks.append(mask)
            return run(sequences, initial_state, mask, training)

        lstm.inner_loop = spy
    layer(keras.layers.Embedding(5, 4, mask_zero=True)(np.array([[1, 2, 0]])))
    assert masks == [None, None]


def test_dropout_keeps_the_mean_and_draws_anew_on_each_call():
    layer, ones = tensorflow_cpu.Dropout(0.2, seed=0), np.ones((301, 333), np.float32)
    run = tf.function(lambda: layer(ones, training=True))
    first, second = run().numpy(), run().numpy()
    assert first.mean() == pytest.approx(1, abs=0.005)
    assert (first == 0).mean() == pytest.approx(0.2, abs=0.005)
    assert ((first == 0) & (second == 0)).mean() == pytest.approx(0.04, abs=0.005)
    np.testing.assert_array_equal(layer(ones), ones)
