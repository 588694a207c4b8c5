"""Fine-tune on a CSV file until F1 stops rising, answer from memory, and export.

    python examples/fit_and_export.py examples/questions.csv exports

The file has the columns question, context and answer. This needs the `train` extra.
"""

import sys

from bidaf_keras import Batches, BiDAF, Reader, SpanScores, calibrate, export_model, read_examples

# isort: split
# These come second, so that bidaf_keras can configure TensorFlow.
import keras
import tensorflow as tf

if len(sys.argv) != 3:
    sys.exit(__doc__)
data, output = sys.argv[1:]

# Hold out the questions of every fourth context, so that they are about text that training never sees.
examples = read_examples(data)
held_out_contexts = set(list(dict.fromkeys(example.context for example in examples))[::4])
held_out = [example for example in examples if example.context in held_out_contexts]
training = [example for example in examples if example.context not in held_out_contexts]

with tf.distribute.MirroredStrategy().scope():  # every GPU, or else the CPU
    model = BiDAF.load("bundled")
    model.compile(optimizer=keras.optimizers.AdamW(3e-4))

stop = keras.callbacks.EarlyStopping("val_f1", mode="max", patience=2, restore_best_weights=True)
batches = Batches(training, model.vocabulary, batch_size=16)
model.fit(batches, epochs=10, callbacks=[SpanScores(held_out), stop], verbose=2)
print(f"Best F1 on {len(held_out)} held-out questions: {stop.best:.1f}")
if len(held_out) >= 50:  # with fewer, scores keep the bundled model's calibration
    calibrate(model, held_out)

question, context = held_out[0].question, held_out[0].context
print(question)
print("From memory:", Reader.load(model).answer(question, context).answer)

export_model(model, output, examples=held_out)  # publishes nothing unless both exports match the model
for export in ("onnx", "saved_model"):
    print(f"From {export}:", Reader.load(f"{output}/{export}").answer(question, context).answer)
