"""The model's forward pass as exports trace it: the same layers, with faster forms put in for some."""

from collections.abc import Callable
from functools import partial
from typing import Any

import tensorflow as tf

from bidaf_keras.backend import keras
from bidaf_keras.graphs import fast_attention
from bidaf_keras.graphs.fast_embedding import FastEmbedding
from bidaf_keras.layers import BiLSTM
from bidaf_keras.layers.common import Tensor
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
    embedding.call = FastEmbedding(embedding, data.words).call
    fast_attention.put_in(network, data)

    values = [(weight, data.weights[name]) for name, weight in named_weights(network).items()]
    table_weights = embedding.words.weights if data.config.use_words and data.table is not None else []

    def forward(inputs: dict[str, Tensor], table: list[Tensor]) -> dict[str, Tensor]:
        constants = [(weight, tf.constant(value)) for weight, value in values]
        with keras.StatelessScope([*constants, *zip(table_weights, table, strict=True)]):
            return network(inputs, training=False)

    return forward


def _call_bilstm(run: Callable[..., Tensor], layer: BiLSTM, inputs: Tensor, mask: Tensor, **_: Any) -> Tensor:
    return run(layer, inputs, mask)
