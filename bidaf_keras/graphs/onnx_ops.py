"""The two ops that tf2onnx must be taught."""

from typing import Any

import numpy as np
import tensorflow as tf
from onnx import TensorProto

from bidaf_keras.layers import BiLSTM
from bidaf_keras.layers.common import Tensor


def placeholder_bilstm(layer: BiLSTM, inputs: Tensor, mask: Tensor) -> Tensor:
    """One op that never runs, and only carries the weights. tf2onnx would turn Keras's LSTMs into Loops."""
    directions = (layer.forward_lstm.cell.weights, layer.backward_lstm.cell.weights)
    # (2, 4 * units, width + units + 1): each gate's kernel, recurrent kernel and bias side by side.
    packed = np.stack([np.vstack([tf.get_static_value(w.value) for w in weights]).T for weights in directions])
    input_gate, forget_gate, candidate, output_gate = np.split(packed, 4, axis=1)
    unused_state = tf.zeros((2, 1, layer.units))
    outputs = tf.raw_ops.CudnnRNNV3(
        input=tf.transpose(inputs, (1, 0, 2)),
        input_h=unused_state,
        input_c=unused_state,
        params=np.concatenate([input_gate, output_gate, forget_gate, candidate], axis=1).ravel(),
        sequence_lengths=tf.reduce_sum(tf.cast(mask, tf.int32), 1),
        direction="bidirectional",
        is_training=False,
    )
    return tf.transpose(outputs.output, (1, 0, 2))


def _lstm(graph: Any, node: Any, name: str, _: Any) -> None:
    inputs, lengths, output = node.input[0], node.input[4], node.output[0]
    units = graph.get_shape(output)[-1] // 2
    packed = node.inputs[3].get_tensor_value(as_list=False).reshape(2, 4 * units, -1)
    arrays = {
        "kernel": packed[:, :, : -units - 1],
        "recurrent_kernel": packed[:, :, -units - 1 : -1],
        "bias": np.pad(packed[:, :, -1], [(0, 0), (0, 4 * units)]),  # ONNX has a second bias, for the state
        "shape": np.array([0, 0, 2 * units], np.int64),
    }
    *weights, shape = (graph.make_const(f"{name}/{key}", value).output[0] for key, value in arrays.items())
    graph.remove_node(name)
    attributes = {"direction": "bidirectional", "hidden_size": units}
    lstm = graph.make_node("LSTM", [inputs, *weights, lengths], attr=attributes)  # (T, 2, B, units)
    by_row = graph.make_node("Transpose", lstm.output, attr={"perm": [0, 2, 1, 3]})
    graph.make_node("Reshape", [by_row.output[0], shape], name=name, outputs=[output])


def _unique_rows(graph: Any, node: Any, name: str, _: Any) -> None:
    rows, (distinct, positions) = node.input[0], node.output
    shapes = [graph.get_shape(distinct), [-1], [-1]]
    graph.remove_node(name)
    graph.make_node(
        "Unique",
        [rows],
        attr={"axis": 0, "sorted": 0},
        name=name,
        outputs=[distinct, f"{name}:first", positions],
        shapes=shapes,
        dtypes=[TensorProto.INT64] * 3,
    )


HANDLERS: dict[str, Any] = {"CudnnRNNV3": (_lstm, []), "UniqueV2": (_unique_rows, [])}
