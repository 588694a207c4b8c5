"""Converts the model with tf2onnx, to a graph with native bidirectional LSTM nodes."""

import onnx
import tensorflow as tf
import tf2onnx

from bidaf_keras.architecture import Tensors, input_signature
from bidaf_keras.backend import outside_strategy
from bidaf_keras.graphs.int8 import quantize
from bidaf_keras.graphs.onnx_encoder import FUSED_DOMAIN, SCORES, STATES, EncoderNodes
from bidaf_keras.graphs.onnx_ops import HANDLERS, placeholder_bilstm
from bidaf_keras.graphs.traced_network import TracedNetwork
from bidaf_keras.layers import BiLSTM
from bidaf_keras.layers.common import Tensor
from bidaf_keras.storage import layout
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.storage.word_table import WordTable
from bidaf_keras.support.progress import without_log
from bidaf_keras.text.features import input_axes
from bidaf_keras.text.vocabulary import vocabulary_of

_OPSET = 17
_OUTPUT_AXES = {
    "start": ("batch", "context"),
    "end": ("batch", "context"),
    "similarity": ("batch", "context", "question"),
}


class _OnnxNetwork(TracedNetwork):
    def bilstm(self, layer: BiLSTM, sequence: Tensor, mask: Tensor) -> Tensor:
        return placeholder_bilstm(layer, sequence, mask)

    def encode(self, inputs: Tensors) -> tuple[Tensor, Tensor]:
        """Inputs stand in for the encoder's results, until its own nodes are put in front."""
        return inputs[STATES], inputs[SCORES]


@outside_strategy
def onnx_graph(data: ModelData, int8: bool = False) -> bytes:
    """The graph. It reads frozen tables from the model folder's own files."""
    axes = input_axes(vocabulary_of(data))
    graph = _convert(data)
    _multiply_without_reshaping(graph.graph)
    if data.encoder is not None:
        _put_in_front(graph, EncoderNodes(data.encoder, data.weights))
    if int8:
        graph = quantize(graph)
    _declare_axes(graph.graph, axes)
    if data.config.use_words and data.table is not None:
        _read_table_from_file(graph.graph, "word_table", data.table, layout.WORD_TABLE)
    if data.encoder is not None and data.encoder.table is not None:
        _read_table_from_file(graph.graph, "piece_table", data.encoder.table, layout.PIECE_TABLE)
    return graph.SerializeToString()


def _convert(data: ModelData) -> onnx.ModelProto:
    network = _OnnxNetwork(data)
    inputs = input_signature(vocabulary_of(data))
    if data.encoder is not None:
        inputs[STATES] = tf.TensorSpec((None, None, data.encoder.settings.width), name=STATES)
        inputs[SCORES] = tf.TensorSpec((None,), name=SCORES)
    tables = {name: tf.TensorSpec(array.shape, array.dtype, name) for name, array in network.tables().items()}
    with without_log("tf2onnx.shape_inference", "CudnnRNNV3"):  # about outputs that nothing reads
        graph, _ = tf2onnx.convert.from_function(
            tf.function(network.trace, input_signature=[inputs, tables], autograph=False),
            input_signature=[inputs, tables],
            opset=_OPSET,
            # Passed to this one conversion, so other users of tf2onnx in the process are not affected.
            custom_op_handlers=HANDLERS,
        )
    return graph


def _put_in_front(graph: onnx.ModelProto, encoder: EncoderNodes) -> None:
    for index in reversed([index for index, one in enumerate(graph.graph.input) if one.name in (STATES, SCORES)]):
        graph.graph.value_info.append(graph.graph.input.pop(index))  # the quantiser cannot infer their types
    for index, node in enumerate(encoder.nodes):
        graph.graph.node.insert(index, node)
    graph.graph.initializer.extend(encoder.constants)
    graph.opset_import.add(domain=FUSED_DOMAIN, version=1)


def _multiply_without_reshaping(graph: onnx.GraphProto) -> None:
    """TensorFlow flattens a sequence for a dense layer, in seven nodes that ONNX's MatMul has no need of."""
    producers = {name: node for node in graph.node for name in node.output}
    for node in graph.node:
        product = producers.get(node.input[0]) if node.op_type == "Reshape" else None
        if product and "Tensordot" in product.name:
            flattening = producers[product.input[0]]
            if (product.op_type, flattening.op_type) == ("MatMul", "Reshape"):
                node.op_type, node.input[:] = "MatMul", [flattening.input[0], product.input[1]]

    needed = {output.name for output in graph.output}
    for index, node in reversed(list(enumerate(graph.node))):
        if needed.isdisjoint(node.output):
            del graph.node[index]
        else:
            needed.update(node.input)
    for index in reversed([index for index, one in enumerate(graph.initializer) if one.name not in needed]):
        del graph.initializer[index]


def _declare_axes(graph: onnx.GraphProto, inputs: dict[str, tuple[str | int, ...]]) -> None:
    """Leave the model's own inputs and outputs, with named axes. The tables' inputs go."""
    del graph.value_info[:]  # tf2onnx's own names for the same axes
    describe = onnx.helper.make_tensor_value_info
    del graph.input[:]
    graph.input.extend(describe(name, onnx.TensorProto.INT32, axes) for name, axes in inputs.items())
    for output in graph.output:
        output.CopyFrom(describe(output.name, onnx.TensorProto.FLOAT, _OUTPUT_AXES[output.name]))


def _read_table_from_file(graph: onnx.GraphProto, name: str, table: WordTable, file: str) -> None:
    """Make the table external data, so that Keras and ONNX Runtime share one file."""
    for part, array, offset in (("values", table.values, table.scales.nbytes), ("scales", table.scales, 0)):
        tensor = graph.initializer.add(
            name=f"{name}_{part}",
            dims=array.shape,
            data_type=onnx.helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        for key, value in (("location", file), ("offset", offset), ("length", array.nbytes)):
            tensor.external_data.add(key=key, value=str(value))
