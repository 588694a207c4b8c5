"""Chooses and configures Keras's backend. Import this before Keras."""

import functools
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from typing import ParamSpec, TypeVar

from bidaf_keras.errors import BiDAFError, require_extra

# Both would take nearly all of a GPU's memory at once, and leave none for ONNX Runtime.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

if "keras" not in sys.modules:
    # TensorFlow reads this when it is imported, and leaves oneDNN off on some AMD processors unless told.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    installed = [name for name in ("tensorflow", "torch", "jax") if find_spec(name)]
    if installed and "tensorflow" not in installed:
        os.environ.setdefault("KERAS_BACKEND", installed[0])
    require_extra("train", "The Keras model", "keras", os.environ.get("KERAS_BACKEND") or "tensorflow")

import keras

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def is_tensorflow() -> bool:
    return bool(keras.backend.backend() == "tensorflow")


def is_torch() -> bool:
    return bool(keras.backend.backend() == "torch")


def is_jax() -> bool:
    return bool(keras.backend.backend() == "jax")


def require_tensorflow(purpose: str) -> None:
    if not is_tensorflow():
        raise BiDAFError(
            f"{purpose} needs Keras's tensorflow backend, not {keras.backend.backend()}. "
            "Set KERAS_BACKEND=tensorflow; a model that was saved on another backend loads there."
        )


@contextmanager
def dtype_policy(name: str) -> Iterator[None]:
    """Layers that are made inside get this policy."""
    previous = keras.config.dtype_policy()
    keras.config.set_dtype_policy(name)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(previous)


@contextmanager
def true_float32() -> Iterator[None]:
    """On recent GPUs, TensorFlow rounds the factors of a product to TensorFloat-32 unless told not to."""
    if not is_tensorflow():
        yield
        return
    import tensorflow as tf

    was_rounding = tf.config.experimental.tensor_float_32_execution_enabled()
    tf.config.experimental.enable_tensor_float_32_execution(False)
    try:
        yield
    finally:
        tf.config.experimental.enable_tensor_float_32_execution(was_rounding)


def outside_strategy(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A decorator for work that must make ordinary variables, even if it is called in a strategy's scope."""

    @functools.wraps(function)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if not (is_tensorflow() and sys.modules["tensorflow"].distribute.has_strategy()):
            return function(*args, **kwargs)
        # TensorFlow has no way to step out of a scope, but a scope holds only for the thread that entered it.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(function, *args, **kwargs).result()

    return run
