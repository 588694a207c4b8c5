"""Writes that either happen whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bidaf_keras.errors import BiDAFError


def _hidden_sibling(path: Path, suffix: str) -> Path:
    # Beside its target, because a rename is atomic only within one file system.
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.{suffix}")


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which then takes the place of `path`."""
    if path.is_dir():
        raise BiDAFError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():  # a pipe or device, which must not be replaced
        yield path
        return
    path = path.resolve()
    draft = _hidden_sibling(path, "partial")
    try:
        draft.touch()
        yield draft
        _flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def draft_folder(beside: Path) -> Iterator[Path]:
    """Yield an empty hidden folder, and remove it unless it was renamed."""
    draft = _hidden_sibling(beside.resolve(), "partial")
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish_folder(draft: Path, path: Path, replace: bool = True) -> None:
    """Rename `draft` to `path`. What was there is deleted only once the new folder stands."""
    for file in draft.rglob("*"):
        if file.is_file():
            _flush(file)
    path = path.resolve()
    previous = _hidden_sibling(path, "previous")
    if replace and path.exists():
        path.rename(previous)
    try:
        draft.rename(path)
    except BaseException:
        if previous.exists():
            previous.rename(path)
        raise
    shutil.rmtree(previous, ignore_errors=True)


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    if output.is_file() and any(path.exists() and output.samefile(path) for path in inputs):
        raise BiDAFError(f"{output} is also an input, and would be lost. Choose another output.")
