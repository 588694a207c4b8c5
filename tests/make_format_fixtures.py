"""Writes tests/formats/VERSION/. Run it once for each new format version, and never change an older folder."""

import dataclasses
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np

from bidaf_keras import BiDAF, Reader
from bidaf_keras.data.examples import TeacherLabels
from bidaf_keras.publishing.release import export_model
from bidaf_keras.storage import layout
from bidaf_keras.text.tokens import Tokenized
from bidaf_keras.training.job import TrainingJob
from bidaf_keras.training.trainer import train
from tests.encoders import encoder_model, write_checkpoint
from tests.helpers import ROOT, tiny_model, toy_examples, write_examples

PAIR = Tokenized.of("Where is the Mill?"), Tokenized.of("The barn is red. The mill stands at Zoë's gate.")
CALIBRATION = {"bias": -1.0, "logit": 0.5}


def fine_tuning(folder, output):
    settings = {"epochs": 1, "batch_size": 2}
    return TrainingJob(
        data=(folder / "labels.jsonl",), output=output, start_from=str(folder / "model"), settings=settings
    )


def store_in_every_way(model, folder):
    folder.mkdir(parents=True)
    model.calibration = CALIBRATION
    model.save_folder(folder / "model")
    BiDAF.load(folder / "model").save(folder / "model.keras")
    export_model(str(folder / "model"), folder / "export")
    [logits] = Reader.load(folder / "model").finder.runtime.logits([PAIR])
    (folder / "logits.json").write_text(json.dumps(np.array(logits).tolist()) + "\n")


def main():
    folder = ROOT / f"tests/formats/{layout.FORMAT_VERSION}"
    store_in_every_way(tiny_model("lean", hidden_size=3, relevance=True), folder)
    with tempfile.TemporaryDirectory() as checkpoint:
        store_in_every_way(encoder_model(write_checkpoint(Path(checkpoint)), hidden_size=3), folder / "encoder")
    teacher = TeacherLabels(np.array([[0, 4], [3, 7]]), np.array([[2.0, 1.0], [4.0, 3.0]]))
    write_examples(folder / "labels.jsonl", [dataclasses.replace(one, teacher=teacher) for one in toy_examples(6)])
    train(dataclasses.replace(fine_tuning(folder, folder / "stopped"), time_limit_seconds=0))
    shutil.rmtree(folder / "stopped.run/tensorboard")


if __name__ == "__main__":
    main()
