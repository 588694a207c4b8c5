"""Converts the model with tf2onnx, to a graph with native bidirectional LSTM nodes."""

import onnx
import tensorflow as tf
import tf2onnx

from bidaf_keras.architecture import input_signature
from bidaf_keras.backend import outside_strategy
from bidaf_keras.graphs.int8 import quantize
from bidaf_keras.graphs.onnx_ops import HANDLERS, placeholder_bilstm
from bidaf_keras.graphs.tracing import inference_function
from bidaf_keras.storage import layout
from bidaf_keras.storage.model_data import ModelData, WordTable
from bidaf_keras.support.progress import without_log
from bidaf_keras.text.vocabulary import vocabulary_of

_OPSET = 17
_TABLE_INPUTS = ("word_table_values", "word_table_scales")
_AXES = {
    "context_words": ("batch", "context"),
    "context_chars": ("batch", "context"),
    "question_words": ("batch", "question"),
    "question_chars": ("batch", "question"),
    "start": ("batch", "context"),
    "end": ("batch", "context"),
    "similarity": ("batch", "context", "question"),
}


@outside_strategy
def onnx_graph(data: ModelData, int8: bool = False) -> bytes:
    """The graph. It reads a frozen word table from the model folder's own file."""
    table = data.table
    graph = _convert(data)
    _multiply_without_reshaping(graph.graph)
    if int8:
        graph = quantize(graph)
    _name_axes(graph)
    if table is not None:
        _read_table_from_file(graph, table)
    return graph.SerializeToString()


def _convert(data: ModelData) -> onnx.ModelProto:
    forward = inference_function(data, placeholder_bilstm)
    table_specs = [
        tf.TensorSpec(array.shape, array.dtype, name)
        for name, array in zip(_TABLE_INPUTS, data.table or (), strict=False)
    ]
    signature = [input_signature(vocabulary_of(data)), table_specs]
    with without_log("tf2onnx.shape_inference", "CudnnRNNV3"):  # about outputs that nothing reads
        graph, _ = tf2onnx.convert.from_function(
            tf.function(forward, input_signature=signature, autograph=False),
            input_signature=signature,
            opset=_OPSET,
            # Passed to this one conversion, so other users of tf2onnx in the process are not affected.
            custom_op_handlers=HANDLERS,
        )
    return graph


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


def _name_axes(graph: onnx.ModelProto) -> None:
    del graph.graph.value_info[:]  # tf2onnx's own names for the same axes
    for tensor in (*graph.graph.input, *graph.graph.output):
        for axis, name in zip(tensor.type.tensor_type.shape.dim, _AXES.get(tensor.name, ()), strict=False):
            axis.dim_param = name


def _read_table_from_file(graph: onnx.ModelProto, table: WordTable) -> None:
    """Turn the table's two inputs into external data, so that Keras and ONNX Runtime share one file."""
    inputs = [tensor for tensor in graph.graph.input if tensor.name not in _TABLE_INPUTS]
    del graph.graph.input[:]
    graph.graph.input.extend(inputs)
    for name, array, offset in zip(_TABLE_INPUTS, table, (table.scales.nbytes, 0), strict=True):
        tensor = graph.graph.initializer.add(
            name=name,
            dims=array.shape,
            data_type=onnx.helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        for key, value in (("location", layout.WORD_TABLE), ("offset", offset), ("length", array.nbytes)):
            tensor.external_data.add(key=key, value=str(value))
