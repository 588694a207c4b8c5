from typing import Any

import keras
from keras import ops

from bidaf_keras.backend import is_tensorflow
from bidaf_keras.config import FIRST_WORD_ID
from bidaf_keras.layers import tensorflow_cpu
from bidaf_keras.layers.common import Shape, Tensor, register


@register
class WordEmbedding(keras.layers.Layer):
    """Word ids (B, T) to vectors (B, T, width).

    Args:
        rows: The number of ids.
        width: The width of a vector.
        frozen: If True, the table is int8 `values` with one of `scales` a row, to be assigned by the
            caller. If False, it is trained.
        zero_ids: How many of the first ids give zeros in a trained table: padding and unknown words.
    """

    def __init__(
        self, rows: int, width: int, frozen: bool = False, zero_ids: int = FIRST_WORD_ID, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.rows = rows
        self.width = width
        self.frozen = frozen
        self.zero_ids = zero_ids

    def build(self, input_shape: Shape) -> None:
        shape = (self.rows, self.width)
        if self.frozen:
            fixed = {"initializer": "zeros", "trainable": False, "autocast": False}
            self.values = self.add_weight(name="values", shape=shape, dtype="int8", **fixed)
            self.scales = self.add_weight(name="scales", shape=(self.rows,), **fixed)
        else:
            initializer = keras.initializers.RandomNormal(stddev=0.3)
            self.table = self.add_weight(name="table", shape=shape, initializer=initializer, autocast=False)

    def call(self, inputs: Tensor) -> Tensor:
        if self.frozen:
            values = self.values
            if is_tensorflow() and not tensorflow_cpu.is_in_use():
                # No GPU kernel gathers int8, so the table would go to the host in each step. float16 holds it exactly.
                values = ops.cast(values, "float16")
            vectors = ops.cast(ops.take(values, inputs, axis=0), "float32")
            scales = ops.take(self.scales, inputs, axis=0)
        else:
            vectors = ops.take(self.table, inputs, axis=0)
            scales = ops.cast(inputs >= self.zero_ids, "float32")
        return ops.cast(vectors * ops.expand_dims(scales, -1), self.compute_dtype)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape, self.width)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {name: getattr(self, name) for name in ("rows", "width", "frozen", "zero_ids")}
