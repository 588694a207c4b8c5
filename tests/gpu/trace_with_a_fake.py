"""Traces a training step on two replicas as if they were GPUs, and reports its ops. Nothing is run."""

import json

import keras
import tensorflow as tf
from tensorflow.python.framework import kernels

from bidaf_keras import Batches
from tests.gpu.fake import fake_gpu, nodes_of
from tests.helpers import tiny_model, toy_examples

# The runtime calls or inlines these by itself.
WITHOUT_KERNELS = {"Placeholder", "PlaceholderWithDefault", "PartitionedCall", "StatefulPartitionedCall"}


def has_gpu_kernel(node):
    def fits(constraint):
        value = node.attr[constraint.name]
        return set(value.list.type or [value.type]) <= set(constraint.allowed_values.list.type)

    candidates = kernels.get_registered_kernels_for_op(node.op).kernel
    return any(kernel.device_type in ("GPU", "DEFAULT") and all(map(fits, kernel.constraint)) for kernel in candidates)


tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
results = {}
for variant, precision in (("lean", "float32"), ("character lstm", "mixed_float16")):
    keras.config.set_dtype_policy(precision)
    with strategy.scope():
        model = tiny_model(variant, highway_layers=1)
        model.compile(keras.optimizers.AdamW(global_clipnorm=5))
        batch = Batches(toy_examples(4), model.vocabulary, 4)[0]
        model._maybe_symbolic_build(data_batch=batch)
    with fake_gpu():
        step = tf.function(lambda batch, model=model: strategy.run(model.train_step, (batch,)), autograph=False)
        graph = step.get_concrete_function(keras.tree.map_structure(tf.constant, batch)).graph
    nodes = nodes_of(graph.as_graph_def())
    lacking = [node for node in nodes if node.op not in WITHOUT_KERNELS and not has_gpu_kernel(node)]
    results[variant] = {"ops": [node.op for node in nodes], "lacking": sorted({f"{n.op} {n.name}" for n in lacking})}
print(json.dumps(results))
