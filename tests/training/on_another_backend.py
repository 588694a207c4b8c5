"""Trains and answers with no TensorFlow, on the backend that KERAS_BACKEND names. Its argument is a folder."""

import json
import sys
from pathlib import Path

sys.modules.update(dict.fromkeys(["tensorflow", "tensorflow_text", "tf2onnx"]))

# ruff: noqa: E402
from bidaf_keras import Batches, BiDAF, BiDAFError, Reader, SpanScores
from bidaf_keras.backend import keras
from bidaf_keras.training.job import TrainingJob
from bidaf_keras.training.trainer import train
from tests.helpers import compile_to_stand_still, toy_examples
from tests.make_format_fixtures import PAIR

folder = Path(sys.argv[1])
results = {"backend": keras.backend.backend()}

model = compile_to_stand_still(BiDAF.load(folder / "start.keras"))
results["figures"] = model.evaluate(Batches(toy_examples(11), model.vocabulary, 8), return_dict=True, verbose=0)

# A second `fit` after averaged weights is a trap on JAX.
model.compile(keras.optimizers.Adam(0.02, use_ema=True, ema_momentum=0.5))
batches = Batches(toy_examples(16), model.vocabulary, 8)
results["first_fit"] = model.fit(batches, epochs=2, verbose=0).history
results["second_fit"] = model.fit(batches, callbacks=[SpanScores(toy_examples(1))], verbose=0).history
model.save(folder / "fitted.keras")
try:
    model.export(folder / "model.onnx", format="onnx")
except BiDAFError as error:
    results["export"] = str(error)

options = {"start_from": str(folder / "start.keras"), "settings": json.loads(sys.argv[2])}
results["run"] = train(TrainingJob(data=(folder / "data.jsonl",), output=folder / "model", **options))
[logits] = Reader.load(folder / "model").finder.runtime.logits([PAIR])
results["logits"] = [side.tolist() for side in logits]
print(json.dumps(results))
