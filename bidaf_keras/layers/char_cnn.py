from typing import Any

import keras
from keras import ops

from bidaf_keras.layers import tensorflow_cpu
from bidaf_keras.layers.common import Shape, Tensor, add_byte_embeddings, check_choice, register


@register
class CharCNN(keras.layers.Layer):
    """A vector for each token from its bytes: embed, convolve, ReLU, pool (Kim, 2014).

    Input: (B, T, bytes) integers from 0 to 255. Output: (B, T, filters). Byte 0 is learned like any other,
    so pad every token to the same number of bytes, at least `width`.

    >>> tuple(CharCNN(filters=100)(np.zeros((2, 7, 16), "int32")).shape)
    (2, 7, 100)

    Args:
        filters: The output's width.
        width: How many bytes each filter spans.
        embedding_size: The width of a byte's embedding.
        pooling: "max" or "mean", over a token's positions.
        dropout: The rate on the byte embeddings.
    """

    def __init__(
        self,
        filters: int = 100,
        width: int = 5,
        embedding_size: int = 8,
        pooling: str = "max",
        dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        check_choice("pooling", pooling, ("max", "mean"))
        self.filters = filters
        self.width = width
        self.embedding_size = embedding_size
        self.pooling = pooling
        self.dropout = dropout
        self.drop = tensorflow_cpu.Dropout(dropout, dtype=self.dtype_policy)

    def build(self, input_shape: Shape) -> None:
        if len(input_shape) != 3 or (input_shape[-1] or 0) < self.width:
            raise ValueError(
                f"CharCNN expects the shape (batch, tokens, bytes), with a fixed number of at least "
                f"width={self.width} bytes. Received: {input_shape}"
            )
        self.embeddings = add_byte_embeddings(self, self.embedding_size)
        self.kernel = self.add_weight(name="kernel", shape=(self.width, self.embedding_size, self.filters))
        self.bias = self.add_weight(name="bias", shape=(self.filters,), initializer="zeros")

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        batch, tokens, length = ops.shape(inputs)
        embedded = ops.take(self.embeddings, ops.reshape(ops.cast(inputs, "int32"), (-1, length)), axis=0)
        embedded = self.drop(embedded, training=training)  # (B * T, bytes, embedding)
        features = ops.conv(embedded, self.kernel, data_format="channels_last")  # (B * T, positions, filters)
        if self.pooling == "max":
            # The bias and ReLU keep the order of values, so they can wait until after pooling.
            positions = length - self.width + 1
            highest = ops.max_pool(features, positions, strides=positions, data_format="channels_last")
            pooled = ops.relu(highest + self.bias)
        else:
            pooled = ops.mean(ops.relu(features + self.bias), axis=1)
        return ops.reshape(pooled, (batch, tokens, self.filters))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], self.filters)

    def get_config(self) -> dict[str, Any]:
        names = ("filters", "width", "embedding_size", "pooling", "dropout")
        return super().get_config() | {name: getattr(self, name) for name in names}
