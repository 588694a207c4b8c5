"""Pieces that several layers share."""

from typing import Any

import keras
from keras import ops

BYTE_VALUES = 256

Tensor = Any
Shape = tuple[int | None, ...]

register = keras.saving.register_keras_serializable(package="bidaf_keras")


def add_byte_embeddings(layer: keras.Layer, width: int) -> keras.Variable:
    initializer = keras.initializers.RandomNormal(stddev=0.3)
    return layer.add_weight(name="embeddings", shape=(BYTE_VALUES, width), initializer=initializer)


def mask_or_ones(mask: Tensor | None, sequence: Tensor) -> Tensor:
    """A boolean (B, T) mask for a (B, T, width) sequence."""
    return ops.cast(ops.ones_like(sequence[:, :, 0]) if mask is None else mask, "bool")


def mask_logits(logits: Tensor, mask: Tensor) -> Tensor:
    """Give masked logits no weight in a softmax. Finite, so that a row of padding gives no NaN."""
    dtype = keras.backend.standardize_dtype(logits.dtype)
    return ops.where(mask, logits, ops.cast(-3e4 if dtype == "float16" else -1e9, dtype))


def trilinear_similarity(left: Tensor, right: Tensor, weights: Tensor) -> Tensor:
    """S[i, j] = w . [left_i; right_j; left_i * right_j], without building a (B, I, J, width) tensor."""
    # The right term folds into the product: (left_i * w2 + w1) . right_j.
    pair_terms = ops.matmul(left * weights[2] + weights[1], ops.transpose(right, (0, 2, 1)))  # (B, I, J)
    return pair_terms + ops.matmul(left, ops.expand_dims(weights[0], 1))


def similarity_initializer(product_offset: float) -> Any:
    """Glorot values for the (3, width) weights of `trilinear_similarity`, with an offset on the product's."""

    def initialize(shape: tuple[int, int], dtype: str | None = None) -> Tensor:
        values = ops.reshape(keras.initializers.GlorotUniform()((3 * shape[1], 1), dtype), shape)
        return values + ops.convert_to_tensor([[0.0], [0.0], [product_offset]], dtype)

    return initialize


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"`{name}` must be one of {choices}. Received: {name}={value!r}")
