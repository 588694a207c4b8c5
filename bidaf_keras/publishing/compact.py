"""A model folder that is small enough to ship in a package."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bidaf_keras.backend import require_tensorflow
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage import layout
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.storage.saving import check_replaceable, save_model


def save_compact(data: ModelData, folder: Path, overwrite: bool = False) -> None:
    """Write the weights in float16, for Keras, and an int8 graph of those same weights, for ONNX Runtime."""
    require_tensorflow("A compact model folder")
    from bidaf_keras.graphs.onnx_graph import onnx_graph

    check_replaceable(folder, overwrite)
    for name, value in data.weights.items():
        if not np.abs(value).max() <= np.finfo(np.float16).max:
            raise BiDAFError(f"The weight {name} does not fit float16.")
    halved = {name: value.astype(np.float16) for name, value in data.weights.items()}
    rounded = replace(data, weights={name: value.astype(np.float32) for name, value in halved.items()})
    graph = onnx_graph(rounded, int8=True)
    save_model(replace(data, weights=halved), folder, overwrite, {layout.ONNX_GRAPH: graph}, int8=True)
