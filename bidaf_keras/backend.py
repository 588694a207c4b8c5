"""Chooses and configures Keras's backend. Import this before Keras."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from bidaf_keras.errors import require_extra

if "keras" not in sys.modules:
    # TensorFlow reads this when it is imported, and leaves oneDNN off on AMD processors unless told.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    if find_spec("tensorflow") is None and find_spec("torch") is not None:
        os.environ.setdefault("KERAS_BACKEND", "torch")
    backend_module = os.environ.get("KERAS_BACKEND", "tensorflow")
    require_extra("train", "The Keras model", "keras", backend_module)

import keras


def is_tensorflow() -> bool:
    return bool(keras.backend.backend() == "tensorflow")


@contextmanager
def dtype_policy(name: str) -> Iterator[None]:
    """Layers that are made inside get this policy."""
    previous = keras.config.dtype_policy()
    keras.config.set_dtype_policy(name)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(previous)
