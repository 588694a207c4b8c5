"""The ONNX graph as one file that needs no other, for Keras's own `export`."""

import dataclasses
import json
from pathlib import Path

from bidaf_keras.backend import require_tensorflow
from bidaf_keras.errors import require_extra
from bidaf_keras.storage import layout
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.support.atomic import new_file


def write_onnx_file(data: ModelData, path: Path) -> None:
    """The tables go inside. The words, pieces, settings and calibration go in the metadata, as JSON under "bidaf"."""
    require_tensorflow("An ONNX export")
    require_extra("train", "An ONNX export", "onnx", "tf2onnx")
    import onnx

    from bidaf_keras.graphs.onnx_graph import onnx_graph

    with new_file(path) as draft:
        graph = onnx.load_from_string(onnx_graph(data))
        tables = {layout.WORD_TABLE: data.table, layout.PIECE_TABLE: data.encoder.table if data.encoder else None}
        files = {name: table.to_bytes() for name, table in tables.items() if table is not None}
        for tensor in filter(onnx.external_data_helper.uses_external_data, graph.graph.initializer):
            place = onnx.external_data_helper.ExternalDataInfo(tensor)
            tensor.raw_data = files[place.location][place.offset :][: place.length]
            tensor.ClearField("external_data")
            tensor.ClearField("data_location")
        description = {
            "format_version": layout.FORMAT_VERSION,
            "config": dataclasses.asdict(data.config),
            "calibration": data.calibration,
            "words": data.words,
            "encoder": data.encoder and data.encoder.description(),
        }
        graph.metadata_props.add(key="bidaf", value=json.dumps(description))
        draft.write_bytes(graph.SerializeToString())
