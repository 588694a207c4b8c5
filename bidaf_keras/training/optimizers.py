"""A recipe's optimizer, and the running average of the weights."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from bidaf_keras.backend import is_jax, is_tensorflow, keras
from bidaf_keras.layers.common import Tensor
from bidaf_keras.network import to_array
from bidaf_keras.training.recipes import Recipe

_FINAL_RATE_SHARE = 0.02


def make_optimizer(recipe: Recipe, total_steps: int) -> keras.optimizers.Optimizer:
    rate: Any = float(recipe.learning_rate)
    if recipe.schedule == "cosine":
        warmup_steps = max(1, round(recipe.warmup * total_steps))
        rate = keras.optimizers.schedules.CosineDecay(
            initial_learning_rate=rate / warmup_steps,
            warmup_target=rate,
            warmup_steps=warmup_steps,
            decay_steps=max(1, total_steps - warmup_steps),
            alpha=_FINAL_RATE_SHARE,
        )
    shared = {"weight_decay": float(recipe.weight_decay), "global_clipnorm": recipe.clip_norm or None}
    if recipe.optimizer == "adadelta":
        return keras.optimizers.Adadelta(rate, rho=0.95, epsilon=1e-6, **shared)
    return keras.optimizers.AdamW(rate, beta_1=0.9, beta_2=0.98, epsilon=1e-8, **shared)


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
        self._averages = self._move(self._averages, weights, keras.ops.convert_to_tensor(1 - decay, "float32"))

    def values(self) -> dict[str, np.ndarray]:
        """A copy on the host."""
        return dict(zip(self._weights, map(to_array, self._averages), strict=True))

    def restore(self, values: dict[str, np.ndarray]) -> None:
        self._averages = [keras.ops.convert_to_tensor(values[name]) for name in self._weights]


def _move_towards(averages: list[Tensor], weights: list[Tensor], share: Tensor) -> list[Tensor]:
    pairs = zip(averages, map(keras.ops.stop_gradient, weights), strict=True)
    return [average + share * (weight - average) for average, weight in pairs]


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """One call to the device in place of several for each weight."""
    if is_tensorflow():
        return import_module("tensorflow").function(function, autograph=False)
    return import_module("jax").jit(function) if is_jax() else function
