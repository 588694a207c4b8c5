"""Where a run computes: one device, several, or several machines."""

import json
import os
import re
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from bidaf_keras.backend import is_jax, is_tensorflow, keras
from bidaf_keras.errors import BiDAFError

if is_tensorflow():
    import tensorflow as tf


class Devices:
    """The devices of this run. Make it before TensorFlow computes anything.

    Args:
        choice: Names such as "gpu:0,gpu:2" or "cpu". By default all visible GPUs, or else the CPU.
            "cpu:0,cpu:1" makes two replicas on the CPU.
    """

    def __init__(self, choice: str | None = None) -> None:
        kind, indices = _parse(choice)
        self._strategy: Any = None
        self._single_device: str | None = None
        if is_tensorflow():
            self._strategy = _strategy(kind, indices)
            has_gpu = bool(tf.config.list_logical_devices("GPU"))
            replicas = self._strategy.num_replicas_in_sync if self._strategy else 1
        else:
            self._single_device = _single_device(kind, indices)
            has_gpu, replicas = not self._single_device.startswith("cpu"), 1
        self.description = f"{keras.backend.backend()}, {replicas} x {'GPU' if has_gpu else 'CPU'}"
        self._has_workers = is_tensorflow() and isinstance(self._strategy, tf.distribute.MultiWorkerMirroredStrategy)
        self.is_chief = not self._has_workers or bool(self._strategy.extended.should_checkpoint)

    def scope(self) -> AbstractContextManager[Any]:
        """Where to make the model and its optimizer."""
        return self._strategy.scope() if self._strategy else self.fit_scope()

    def fit_scope(self) -> AbstractContextManager[Any]:
        """Where to run the model. One made under a TensorFlow strategy remembers it by itself."""
        return keras.device(self._single_device) if self._single_device else nullcontext()

    def mean(self, value: float) -> float:
        """The mean of `value` over the workers, all of which must call this."""
        if not self._has_workers:
            return value
        return float(self._strategy.reduce("MEAN", tf.constant(value, tf.float64), axis=None))

    def any(self, holds: bool) -> bool:
        """Whether it holds on any worker. All of them must call this."""
        return self.mean(float(holds)) > 0


def _parse(choice: str | None) -> tuple[str | None, list[int]]:
    if choice is None:
        return None, []
    names = [re.fullmatch(r"/?(cpu|gpu)(?::(\d+))?", name.strip().lower()) for name in choice.split(",")]
    kinds = {name[1] for name in names if name}
    indices = [int(name[2]) for name in names if name and name[2]]
    if not all(names) or len(kinds) != 1 or len(set(indices)) != len(indices):
        raise BiDAFError(f"Devices are written as 'cpu', 'gpu' or 'gpu:0,gpu:1'. Received: {choice!r}")
    return kinds.pop(), indices


def _check_gpus(indices: list[int], visible: int) -> None:
    if max(indices, default=0) >= visible:
        raise BiDAFError(f"gpu:{max(indices, default=0)} was asked for, but {visible} GPUs are visible.")


def _strategy(kind: str | None, indices: list[int]) -> Any:
    gpus = tf.config.list_physical_devices("GPU")
    if kind == "gpu":
        _check_gpus(indices, len(gpus))
    chosen = gpus
    if kind == "cpu":
        chosen = []
    elif indices:
        chosen = [gpus[index] for index in indices]
    if chosen != gpus:
        tf.config.set_visible_devices(chosen, "GPU")
    if os.environ.get("TF_CONFIG"):
        return _strategy_for_workers()
    if chosen:
        return tf.distribute.MirroredStrategy()
    if len(indices) > 1:
        parts = [tf.config.LogicalDeviceConfiguration()] * len(indices)
        tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], parts)
        return tf.distribute.MirroredStrategy([f"CPU:{index}" for index in range(len(indices))])
    return None


def _strategy_for_workers() -> Any:
    try:
        config = json.loads(os.environ["TF_CONFIG"])
        # TensorFlow would let each machine train alone, and each write the model as the chief.
        if not (isinstance(config, dict) and config.get("cluster") and config.get("task")):
            raise ValueError("it needs a 'cluster' and a 'task'")
        return tf.distribute.MultiWorkerMirroredStrategy()
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise BiDAFError(f"TF_CONFIG is not valid: {error}") from None


def _single_device(kind: str | None, indices: list[int]) -> str:
    """The one device that torch or JAX trains on."""
    backend = keras.backend.backend()
    if backend not in ("torch", "jax"):
        raise BiDAFError(f"Training runs on the tensorflow, torch or jax backend, not on {backend}.")
    if len(indices) > 1 or os.environ.get("TF_CONFIG"):
        raise BiDAFError(f"Several devices or machines need the tensorflow backend; {backend} trains on one.")
    if is_jax():
        import jax

        gpus = sum(device.platform == "gpu" for device in jax.devices())
    else:
        import torch

        gpus = torch.cuda.device_count()
    if kind == "gpu":
        _check_gpus(indices, gpus)
    if gpus and kind != "cpu":
        return f"gpu:{max(indices, default=0)}"
    return "cpu:0" if is_jax() else "cpu"  # to torch, cpu:0 is another device than that of its weights
