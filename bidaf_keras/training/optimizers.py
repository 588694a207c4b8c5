"""A recipe's optimizer, and the running average of the weights."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from bidaf_keras.backend import is_jax, is_tensorflow, is_torch, keras
from bidaf_keras.errors import BiDAFError
from bidaf_keras.fitting.encoder_adamw import EncoderAdamW
from bidaf_keras.layers.common import Tensor
from bidaf_keras.model import BiDAF
from bidaf_keras.network import to_array
from bidaf_keras.training.recipes import Recipe

_FINAL_RATE_SHARE = 0.02


class WarmupCosine(keras.optimizers.schedules.LearningRateSchedule):
    """Keras's CosineDecay with a warm-up, which on torch would wait for the device in every step to choose a branch."""

    def __init__(self, peak: float, warmup_steps: int, decay_steps: int) -> None:
        self.peak = peak
        self.warmup_steps = warmup_steps
        self.decay_steps = decay_steps

    def __call__(self, step: Tensor) -> Tensor:
        ops = keras.ops
        step = ops.cast(step, "float32")
        first = 1 / self.warmup_steps
        rising = first + (1 - first) * step / self.warmup_steps
        progress = ops.minimum((step - self.warmup_steps) / self.decay_steps, 1.0)
        falling = _FINAL_RATE_SHARE + (1 - _FINAL_RATE_SHARE) * 0.5 * (1 + ops.cos(math.pi * progress))
        return self.peak * ops.where(step < self.warmup_steps, rising, falling)

    def get_config(self) -> dict[str, Any]:
        return {"peak": self.peak, "warmup_steps": self.warmup_steps, "decay_steps": self.decay_steps}


def make_optimizer(recipe: Recipe, total_steps: int, model: BiDAF | None = None) -> keras.optimizers.Optimizer:
    rate: Any = float(recipe.learning_rate)
    if recipe.schedule == "cosine":
        warmup_steps = max(1, round(recipe.warmup * total_steps))
        rate = WarmupCosine(rate, warmup_steps, max(1, total_steps - warmup_steps))
    tunes_encoder = model is not None and model.config.encoder and model.config.tune_encoder
    shared = {"weight_decay": float(recipe.weight_decay), "global_clipnorm": recipe.clip_norm or None}
    if recipe.optimizer == "adadelta":
        if tunes_encoder:
            raise BiDAFError("Only adamw gives an encoder a rate of its own. Choose it, or set tune_encoder=false.")
        return keras.optimizers.Adadelta(rate, rho=0.95, epsilon=1e-6, **shared)
    adam = {"beta_1": 0.9, "beta_2": 0.98, "epsilon": 1e-8, **shared}
    if tunes_encoder:
        return EncoderAdamW(rate, recipe.encoder_learning_rate / recipe.learning_rate, **adam)
    return keras.optimizers.AdamW(rate, **adam)


class WeightAverage:
    """A moving average of weights, kept on their device. Keras's own has no warm-up, so a short run looks untrained."""

    def __init__(self, weights: dict[str, keras.Variable], decay: float) -> None:
        self._weights = weights
        self._decay = decay
        self._move = _compiled(_move_towards)
        self._averages: list[Tensor] = []
        self.restore({name: to_array(weight) for name, weight in weights.items()})

    def update(self, steps_done: int) -> None:
        decay = min(self._decay, (1 + steps_done) / (10 + steps_done))
        weights = [weight.value for weight in self._weights.values()]
        share = 1 - decay if is_torch() else keras.ops.convert_to_tensor(1 - decay, "float32")
        self._averages = self._move(self._averages, weights, share)

    def values(self) -> dict[str, np.ndarray]:
        """A copy on the host."""
        return dict(zip(self._weights, map(to_array, self._averages), strict=True))

    def restore(self, values: dict[str, np.ndarray]) -> None:
        self._averages = [keras.ops.convert_to_tensor(values[name]) for name in self._weights]


def _move_towards(averages: list[Tensor], weights: list[Tensor], share: Any) -> list[Tensor]:
    if is_torch():
        return list(import_module("torch")._foreach_lerp(averages, [one.detach() for one in weights], share))  # noqa: SLF001
    pairs = zip(averages, map(keras.ops.stop_gradient, weights), strict=True)
    return [average + share * (weight - average) for average, weight in pairs]


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """One call to the device in place of several for each weight."""
    if is_tensorflow():
        return import_module("tensorflow").function(function, autograph=False)
    return import_module("jax").jit(function) if is_jax() else function
