"""A user's own `fit` on one device and on two replicas. In its own process, which must set up the devices first."""

import json

import keras
import numpy as np
import tensorflow as tf

from bidaf_keras import Batches
from tests.helpers import NO_DROPOUT, tiny_model, toy_examples

tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)


def compiled(strategy):
    with strategy.scope():
        model = tiny_model("lean", frozen=False, highway_layers=0, **NO_DROPOUT)
        model.compile(
            keras.optimizers.Adadelta(0.5, epsilon=1e-4, global_clipnorm=0.05, use_ema=True, ema_momentum=0.5)
        )
    return model


def weights(model):
    return np.concatenate([weight.ravel() for weight in model.get_weights()])


models = [compiled(tf.distribute.get_strategy()), compiled(tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]))]
initial, losses = weights(models[0]), []
for model in models:
    # Five rows do not split evenly, and the last batch has one example.
    batches = Batches(toy_examples(21), model.vocabulary, batch_size=5)
    losses.append(model.fit(batches, epochs=2, shuffle=False, verbose=0).history["loss"])
one, two = map(weights, models)
long_run = models[1].fit(Batches(toy_examples(1000), model.vocabulary, batch_size=5), verbose=0).history["loss"]
print(
    json.dumps(
        {
            "difference": float(np.abs(one - two).max()),
            "largest_move": float(np.abs(one - initial).max()),
            "distance_moved": float(np.linalg.norm(one - initial)),
            "losses": losses,
            "steps": int(models[1].optimizer.iterations.numpy()),
            "finite": bool(np.isfinite(long_run).all() and np.isfinite(weights(models[1])).all()),
        }
    )
)
