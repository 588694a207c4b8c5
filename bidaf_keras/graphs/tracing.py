"""The model's forward pass as exports trace it: the same layers, with faster forms put in for a few."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from bidaf_keras.backend import keras
from bidaf_keras.config import BYTES_PER_TOKEN
from bidaf_keras.layers import BiLSTM, CharCNN
from bidaf_keras.layers.common import Tensor
from bidaf_keras.layers.token_embedding import TokenEmbedding
from bidaf_keras.network import named_weights, plain_network
from bidaf_keras.storage.model_data import ModelData

Forward = Callable[[dict[str, Tensor], list[Tensor]], dict[str, Tensor]]


def inference_function(data: ModelData, run_bilstm: Callable[[BiLSTM, Tensor, Tensor], Tensor]) -> Forward:
    """A function from the four inputs and the frozen word table's [values, scales] to the three outputs.

    The table is an argument because each format stores it in its own way. All other weights become
    constants, which lets a runtime fold and pack them once.
    """
    network = plain_network(data)
    bilstms: list[Any] = [layer for layer in network.layers if isinstance(layer, BiLSTM)]
    if data.config.end_lstm:
        bilstms.append(network.get_layer("span_output").end_lstm)
    for layer in bilstms:
        layer.call = partial(_call_bilstm, run_bilstm, layer)
    embedding = network.get_layer("embedding")
    embedding.embed = partial(_embed_distinct_tokens, embedding)
    if data.config.use_chars and data.config.char_pooling == "max":
        embedding.char_cnn.call = partial(_convolve_as_product, embedding.char_cnn)

    values = [(weight, data.weights[name]) for name, weight in named_weights(network).items()]
    table_weights = embedding.words.weights if data.table is not None else []

    def forward(inputs: dict[str, Tensor], table: list[Tensor]) -> dict[str, Tensor]:
        constants = [(weight, tf.constant(value)) for weight, value in values]
        with keras.StatelessScope([*constants, *zip(table_weights, table, strict=True)]):
            return network(inputs, training=False)

    return forward


def _call_bilstm(run: Callable[..., Tensor], layer: BiLSTM, inputs: Tensor, mask: Tensor, **_: Any) -> Tensor:
    return run(layer, inputs, mask)


def _convolve_as_product(layer: CharCNN, chars: Tensor, **_: Any) -> Tensor:
    """One matrix product over all windows of the (1, N, 16) bytes. It needs no change of layout, and quantises."""
    windows = np.arange(BYTES_PER_TOKEN - layer.width + 1)[:, None] + np.arange(layer.width)
    embedded = tf.gather(layer.embeddings.value, tf.gather(chars, windows, axis=2))  # (1, N, positions, width, size)
    kernel = tf.reshape(layer.kernel.value, (-1, layer.filters))
    features = tf.matmul(tf.reshape(embedded, (-1, kernel.shape[0])), kernel)
    pooled = tf.reduce_max(tf.reshape(features, (-1, len(windows), layer.filters)), axis=1)
    return tf.nn.relu(pooled + layer.bias.value)[None]


def _embed_distinct_tokens(
    layer: TokenEmbedding, words: Tensor, chars: Tensor, matches: Tensor | None, training: bool
) -> Tensor:
    """Embed each distinct token once. A third of a paragraph's tokens are repeats, and more of a batch's."""
    words_flat, chars_flat = tf.reshape(words, (-1, 1)), tf.reshape(chars, (-1, BYTES_PER_TOKEN))
    columns = [words_flat, chars_flat]
    if matches is not None:
        columns.append(tf.cast(tf.reshape(matches, (-1, 2)), tf.int32))
    distinct, positions = tf.raw_ops.UniqueV2(x=tf.cast(tf.concat(columns, 1), tf.int64), axis=[0], out_idx=tf.int64)
    distinct = tf.cast(distinct, tf.int32)[None]  # (1, N, columns)
    distinct.set_shape((1, None, sum(column.shape[1] for column in columns)))
    vectors = TokenEmbedding.embed(
        layer,
        distinct[:, :, 0],
        distinct[:, :, 1 : 1 + BYTES_PER_TOKEN],
        tf.cast(distinct[:, :, 1 + BYTES_PER_TOKEN :], tf.float32),
        training,
    )
    return tf.gather(vectors[0], tf.reshape(positions, tf.shape(words)))
