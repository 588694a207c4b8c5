"""Traces a training step on two replicas as if they were GPUs, and reports its ops. Nothing is run."""

import json
from functools import cache

import keras
import tensorflow as tf
from tensorflow.python.framework import kernels

from bidaf_keras import Batches
from tests.gpu.fake import fake_gpu, nodes_of
from tests.helpers import tiny_model, toy_examples

# The runtime calls or inlines these by itself.
WITHOUT_KERNELS = {"Placeholder", "PlaceholderWithDefault", "PartitionedCall", "StatefulPartitionedCall"}


@cache
def gpu_kernels(op):
    return [one for one in kernels.get_registered_kernels_for_op(op).kernel if one.device_type in ("GPU", "DEFAULT")]


def has_gpu_kernel(node):
    def fits(constraint):
        value = node.attr[constraint.name]
        return set(value.list.type or [value.type]) <= set(constraint.allowed_values.list.type)

    return any(all(map(fits, kernel.constraint)) for kernel in gpu_kernels(node.op))


tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)


def trace(variant, strategy, optimizer):
    with strategy.scope():
        model = tiny_model(variant, highway_layers=1, end_lstm=False)
        model.compile(optimizer(global_clipnorm=5))
        batch = Batches(toy_examples(4), model.vocabulary, 4)[0]
        model._symbolic_build(data_batch=batch)
    with fake_gpu():
        step = tf.function(lambda batch: strategy.run(model.train_step, (batch,)), autograph=False)
        graph = step.get_concrete_function(keras.tree.map_structure(tf.constant, batch)).graph
    nodes = nodes_of(graph.as_graph_def())
    lacking = [
        f"{node.op} {node.name}" for node in nodes if node.op not in WITHOUT_KERNELS and not has_gpu_kernel(node)
    ]
    return {"ops": [node.op for node in nodes], "lacking": lacking}


results = {"lean": trace("lean", tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]), keras.optimizers.AdamW)}
keras.config.set_dtype_policy("mixed_float16")
results["character lstm"] = trace("character lstm", tf.distribute.get_strategy(), keras.optimizers.SGD)
print(json.dumps(results))
