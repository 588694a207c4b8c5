"""Batches too small for three replicas. In its own process, which must set up the devices first."""

import json

import keras
import numpy as np
import tensorflow as tf

from bidaf_keras import Batches, SpanScores, encode_inputs
from bidaf_keras.layers import tensorflow_cpu
from tests.helpers import FEW_LAYERS, NO_DROPOUT, compile_to_stand_still, tiny_model, toy_examples, true_figures

tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 3
)


def lstm_that_refuses_zero_rows(lstm, inputs, run=tensorflow_cpu.fused_lstm):
    return run(lstm, inputs) * tf.debugging.check_numerics(0 / tf.cast(tf.shape(inputs)[0], tf.float32) + 1, "no rows")


tensorflow_cpu.fused_lstm = lstm_that_refuses_zero_rows
examples = toy_examples(11)
settings = FEW_LAYERS | NO_DROPOUT
alone = tiny_model(**settings)
steps = []
callbacks = [
    SpanScores(examples),
    keras.callbacks.LambdaCallback(on_train_batch_end=lambda _, logs: steps.append(logs)),
]
with tf.distribute.MirroredStrategy([f"CPU:{index}" for index in range(3)]).scope():
    model = compile_to_stand_still(tiny_model(**settings))
    batches = Batches(examples, model.vocabulary, batch_size=4)  # split as 2, 2, 0
    history = model.fit(batches, callbacks=callbacks, verbose=0).history
    logits = model.predict(batches, verbose=0)["end"]
results = {
    "expected": true_figures(alone, examples),
    "history": {name: values[0] for name, values in history.items()},
    "last_step": steps[-1],
    "logit_difference": float(np.abs(logits - alone(encode_inputs(examples, alone.vocabulary))["end"]).max()),
}
print(json.dumps(results))
