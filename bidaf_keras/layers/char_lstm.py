from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from bidaf_keras.layers.bilstm import BiLSTM
from bidaf_keras.layers.common import Shape, Tensor, add_byte_embeddings, register


@register
class CharLSTM(keras.layers.Layer):
    """A vector for each token: the two final states of a BiLSTM over its bytes (Lample et al., 2016).

    Input: (B, T, bytes) integers from 0 to 255, each token padded on the right with 0. Output: (B, T, 2 * units).

    >>> tuple(CharLSTM(units=50)(np.zeros((2, 7, 16), "int32")).shape)
    (2, 7, 100)

    Args:
        units: The size of each direction's state.
        embedding_size: The width of a byte's embedding.
        dropout: The rate on the byte embeddings.
    """

    def __init__(self, units: int = 50, embedding_size: int = 8, dropout: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.embedding_size = embedding_size
        self.dropout = dropout
        self.bilstm = BiLSTM(units, dropout, name="bilstm", dtype=self.dtype_policy)

    def build(self, input_shape: Shape) -> None:
        if len(input_shape) != 3:
            raise ValueError(f"CharLSTM expects the shape (batch, tokens, bytes). Received: {input_shape}")
        self.embeddings = add_byte_embeddings(self, self.embedding_size)
        self.bilstm.build((None, input_shape[-1], self.embedding_size))

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        return self.encode(inputs, lambda layer, sequence, mask: layer(sequence, mask=mask, training=training))

    def encode(self, inputs: Tensor, run_bilstm: Callable[[BiLSTM, Tensor, Tensor], Tensor]) -> Tensor:
        """`call`, with the caller's way to run the BiLSTM on a sequence and its mask."""
        batch, tokens, most_bytes = ops.shape(inputs)
        spellings = ops.reshape(ops.cast(inputs, "int32"), (-1, most_bytes))  # (B * T, bytes)
        lengths = ops.sum(ops.cast(spellings > 0, "int32"), axis=1, keepdims=True)
        last = ops.maximum(lengths - 1, 0)  # a padding token reads one byte, so that no sequence is empty
        positions = ops.arange(most_bytes, dtype="int32")

        embedded = ops.take(self.embeddings, spellings, axis=0)  # (B * T, bytes, embedding)
        states = run_bilstm(self.bilstm, embedded, positions <= last)  # (B * T, bytes, 2 * units)
        is_last = ops.cast(ops.equal(positions, last), states.dtype)
        forward = ops.sum(states[:, :, : self.units] * ops.expand_dims(is_last, -1), axis=1)
        backward = states[:, 0, self.units :]  # it ends at the first byte
        return ops.reshape(ops.concatenate([forward, backward], axis=-1), (batch, tokens, 2 * self.units))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        names = ("units", "embedding_size", "dropout")
        return super().get_config() | {name: getattr(self, name) for name in names}
