"""A GPU that is only said to be there. That is enough to trace the graph that a real one would get."""

from unittest import mock

import tensorflow as tf


def fake_gpu():
    def list_devices(device_type=None, real=tf.config.list_logical_devices):
        return [tf.config.LogicalDevice("/device:GPU:0", "GPU")] if device_type == "GPU" else real(device_type)

    return mock.patch.object(tf.config, "list_logical_devices", list_devices)


def nodes_of(graph_def):
    return [*graph_def.node, *(node for function in graph_def.library.function for node in function.node_def)]
