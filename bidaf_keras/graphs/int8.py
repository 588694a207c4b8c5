"""Dynamic int8 quantisation of the ONNX graph."""

import tempfile
from pathlib import Path

import onnx

from bidaf_keras.support.progress import without_log


def quantize(graph: onnx.ModelProto) -> onnx.ModelProto:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    _unshare_lstm_weights(graph)
    # For a product with a single column, quantising the input takes longer than the product.
    columns = {tensor.name for tensor in graph.graph.initializer if tensor.dims[-1:] == [1]}
    unquantized = [node.name for node in graph.graph.node if columns.intersection(node.input)]
    # Its advice to pre-process the graph brings nothing here.
    with tempfile.TemporaryDirectory() as folder, without_log("root", "pre-processing"):
        path = Path(folder) / "int8.onnx"
        quantize_dynamic(
            graph,
            path,
            op_types_to_quantize=["LSTM", "MatMul", "Attention"],
            nodes_to_exclude=unquantized,
            per_channel=True,
            reduce_range=True,  # without it, products overflow on processors that lack VNNI
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},  # it cannot infer those of fused nodes
        )
        return onnx.load(path)


def _unshare_lstm_weights(graph: onnx.ModelProto) -> None:
    """The quantiser transposes an LSTM's weights in place, once for each node that uses them."""
    weights = {tensor.name: tensor for tensor in graph.graph.initializer}
    seen: set[str] = set()
    for node in graph.graph.node:
        for slot in (1, 2) if node.op_type == "LSTM" else ():
            if node.input[slot] in seen:
                own = graph.graph.initializer.add()
                own.CopyFrom(weights[node.input[slot]])
                own.name = node.input[slot] = f"{node.name}/weight_{slot}"
            seen.add(node.input[slot])
