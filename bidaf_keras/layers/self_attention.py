from typing import Any

import keras
from keras import ops

from bidaf_keras.layers.common import (
    Shape,
    Tensor,
    mask_logits,
    mask_or_ones,
    register,
    similarity_initializer,
    trilinear_similarity,
)


@register
class SelfAttention(keras.layers.Layer):
    """Each token attends to the others: relu(dense([R; A; R * A])) (Clark and Gardner, 2018).

    Input: R (B, T, width) and an optional mask, which passes through. Output: (B, T, units).
    No token attends to itself, so A is zero in a one-token row. Memory grows with T squared.

    >>> tuple(SelfAttention(200)(np.zeros((2, 7, 200))).shape)
    (2, 7, 200)

    Args:
        units: The output's width.
    """

    def __init__(self, units: int = 200, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.supports_masking = True
        self.dense = keras.layers.Dense(units, "relu", name="output", dtype=self.dtype_policy)

    def build(self, input_shape: Shape) -> None:
        width = input_shape[-1]
        self.similarity_weights = self.add_weight(
            name="similarity", shape=(3, width), initializer=similarity_initializer(0.0)
        )
        self.dense.build((*input_shape[:-1], width and 3 * width))

    def call(self, inputs: Tensor, mask: Tensor | None = None) -> Tensor:
        mask = mask_or_ones(mask, inputs)
        steps = ops.arange(ops.shape(inputs)[1], dtype="int32")
        off_diagonal = ops.not_equal(ops.expand_dims(steps, 0), ops.expand_dims(steps, 1))
        visible = ops.logical_and(ops.expand_dims(mask, 1), off_diagonal)  # (B, T, T)
        scores = mask_logits(trilinear_similarity(inputs, inputs, self.similarity_weights), visible)
        has_others = ops.reshape(ops.sum(ops.cast(mask, "int32"), axis=1) > 1, (-1, 1, 1))
        attended = ops.matmul(ops.softmax(scores), inputs) * ops.cast(has_others, inputs.dtype)
        return self.dense(ops.concatenate([inputs, attended, inputs * attended], axis=-1))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}
