"""Makes a model folder of a trained stage, in the form that the package ships it.

WORK is that of scripts/train_bundled.py. Afterwards, fit the scores with scripts/calibrate_bundled.py.
"""

import argparse
import dataclasses
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras.graphs.onnx_graph import onnx_graph
from bidaf_keras.publishing.compact import save_compact
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.storage.saving import save_model
from scripts.bundled_stages import STAGES


def training_record(name: str, work: Path) -> dict[str, Any] | None:
    """That of a stage, with those of the stages and the model that came before it."""
    if name not in STAGES:
        return StoredModel.open(work / name).data().training
    stage = STAGES[name]
    streams = {stream: settings._asdict() for stream, settings in stage.streams.items()}
    origin = {"training": training_record(stage.start, work)} if stage.start else None
    return {"stage": name, "settings": stage._asdict() | {"streams": streams}, "from": origin}


def save_in_half_precision(data: ModelData, folder: Path) -> None:
    """The graph computes in float32. Values that fit float16 compress to half, which keeps the package small."""
    weights = {name: values.astype(np.float16).astype(np.float32) for name, values in data.weights.items()}
    rounded = dataclasses.replace(data, weights=weights)
    save_model(rounded, folder, overwrite=False, extra_files={layout.ONNX_GRAPH: onnx_graph(rounded)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stage", choices=STAGES)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="other files in it stay, such as the model card")
    arguments = parser.parse_args()

    trained = StoredModel.open(arguments.work / arguments.stage).data()
    data = dataclasses.replace(trained, training=training_record(arguments.stage, arguments.work))
    save = save_compact if data.config.encoder else save_in_half_precision
    with tempfile.TemporaryDirectory() as scratch:
        save(data, Path(scratch) / "model")
        shutil.copytree(Path(scratch) / "model", arguments.output, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
