"""The folders that hold a model: a manifest and the files that it lists. See docs/formats.md."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras import __version__
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.text.vocabulary import FIRST_WORD_ID, Vocabulary, WordTable

FORMAT_VERSION = 2
BUNDLED = Path(__file__).parent / "pretrained"

MANIFEST = "bidaf.json"
SAVED_MODEL_MANIFEST = f"assets.extra/{MANIFEST}"
VOCABULARY = "vocabulary.txt"
WORD_TABLE = "word_table.bin"
WEIGHTS = "weights.npz"
ONNX_GRAPH = "model.onnx"
LEARNING_CURVE = "learning_curve.png"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_version(version: Any, name: object) -> None:
    if type(version) is not int:
        raise BiDAFError(f"{name} is damaged: it has no format version.")
    if version > FORMAT_VERSION:
        raise BiDAFError(
            f"{name} has format version {version}, from a newer release. "
            f"This release ({__version__}) reads up to version {FORMAT_VERSION}; upgrade to open it."
        )


def saved_model_versions(base: Path) -> list[int]:
    """The version numbers under a TF Serving base folder, in rising order."""
    return sorted(int(path.name) for path in base.glob("*") if path.name.isdecimal())


@dataclass(frozen=True)
class StoredModel:
    """A model folder or an export. Each file is checked against its checksum when it is asked for."""

    folder: Path
    kind: str  # "model", "onnx" or "saved_model"
    config: BiDAFConfig
    manifest: dict[str, Any]

    @classmethod
    def open(cls, name: str | PathLike[str]) -> "StoredModel":
        path = _find_manifest(BUNDLED if name == "bundled" else Path(name))
        folder = path.parents[1] if path.parent.name == "assets.extra" else path.parent
        try:
            manifest = json.loads(path.read_bytes())
            check_version(manifest.get("format_version"), folder)
            if not all(isinstance(checksum, str) for checksum in manifest["files"].values()):
                raise TypeError("a checksum is not text")
            return cls(folder, manifest["kind"], BiDAFConfig(**manifest["config"]), manifest)
        except (json.JSONDecodeError, UnicodeDecodeError, AttributeError, KeyError, TypeError) as error:
            raise BiDAFError(f"{path} is damaged ({type(error).__name__}: {error}).") from None

    def has(self, name: str) -> bool:
        return name in self.manifest["files"]

    def file(self, name: str) -> Path:
        path = self.folder / name
        if not self.has(name) or not path.is_file():
            raise BiDAFError(f"{self.folder} is incomplete: {name} is missing.")
        if sha256(path) != self.manifest["files"][name]:
            raise BiDAFError(
                f"{path} does not match the checksum in {MANIFEST}: "
                "it is truncated, was changed, or belongs to another model."
            )
        return path

    def vocabulary(self, with_table: bool = True) -> Vocabulary:
        words = self.file(VOCABULARY).read_bytes().decode().split("\n")[:-1]
        if not (with_table and self.has(WORD_TABLE)):
            return Vocabulary(words)
        rows = len(words) + FIRST_WORD_ID
        data = self.file(WORD_TABLE).read_bytes()
        scales = np.frombuffer(data, "<f4", count=rows)
        values = np.frombuffer(data, np.int8, offset=scales.nbytes).reshape(rows, -1)
        return Vocabulary(words, WordTable(values, scales))


def _find_manifest(path: Path) -> Path:
    if not path.exists():
        raise BiDAFError(f"The model {path} does not exist.")
    candidates = [path / MANIFEST, path / "onnx" / MANIFEST, path / SAVED_MODEL_MANIFEST]
    for base in (path, path / "saved_model"):
        candidates += [base / str(newest) / SAVED_MODEL_MANIFEST for newest in saved_model_versions(base)[-1:]]
    for candidate in candidates:
        if candidate.is_file():
            return candidate
    raise BiDAFError(f"{path} is not a model folder or an export: it has no {MANIFEST}.")


def check_replaceable(folder: Path, overwrite: bool, kind: str = "model") -> None:
    """Refuse to write over a model unasked, and over anything else at all."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / MANIFEST).is_file():
        raise BiDAFError(f"{folder} exists and is not a model. Choose a new or empty folder.")
    if not overwrite:
        raise BiDAFError(f"{folder} already holds a model. Choose another folder, or ask to overwrite it.")
    if kind != "model" and (folder / WEIGHTS).exists():
        raise BiDAFError(f"{folder} is a model folder, which an export must not replace.")
    ours = {MANIFEST, VOCABULARY, WORD_TABLE, WEIGHTS, ONNX_GRAPH, LEARNING_CURVE}
    others = sorted(path.name for path in folder.iterdir() if path.name not in ours)
    if others:
        raise BiDAFError(f"Overwriting {folder} would delete {', '.join(others)}. Move that away first.")


def write_vocabulary(folder: Path, vocabulary: Vocabulary) -> None:
    (folder / VOCABULARY).write_bytes("".join(f"{word}\n" for word in vocabulary.words).encode())
    if vocabulary.table is not None:
        values, scales = vocabulary.table
        (folder / WORD_TABLE).write_bytes(scales.astype("<f4").tobytes() + values.tobytes())


def write_manifest(folder: Path, kind: str, config: BiDAFConfig, details: dict[str, Any]) -> None:
    """Describe the files now in `folder`. `details` adds calibration and provenance."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    manifest = {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "written_by": f"bidaf_keras {__version__}",
        "config": dataclasses.asdict(config),
        "files": {path.relative_to(folder).as_posix(): sha256(path) for path in files},
        **details,
    }
    path = folder / (SAVED_MODEL_MANIFEST if kind == "saved_model" else MANIFEST)
    path.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
