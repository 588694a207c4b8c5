"""Opens a model folder or an export."""

import hashlib
import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras.config import FIRST_WORD_ID, BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage import layout
from bidaf_keras.storage.encoder import Encoder, EncoderSettings
from bidaf_keras.storage.model_data import Calibration, ModelData, checked_calibration
from bidaf_keras.storage.word_table import WordTable


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class StoredModel:
    """A model folder or an export. Each file is checked against its checksum when it is asked for."""

    folder: Path
    kind: str  # "model", "onnx" or "saved_model"
    config: BiDAFConfig
    calibration: Calibration | None
    manifest: dict[str, Any]
    encoder_settings: EncoderSettings | None = None

    @classmethod
    def open(cls, name: str | PathLike[str]) -> "StoredModel":
        path = _find_manifest(layout.NAMED_MODELS[str(name)] if layout.is_named_model(name) else Path(name))
        folder = path.parents[1] if path.parent.name == "assets.extra" else path.parent
        try:
            manifest = json.loads(path.read_bytes())
            layout.check_version(manifest.get("format_version"), folder)
            if not all(isinstance(checksum, str) for checksum in manifest["files"].values()):
                raise TypeError("a checksum is not text")
            calibration = checked_calibration(manifest.get("calibration"), path)
            config = BiDAFConfig(**manifest["config"])
            encoder_settings = EncoderSettings(**manifest["encoder"]) if config.encoder else None
            return cls(folder, manifest["kind"], config, calibration, manifest, encoder_settings)
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError, AttributeError, KeyError, TypeError) as error:
            raise BiDAFError(f"{path} is damaged ({type(error).__name__}: {error}).") from None

    def has(self, name: str) -> bool:
        return name in self.manifest["files"]

    def file(self, name: str) -> Path:
        path = self.folder / name
        if not self.has(name) or not path.is_file():
            raise BiDAFError(f"{self.folder} is incomplete: {name} is missing.")
        if sha256(path) != self.manifest["files"][name]:
            raise BiDAFError(
                f"{path} does not match the checksum in {layout.MANIFEST}: "
                "it is truncated, was changed, or belongs to another model."
            )
        return path

    def words(self) -> tuple[str, ...]:
        return self._lines(layout.VOCABULARY)

    def word_table(self) -> WordTable | None:
        if not self.has(layout.WORD_TABLE):
            return None
        return WordTable.from_bytes(self.file(layout.WORD_TABLE).read_bytes(), len(self.words()) + FIRST_WORD_ID)

    def encoder(self, with_table: bool = True) -> Encoder | None:
        if self.encoder_settings is None:
            return None
        pieces = self._lines(layout.PIECES)
        table = None
        if with_table and self.has(layout.PIECE_TABLE):
            table = WordTable.from_bytes(self.file(layout.PIECE_TABLE).read_bytes(), len(pieces))
        return Encoder(self.encoder_settings, pieces, table)

    def _lines(self, name: str) -> tuple[str, ...]:
        return tuple(self.file(name).read_bytes().decode().split("\n")[:-1])

    def data(self) -> ModelData:
        if self.kind != "model":
            raise BiDAFError(f"{self.folder} is an export, which has no Keras weights. Use its model folder.")
        with np.load(self.file(layout.WEIGHTS)) as saved:
            weights = {name: saved[name].astype(np.float32, copy=False) for name in saved}
        training = self.manifest.get("training")
        return ModelData(
            self.config, self.words(), self.word_table(), weights, self.calibration, training, self.encoder()
        )


def _find_manifest(path: Path) -> Path:
    if not path.exists():
        raise BiDAFError(f"The model {path} does not exist.")
    if path.is_file():
        raise BiDAFError(f"{path} is not a model folder, an export's folder or a .keras file.")
    if manifest := layout.manifest_in(path):
        return manifest
    raise BiDAFError(f"{path} is not a model folder or an export: it has no {layout.MANIFEST}.")
