"""From trained weights to a model folder that answers."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path

from bidaf_keras.answering.calibration import MIN_EXAMPLES, fit_calibration
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.prediction import problem
from bidaf_keras.data.examples import Example
from bidaf_keras.graphs import onnx_graph_if_possible
from bidaf_keras.runtimes.keras_runtime import KerasRuntime
from bidaf_keras.storage import layout
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.storage.saving import save_model

_log = logging.getLogger(__name__)


def finish_model(
    data: ModelData, validation: Sequence[Example], output: Path, overwrite: bool, learning_curve: bytes | None = None
) -> None:
    """Calibrate the scores on `validation`, if there is enough of it, and save."""
    usable = [example for example in validation if not problem(example)]
    if len(usable) >= MIN_EXAMPLES:
        data = dataclasses.replace(data, calibration=fit_calibration(SpanFinder(KerasRuntime(data)), usable))
    else:
        _log.info(f"Scores stay uncalibrated, since that takes {MIN_EXAMPLES} validation questions.")
    extra_files = {layout.ONNX_GRAPH: onnx_graph_if_possible(data), layout.LEARNING_CURVE: learning_curve}
    save_model(data, output, overwrite, extra_files)
    _log.info(f"Saved the model in {output}.")
