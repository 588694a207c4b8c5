"""A run's whole state in one file, replaced atomically."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras.backend import keras
from bidaf_keras.model import BiDAF
from bidaf_keras.network import named_weights
from bidaf_keras.storage import layout
from bidaf_keras.support.atomic import new_file
from bidaf_keras.training.optimizers import WeightAverage
from bidaf_keras.training.run_state import RunState, read_arrays


def _variables(model: BiDAF) -> dict[str, keras.Variable]:
    weights = {f"weights/{name}": weight for name, weight in named_weights(model).items()}
    return weights | {f"optimizer/{index}": slot for index, slot in enumerate(model.optimizer.variables)}


def save_checkpoint(path: Path, state: RunState, model: BiDAF, average: WeightAverage) -> None:
    arrays: dict[str, Any] = {name: keras.ops.convert_to_numpy(value) for name, value in _variables(model).items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise FloatingPointError
    arrays |= {f"average/{name}": value for name, value in average.values().items()}
    header = json.dumps({"format_version": layout.FORMAT_VERSION, **asdict(state)})
    with new_file(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, state=np.array(header), **arrays)


def restore_arrays(path: Path, model: BiDAF, average: WeightAverage) -> None:
    variables, names = _variables(model), list(named_weights(model))
    saved = read_arrays(path, [*variables, *(f"average/{name}" for name in names)])
    for name, variable in variables.items():
        variable.assign(saved[name])
    average.restore({name: saved[f"average/{name}"] for name in names})
