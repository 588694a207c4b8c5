"""A recipe's optimizer, and the running average of the weights."""

from typing import Any

import numpy as np

from bidaf_keras.backend import keras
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
    """A moving average of weights. Keras's own has no warm-up, so after a short run it looks untrained."""

    def __init__(self, weights: list[keras.Variable], decay: float) -> None:
        self._weights = weights
        self._decay = decay
        self.values = [np.array(keras.ops.convert_to_numpy(weight)) for weight in weights]

    def update(self, steps_done: int) -> None:
        decay = min(self._decay, (1 + steps_done) / (10 + steps_done))
        for value, weight in zip(self.values, self._weights, strict=True):
            value += (1 - decay) * (keras.ops.convert_to_numpy(weight) - value)
