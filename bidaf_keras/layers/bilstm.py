from typing import Any

import keras
from keras import ops

from bidaf_keras.layers.common import Shape, Tensor, mask_or_ones, register


@register
class BiLSTM(keras.layers.Layer):
    """A bidirectional LSTM that ignores right padding and still runs on cuDNN.

    Input: (B, T, width) and an optional (B, T) mask. Output: (B, T, 2 * units), zero at padding.

    Keras's LSTM leaves cuDNN on some backends when it gets a mask. This layer gives it none: the backward
    LSTM reads each row reversed within its own length, so padding comes last in both directions.

    >>> BiLSTM(100)(np.zeros((2, 7, 50))).shape
    (2, 7, 200)

    Args:
        units: The size of each direction's state.
        dropout: The rate on the input.
    """

    def __init__(self, units: int = 100, dropout: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.dropout = dropout
        self.supports_masking = True
        self.supports_jit = False  # XLA compiles neither cuDNN nor the fused op
        self.drop = keras.layers.Dropout(dropout, dtype=self.dtype_policy)
        self.forward_lstm, self.backward_lstm = (
            keras.layers.LSTM(units, return_sequences=True, name=name, dtype=self.dtype_policy)
            for name in ("forward", "backward")
        )

    def build(self, input_shape: Shape) -> None:
        self.forward_lstm.build(input_shape)
        self.backward_lstm.build(input_shape)

    def call(self, inputs: Tensor, mask: Tensor | None = None, training: bool = False) -> Tensor:
        # Keras masks ride on tensors, and a new tensor keeps this one from reaching the LSTMs.
        dropped = ops.copy(self.drop(inputs, training=training))
        return run_both_directions(self, dropped, mask_or_ones(mask, inputs), fused=_is_tensorflow_on_cpu())

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "dropout": self.dropout}


def run_both_directions(layer: BiLSTM, inputs: Tensor, mask: Tensor, fused: bool) -> Tensor:
    def run(lstm: keras.layers.LSTM, sequence: Tensor) -> Tensor:
        return _run_fused(lstm, sequence) if fused else lstm(sequence)

    lengths = ops.sum(ops.cast(mask, "int32"), axis=1, keepdims=True)  # (B, 1)
    steps = ops.arange(ops.shape(inputs)[1], dtype="int32")
    reversal = ops.where(mask, lengths - 1 - steps, steps)  # (B, T)
    forward = run(layer.forward_lstm, inputs)
    backward = _reorder(run(layer.backward_lstm, _reorder(inputs, reversal)), reversal)
    outputs = ops.concatenate([forward, backward], axis=-1)
    return outputs * ops.cast(ops.expand_dims(mask, -1), outputs.dtype)


def _reorder(sequence: Tensor, order: Tensor) -> Tensor:
    """Row b of the result is sequence[b, order[b]]. Copies whole vectors, unlike `take_along_axis`."""
    batch, steps, width = ops.shape(sequence)
    row_starts = ops.expand_dims(ops.arange(batch, dtype="int32") * steps, 1)
    return ops.take(ops.reshape(sequence, (-1, width)), order + row_starts, axis=0)


def _is_tensorflow_on_cpu() -> bool:
    if keras.backend.backend() != "tensorflow":
        return False
    import tensorflow as tf

    return not tf.config.list_logical_devices("GPU")


def _run_fused(lstm: keras.layers.LSTM, inputs: Tensor) -> Tensor:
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
