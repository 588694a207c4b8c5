"""A network's weights by their stored names, and a plain network made from them."""

import numpy as np

from bidaf_keras.architecture import build_network
from bidaf_keras.backend import dtype_policy, keras, outside_strategy
from bidaf_keras.config import BiDAFConfig, trains_piece_table
from bidaf_keras.errors import BiDAFError
from bidaf_keras.layers.common import Tensor
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.text.vocabulary import Vocabulary, vocabulary_of

_FROZEN_TABLES = ("words/values", "words/scales", "pieces/values", "pieces/scales")


def named_weights(network: keras.Model) -> dict[str, keras.Variable]:
    """Every weight but the frozen tables, under the name that it is stored by."""
    return {name: weight for layer in network.layers for name, weight in _layer_weights(layer).items()}


def _layer_weights(layer: keras.Layer) -> dict[str, keras.Variable]:
    weights = {}
    for weight in layer.weights:
        path_from_layer = weight.path[weight.path.rindex(f"{layer.name}/") :]
        if not path_from_layer.endswith(_FROZEN_TABLES):
            weights[path_from_layer.replace("lstm_cell/", "")] = weight
    return weights


def weight_values(network: keras.Model) -> dict[str, np.ndarray]:
    return {name: to_array(weight) for name, weight in named_weights(network).items()}


def to_array(tensor: Tensor) -> np.ndarray:
    """A copy on the host. On a CPU, torch and JAX would share memory that the next training step changes."""
    return keras.ops.convert_to_numpy(tensor).copy()


def assign_weights(network: keras.Model, values: dict[str, np.ndarray]) -> None:
    """`values` may hold more than the network has, as those of a larger model do."""
    _assign(named_weights(network), values)


def _assign(weights: dict[str, keras.Variable], values: dict[str, np.ndarray]) -> None:
    for name, weight in weights.items():
        if name not in values or values[name].shape != tuple(weight.shape):
            raise BiDAFError(f"The stored weight {name} does not fit the model's settings.")
        weight.assign(values[name])


def assign_pretrained(network: keras.Model, config: BiDAFConfig, vocabulary: Vocabulary) -> None:
    """Give a new network what its vocabulary brings: frozen word vectors, and an encoder's weights."""
    if config.use_words and vocabulary.table is not None:
        network.get_layer("embedding").words.set_weights(list(vocabulary.table))
    encoder = vocabulary.encoder
    if encoder is None or not encoder.weights:  # Keras fills in those of a .keras file later
        return
    encoder = encoder.with_trained_table() if trains_piece_table(config) else encoder.with_frozen_table()
    layer = network.get_layer("encoder")
    if encoder.table is not None:
        if encoder.table.values.shape != tuple(layer.pieces.values.shape):
            raise BiDAFError("The encoder's table of pieces does not fit its settings.")
        layer.pieces.set_weights(list(encoder.table))
    _assign(_layer_weights(layer), encoder.weights)


@outside_strategy
def plain_network(data: ModelData) -> keras.Model:
    """A float32 network of its own, with a third output: the attention layer's (B, T, J) `similarity`."""
    vocabulary = vocabulary_of(data)
    with dtype_policy("float32"):
        network = keras.Model(*build_network(data.config, vocabulary))
    assign_pretrained(network, data.config, vocabulary)
    assign_weights(network, data.weights)
    _, similarity = network.get_layer("attention_flow").output
    return keras.Model(network.input, {**network.output, "similarity": similarity})
