"""A model as an ONNX graph or a served graph."""

from importlib.util import find_spec

from bidaf_keras.backend import is_tensorflow
from bidaf_keras.storage.model_data import ModelData


def onnx_graph_if_possible(data: ModelData) -> bytes | None:
    """With the graph, a model folder answers on a plain install. Without, it answers through Keras."""
    if not is_tensorflow() or find_spec("tf2onnx") is None:
        return None
    from bidaf_keras.graphs.onnx_graph import onnx_graph

    return onnx_graph(data)
