from typing import Any

import keras
from keras import ops

from bidaf_keras.backend import is_jax, is_torch
from bidaf_keras.layers import tensorflow_cpu, torch_cpu
from bidaf_keras.layers.common import Shape, Tensor, mask_or_ones, register


@register
class BiLSTM(keras.layers.Layer):
    """A bidirectional LSTM that ignores right padding and still runs on cuDNN.

    Input: (B, T, width) and an optional (B, T) mask. Output: (B, T, 2 * units), zero at padding.

    Keras's LSTM leaves cuDNN on some backends when it gets a mask. This layer gives it none: the backward
    LSTM reads each row reversed within its own length, so padding comes last in both directions.

    >>> tuple(BiLSTM(100)(np.zeros((2, 7, 50))).shape)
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
        self.supports_jit = is_jax()  # on TensorFlow, XLA compiles neither cuDNN nor the fused op
        self.drop = tensorflow_cpu.Dropout(dropout, dtype=self.dtype_policy)
        # Not every torch gives bfloat16 to cuDNN, and its own loop is many times slower.
        policy = "float32" if is_torch() and self.compute_dtype == "bfloat16" else self.dtype_policy
        self.forward_lstm, self.backward_lstm = (
            keras.layers.LSTM(units, return_sequences=True, name=name, dtype=policy) for name in ("forward", "backward")
        )

    def build(self, input_shape: Shape) -> None:
        self.forward_lstm.build(input_shape)
        self.backward_lstm.build(input_shape)

    def call(self, inputs: Tensor, mask: Tensor | None = None, training: bool = False) -> Tensor:
        # Keras masks ride on tensors, and a new tensor keeps this one from reaching the LSTMs.
        dropped = ops.copy(self.drop(inputs, training=training))
        return run_both_directions(self, dropped, mask_or_ones(mask, inputs), fused=tensorflow_cpu.is_in_use())

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "dropout": self.dropout}


def run_both_directions(layer: BiLSTM, inputs: Tensor, mask: Tensor, fused: bool) -> Tensor:
    def run(lstm: keras.layers.LSTM, sequence: Tensor) -> Tensor:
        if fused:
            return tensorflow_cpu.fused_lstm(lstm, sequence)
        if torch_cpu.holds(sequence):
            return torch_cpu.fused_lstm(lstm, sequence)
        return ops.cast(lstm(sequence), sequence.dtype)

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
