"""Between a row of pieces, the encoder's windows, and the tokens that labels and logits are about."""

from typing import Any

import keras
from keras import ops

from bidaf_keras.layers.common import Shape, Tensor, register


@register
class SplitWindows(keras.layers.Layer):
    """Rows of windows laid end to end, (B, L), to a row for each window: (B * windows, min(L, size))."""

    def __init__(self, size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.size = size

    def call(self, inputs: Tensor) -> Tensor:
        length = ops.shape(inputs)[1]
        size = min(length, self.size) if isinstance(length, int) else ops.minimum(length, self.size)
        missing = (length + size - 1) // size * size - length
        padded = ops.concatenate([inputs, ops.zeros_like(inputs)[:, :missing]], axis=1)
        return ops.reshape(padded, (-1, size))

    def compute_output_spec(self, inputs: Tensor) -> Tensor:
        return keras.KerasTensor((None, None), inputs.dtype)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"size": self.size}


@register
class FirstPieces(keras.layers.Layer):
    """Each token's vector (B, T, width), from the windows' `states` and its first piece's position (B, T)."""

    def call(self, states: Tensor, positions: Tensor) -> Tensor:
        return ops.take(ops.reshape(states, (-1, states.shape[-1])), _among_all_pieces(positions, states), axis=0)

    def compute_output_shape(self, states_shape: Shape, positions_shape: Shape) -> Shape:
        return (*positions_shape, states_shape[-1])


@register
class WindowScores(keras.layers.Layer):
    """For each token (B, T), the encoder's score of its window, times a learned weight."""

    def __init__(self, initial_weight: float, **kwargs: Any) -> None:
        super().__init__(**(kwargs | {"dtype": "float32", "autocast": False}))
        self.initial_weight = initial_weight

    def build(self, scores_shape: Shape) -> None:
        self.scale = self.add_weight(
            name="scale", shape=(1,), initializer=keras.initializers.Constant(self.initial_weight)
        )

    def call(self, scores: Tensor, states: Tensor, positions: Tensor) -> Tensor:
        windows = _among_all_pieces(positions, states) // ops.shape(states)[1]
        return ops.take(ops.expand_dims(scores * self.scale, 1), windows, axis=0)[:, :, 0]

    def compute_output_spec(self, scores: Tensor, states: Tensor, positions: Tensor) -> Tensor:
        return keras.KerasTensor(positions.shape, "float32")

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"initial_weight": self.initial_weight}


def _among_all_pieces(positions: Tensor, states: Tensor) -> Tensor:
    """Positions within a row, as positions among the pieces of the whole batch."""
    rows = ops.shape(positions)[0]
    pieces = ops.shape(states)[0] * ops.shape(states)[1]
    row_length = pieces // (max(rows, 1) if isinstance(rows, int) else ops.maximum(rows, 1))
    return positions + ops.expand_dims(ops.arange(rows, dtype="int32") * row_length, 1)
