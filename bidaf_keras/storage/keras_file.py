"""What a .keras file says about its model. Reading this much needs no framework, and runs nothing from the file."""

import json
import zipfile
import zlib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from bidaf_keras.config import BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage import layout

_CONFIG = "config.json"
_MAX_CONFIG_BYTES = 1 << 28  # room for millions of words
_OWN_KEYS = {"format_version", "name", "config", "words", "frozen_width"}


def is_keras_file(name: str | PathLike[str]) -> bool:
    return Path(name).suffix == ".keras" and not Path(name).is_dir()


@dataclass(frozen=True)
class KerasFile:
    path: Path
    config: BiDAFConfig
    keras_config: dict[str, Any]  # what `BiDAF.get_config` gave

    @classmethod
    def open(cls, name: str | PathLike[str]) -> "KerasFile":
        path = Path(name)
        if not path.exists():
            raise BiDAFError(f"The model {path} does not exist.")
        try:
            with zipfile.ZipFile(path) as archive, archive.open(_CONFIG) as file:
                keras_config = json.loads(file.read(_MAX_CONFIG_BYTES))["config"]
            if not _OWN_KEYS.issubset(keras_config):
                raise BiDAFError(f"{path} holds a Keras model that is not a BiDAF.")
            layout.check_version(keras_config["format_version"], path)
            return cls(path, BiDAFConfig(**keras_config["config"]), keras_config)
        except BiDAFError:
            raise
        except (zipfile.BadZipFile, zlib.error, ValueError, RecursionError, KeyError, TypeError) as error:
            raise BiDAFError(f"{path} is damaged, or is no Keras file ({type(error).__name__}: {error}).") from None
