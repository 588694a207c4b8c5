"""Makes the bundled model from start to finish. Stop it at any time: the same command resumes.

DATA is the folder of public data (docs/results.md), with SQuAD's training set labelled by `bidaf label`.
START is the model folder to continue from, and WORK gets each stage's model. docs/development.md has the commands.
"""

import argparse
import dataclasses
import shutil
import tempfile
from pathlib import Path

import numpy as np

from bidaf_keras.graphs import onnx_graph_if_possible
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.storage.saving import save_model
from bidaf_keras.training.averaging import average_models
from scripts.bundled_stages import AVERAGE, STAGES, train_stage
from scripts.calibrate_bundled import calibrate


def averaged(work: Path) -> ModelData:
    """The stages' weighted mean, with the last one's settings and the record of them all."""
    stages = {stage.name: StoredModel.open(work / stage.name).data() for stage in STAGES}
    (last_name, total), *others = AVERAGE.items()
    mean = stages[last_name]
    for name, share in others:
        mean = average_models(mean, stages[name], total / (total + share))
        total += share

    records = {}
    for name, data in stages.items():
        # Each stage started from the one before, whose record is here already.
        records[name] = {key: value for key, value in (data.training or {}).items() if key != "from"}
    return dataclasses.replace(mean, training={"stages": records, "average": AVERAGE})


def in_half_precision(data: ModelData) -> ModelData:
    """Values that fit float16 compress to half, which keeps the package under 32 MB."""
    weights = {name: values.astype(np.float16).astype(np.float32) for name, values in data.weights.items()}
    return dataclasses.replace(data, weights=weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "start", "work"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    arguments = parser.parse_args()

    start = arguments.start
    for stage in STAGES:
        train_stage(stage, arguments.data, start, arguments.work / stage.name)
        start = arguments.work / stage.name

    model = in_half_precision(averaged(arguments.work))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "model"
        save_model(model, folder, overwrite=False, extra_files={layout.ONNX_GRAPH: onnx_graph_if_possible(model)})
        calibrate(folder, arguments.data)
        shutil.copytree(folder, layout.BUNDLED, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
