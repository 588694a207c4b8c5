"""From trained weights to a model folder that answers."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path

from bidaf_keras.answering.calibration import MIN_EXAMPLES
from bidaf_keras.data.examples import Example
from bidaf_keras.graphs import onnx_graph_if_possible
from bidaf_keras.storage import layout
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.storage.saving import save_model
from bidaf_keras.training.calibrating import fitted_calibration

_log = logging.getLogger(__name__)


def finish_model(
    data: ModelData, validation: Sequence[Example], output: Path, overwrite: bool, learning_curve: bytes | None = None
) -> None:
    """Calibrate the scores on `validation`, if there is enough of it, and save."""
    if calibration := fitted_calibration(data, validation):
        data = dataclasses.replace(data, calibration=calibration)
    elif data.calibration:
        _log.info(f"Scores keep their earlier calibration, since a new one takes {MIN_EXAMPLES} validation questions.")
    else:
        _log.info(f"Scores stay uncalibrated, since that takes {MIN_EXAMPLES} validation questions.")
    extra_files = {layout.ONNX_GRAPH: onnx_graph_if_possible(data), layout.LEARNING_CURVE: learning_curve}
    save_model(data, output, overwrite, extra_files)
    _log.info(f"Saved the model in {output}.")
