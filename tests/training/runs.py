"""A small `bidaf train` run whose weights depend on nothing but its data and seed."""

import numpy as np

from bidaf_keras.training.run_state import read_state
from tests.helpers import FEW_LAYERS, NO_DROPOUT, TINY, set_flags, toy_examples, write_examples

SETTINGS = TINY | FEW_LAYERS | NO_DROPOUT | {"batch_size": 5, "epochs": 2, "clip_norm": 0.5, "augment": 0.3}
STEPS = 2 * 13
# Converting to ONNX takes longer than such a run, and has tests of its own.
WITHOUT_ONNX = "import sys; sys.modules['tf2onnx'] = None\n"
MAIN = "from bidaf_keras.cli import main; main()"


def write_data(folder):
    return write_examples(folder / "data.jsonl", toy_examples(61))


def arguments(folder, *options, prelude=""):
    data, output = folder / "data.jsonl", folder / "model"
    flags = ["--recipe", "paper", "--checkpoint-every", "0", *set_flags(**SETTINGS), *options]
    return ["-c", WITHOUT_ONNX + prelude + MAIN, "train", str(data), "--output", str(output), *flags]


def steps_saved(folder):
    checkpoint = folder / "model.run/checkpoint.npz"
    return read_state(checkpoint).steps_done if checkpoint.exists() else 0


def final_weights(folder):
    saved = np.load(folder / "model/weights.npz")
    return np.concatenate([saved[name].ravel() for name in sorted(saved)])
