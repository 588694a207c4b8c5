"""What a checkpoint says about its run. Reading it needs no framework."""

import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage.layout import check_version

CHECKPOINT = "checkpoint.npz"


@dataclass
class RunState:
    """What a checkpoint holds besides arrays."""

    identity: dict[str, Any]  # the settings and data, which must be the same to resume
    steps_done: int = 0
    seconds: float = 0.0
    epoch_loss_sum: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)


def read_arrays(path: Path, names: list[str]) -> dict[str, np.ndarray]:
    try:
        with np.load(path) as saved:
            return {name: saved[name] for name in names}
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
        raise BiDAFError(f"{path} is damaged ({error}). Delete it to start again.") from None


def read_state(path: Path) -> RunState:
    header = json.loads(str(read_arrays(path, ["state"])["state"]))
    check_version(header.pop("format_version", None), path)
    return RunState(**header)
