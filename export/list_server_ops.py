"""Rewrites server_ops.json. Run it where tensorflow and tensorflow-text have the server's version."""

import json
from pathlib import Path

import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers its ops, which the server links too)
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session as c_api
from tensorflow.python.framework import kernels

# Every TensorFlow has these, but its listing shows no CPU kernel for them.
_CONTROL_FLOW = {"Assert", "NoOp", "If", "StatelessIf", "While", "StatelessWhile"}

on_cpu = {kernel.op for kernel in kernels.get_all_registered_kernels().kernel if kernel.device_type == "CPU"}
registered = op_def_pb2.OpList.FromString(c_api.TF_GetBuffer(c_api.TF_GetAllOpList())).op
ops = {
    op.name: " ".join(attribute.name for attribute in op.attr)
    for op in registered
    if op.name in on_cpu | _CONTROL_FLOW and not op.name.startswith("_")
}
listing = json.dumps({"tensorflow": tf.__version__, "ops": ops}, indent=0, sort_keys=True)
Path(__file__).with_name("server_ops.json").write_text(listing + "\n")
