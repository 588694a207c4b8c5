"""A run's whole state in one file, replaced atomically."""

import json
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras import storage
from bidaf_keras.atomic import new_file
from bidaf_keras.backend import keras
from bidaf_keras.errors import BiDAFError
from bidaf_keras.model import BiDAF, named_weights
from bidaf_keras.training.optimizers import WeightAverage

CHECKPOINT = "checkpoint.npz"


@dataclass
class RunState:
    """What a checkpoint holds besides arrays."""

    identity: dict[str, Any]  # the settings and data, which must be the same to resume
    steps_done: int = 0
    seconds: float = 0.0
    epoch_loss_sum: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)


def _variables(model: BiDAF) -> dict[str, keras.Variable]:
    weights = {f"weights/{name}": weight for name, weight in named_weights(model).items()}
    return weights | {f"optimizer/{index}": slot for index, slot in enumerate(model.optimizer.variables)}


def _averages(model: BiDAF, average: WeightAverage) -> dict[str, np.ndarray]:
    return {f"average/{name}": value for name, value in zip(named_weights(model), average.values, strict=True)}


def save_checkpoint(path: Path, state: RunState, model: BiDAF, average: WeightAverage) -> None:
    arrays: dict[str, Any] = {name: keras.ops.convert_to_numpy(value) for name, value in _variables(model).items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise FloatingPointError
    header = json.dumps({"format_version": storage.FORMAT_VERSION, **asdict(state)})
    # A process killed in mid-write leaves its draft behind.
    for stale in path.parent.glob(f".{CHECKPOINT}.*.partial"):
        stale.unlink()
    with new_file(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, state=np.array(header), **arrays, **_averages(model, average))


def _read(path: Path, names: list[str]) -> dict[str, np.ndarray]:
    try:
        with np.load(path) as saved:
            return {name: saved[name] for name in names}
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
        raise BiDAFError(f"{path} is damaged ({error}). Delete it to start again.") from None


def read_state(path: Path) -> RunState:
    header = json.loads(str(_read(path, ["state"])["state"]))
    storage.check_version(header.pop("format_version", None), path)
    return RunState(**header)


def restore_arrays(path: Path, model: BiDAF, average: WeightAverage) -> None:
    variables, averages = _variables(model), _averages(model, average)
    saved = _read(path, [*variables, *averages])
    for name, variable in variables.items():
        variable.assign(saved[name])
    for name, value in averages.items():
        value[...] = saved[name]
