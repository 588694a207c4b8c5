"""Faster forms of the LSTM and of dropout, for TensorFlow on a CPU. torch_cpu.py has those for torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import keras
from keras import ops

from bidaf_keras.backend import is_tensorflow
from bidaf_keras.layers import torch_cpu
from bidaf_keras.layers.common import BYTE_VALUES, Tensor, register

_is_forced = ContextVar("is_forced", default=False)


def is_in_use() -> bool:
    if not is_tensorflow():
        return False
    import tensorflow as tf

    return _is_forced.get() or not tf.config.list_logical_devices("GPU")


@contextmanager
def forced() -> Iterator[None]:
    """Inside, TensorFlow computes on the CPU and the layers trace their CPU forms, even where there is a GPU."""
    if not is_tensorflow():
        yield
        return
    import tensorflow as tf

    previous = _is_forced.set(True)
    try:
        with tf.device("/CPU:0"):
            yield
    finally:
        _is_forced.reset(previous)


def fused_lstm(lstm: keras.layers.LSTM, inputs: Tensor) -> Tensor:
    """The same LSTM as one TensorFlow op. On a CPU, Keras would run a slower loop of many small ones."""
    import tensorflow as tf

    kernel, recurrent_kernel, bias = (tf.cast(weight.value, tf.float32) for weight in lstm.cell.weights)
    batch, steps = tf.shape(inputs)[0], tf.shape(inputs)[1]
    state, no_peephole = tf.zeros((batch, lstm.units)), tf.zeros(lstm.units)
    # Not BlockLSTMV2, which has Keras's gate order but is given this op's gradient, for another order.
    outputs = tf.raw_ops.BlockLSTM(
        seq_len_max=tf.cast(steps, tf.int64),
        x=tf.transpose(tf.cast(inputs, tf.float32), (1, 0, 2)),
        cs_prev=state,
        h_prev=state,
        w=_swap_middle_gates(tf.concat([kernel, recurrent_kernel], 0)),
        wci=no_peephole,
        wcf=no_peephole,
        wco=no_peephole,
        b=_swap_middle_gates(bias),
        forget_bias=0.0,
        cell_clip=-1.0,
    )
    return tf.cast(tf.transpose(outputs.h, (1, 0, 2)), inputs.dtype)


def _swap_middle_gates(weights: Tensor) -> Tensor:
    input_gate, forget_gate, candidate, output_gate = ops.split(weights, 4, axis=-1)
    return ops.concatenate([input_gate, candidate, forget_gate, output_gate], axis=-1)


@register
class Dropout(keras.layers.Dropout):
    """Draws one random byte for each value, so the rate is rounded to 1/256.

    Keras draws four, which takes a tenth of a training step.
    """

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        dropped = round(self.rate * BYTE_VALUES)
        if not (training and 0 < dropped < BYTE_VALUES and (is_in_use() or torch_cpu.holds(inputs))):
            return super().call(inputs, training=training)
        random_bytes = _random_bytes if is_tensorflow() else torch_cpu.random_bytes
        is_kept = random_bytes(inputs, self.seed_generator.next()) >= dropped
        return inputs * (ops.cast(is_kept, inputs.dtype) * (BYTE_VALUES / (BYTE_VALUES - dropped)))


def _random_bytes(like: Tensor, seed: Tensor) -> Tensor:
    import tensorflow as tf

    size = tf.size(like)
    words = tf.random.stateless_uniform([size // 4 + 1], tf.cast(seed, tf.int32), None, None, tf.uint32)
    return tf.reshape(tf.reshape(tf.bitcast(words, tf.uint8), [-1])[:size], tf.shape(like))
