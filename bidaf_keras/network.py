"""A network's weights by their stored names, and a plain network made from them."""

import numpy as np

from bidaf_keras.architecture import build_network
from bidaf_keras.backend import dtype_policy, keras, outside_strategy
from bidaf_keras.errors import BiDAFError
from bidaf_keras.layers.common import Tensor
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.text.vocabulary import Vocabulary


def named_weights(network: keras.Model) -> dict[str, keras.Variable]:
    """Every weight but the frozen word table, under the name that it is stored by."""
    weights = {}
    for layer in network.layers:
        for weight in layer.weights:
            path_from_layer = weight.path[weight.path.rindex(f"{layer.name}/") :]
            if not path_from_layer.endswith(("words/values", "words/scales")):
                weights[path_from_layer.replace("lstm_cell/", "")] = weight
    return weights


def weight_values(network: keras.Model) -> dict[str, np.ndarray]:
    return {name: to_array(weight) for name, weight in named_weights(network).items()}


def to_array(tensor: Tensor) -> np.ndarray:
    """A copy on the host. On a CPU, torch and JAX would share memory that the next training step changes."""
    return keras.ops.convert_to_numpy(tensor).copy()


def assign_weights(network: keras.Model, values: dict[str, np.ndarray]) -> None:
    """`values` may hold more than the network has, as those of a larger model do."""
    for name, weight in named_weights(network).items():
        if name not in values or values[name].shape != tuple(weight.shape):
            raise BiDAFError(f"The stored weight {name} does not fit the model's settings.")
        weight.assign(values[name])


@outside_strategy
def plain_network(data: ModelData) -> keras.Model:
    """A float32 network of its own, with a third output: the attention layer's (B, T, J) `similarity`."""
    with dtype_policy("float32"):
        network = keras.Model(*build_network(data.config, Vocabulary(data.words, data.table)))
    assign_weights(network, data.weights)
    _, similarity = network.get_layer("attention_flow").output
    return keras.Model(network.input, {**network.output, "similarity": similarity})
