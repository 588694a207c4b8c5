"""Prints a model's logits before and after `fit`. The arguments are a checkpoint, and "one" or "two" devices."""

import contextlib
import json
import sys
from pathlib import Path

from bidaf_keras import Batches, encode_inputs
from bidaf_keras.fitting.encoder_adamw import EncoderAdamW
from tests.encoders import encoder_model
from tests.helpers import toy_examples

scope = contextlib.nullcontext()
if sys.argv[2] == "two":
    import tensorflow as tf

    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    scope = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope()
with scope:
    model = encoder_model(Path(sys.argv[1]), dropout=0.0, encoder_dropout=0.0)
    # A large epsilon, because Adam otherwise magnifies rounding.
    model.compile(EncoderAdamW(0.02, encoder_share=0.5, epsilon=1e-2, global_clipnorm=1.0))

inputs = encode_inputs(toy_examples(1), model.vocabulary)
before = model.predict(inputs, verbose=0)["start"].tolist()
model.fit(Batches(toy_examples(11), model.vocabulary, 5, negatives=0), shuffle=False, verbose=0)
print(json.dumps({"before": before, "after": model.predict(inputs, verbose=0)["start"].tolist()}))
