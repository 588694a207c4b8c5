"""Writes a model folder, and the files that exports share with one."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import sha256
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.support.atomic import check_output, draft_folder, publish_folder
from bidaf_keras.version import __version__

_OWN_FILES = {
    layout.MANIFEST,
    layout.VOCABULARY,
    layout.WORD_TABLE,
    layout.PIECES,
    layout.PIECE_TABLE,
    layout.WEIGHTS,
    layout.ONNX_GRAPH,
    layout.LEARNING_CURVE,
}


def save_model(
    data: ModelData, path: Path, overwrite: bool, extra_files: Mapping[str, bytes | None], **details: Any
) -> None:
    """Write a model folder, whole or not at all. Any of `extra_files` that is None is left out.

    `details` go into the manifest.
    """
    check_replaceable(path, overwrite)
    with draft_folder(path) as draft:
        _write_words(data, draft)
        np.savez_compressed(draft / layout.WEIGHTS, allow_pickle=False, **data.weights)
        for name, content in extra_files.items():
            if content is not None:
                (draft / name).write_bytes(content)
        write_manifest(data, draft, "model", training=data.training, **details)
        publish_folder(draft, path)


def write_onnx_export(data: ModelData, graph: bytes, is_int8: bool, folder: Path) -> None:
    _write_words(data, folder)
    (folder / layout.ONNX_GRAPH).write_bytes(graph)
    write_manifest(data, folder, "onnx", int8=is_int8)


def write_manifest(data: ModelData, folder: Path, kind: str, **details: Any) -> None:
    """Describe the files now in `folder`."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != layout.MANIFEST)
    manifest = {
        "format_version": layout.FORMAT_VERSION,
        "kind": kind,
        "written_by": f"bidaf_keras {__version__}",
        "config": dataclasses.asdict(data.config),
        "encoder": data.encoder and dataclasses.asdict(data.encoder.settings),
        "files": {path.relative_to(folder).as_posix(): sha256(path) for path in files},
        "calibration": data.calibration,
        **details,
    }
    path = folder / (layout.SAVED_MODEL_MANIFEST if kind == "saved_model" else layout.MANIFEST)
    path.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def check_replaceable(folder: Path, overwrite: bool, kind: str = "model") -> None:
    """Refuse to write over a model unasked, and over anything else at all."""
    check_output(folder, [])
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / layout.MANIFEST).is_file():
        raise BiDAFError(f"{folder} exists and is not a model. Choose a new or empty folder.")
    if not overwrite:
        raise BiDAFError(f"{folder} already holds a model. Choose another folder, or ask to overwrite it.")
    if kind != "model" and (folder / layout.WEIGHTS).exists():
        raise BiDAFError(f"{folder} is a model folder, which an export must not replace.")
    others = sorted(path.name for path in folder.iterdir() if path.name not in _OWN_FILES)
    if others:
        raise BiDAFError(f"Overwriting {folder} would delete {', '.join(others)}. Move that away first.")


def _write_words(data: ModelData, folder: Path) -> None:
    (folder / layout.VOCABULARY).write_bytes("".join(f"{word}\n" for word in data.words).encode())
    if data.table is not None:
        (folder / layout.WORD_TABLE).write_bytes(data.table.to_bytes())
    if data.encoder is not None:
        (folder / layout.PIECES).write_bytes("".join(f"{piece}\n" for piece in data.encoder.pieces).encode())
        if data.encoder.table is not None:
            (folder / layout.PIECE_TABLE).write_bytes(data.encoder.table.to_bytes())
