"""Finds the documents in folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.limits import MAX_FILES
from bidaf_keras.formats.loading import is_known_kind

UNKNOWN_KIND = "is not a known kind of document."


def find_files(paths: Iterable[Path]) -> tuple[list[Path], dict[str, str]]:
    """The files to read, each once and in a fixed order, and why each of the others is left out."""
    files: dict[str, Path] = {}
    skipped: dict[str, str] = {}
    seen = 0
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where it may not look)
            is_in_archive = os.path.isfile(path.parent)  # noqa: PTH113
            if not os.path.lexists(path) and not is_in_archive:
                raise BiDAFError(f"{path} does not exist.")
            files.setdefault(os.path.realpath(path), path)
            continue
        for found, problem in _walk(path):
            seen += 1
            if seen > MAX_FILES:
                raise BiDAFError(f"{path} holds more than the limit of {MAX_FILES:,} files. Name a smaller folder.")
            if problem:
                skipped[str(found)] = f"{found} {problem}"
            else:
                files.setdefault(os.path.realpath(found), found)
    return list(files.values()), skipped


def _walk(top: Path) -> Iterator[tuple[Path, str | None]]:
    """Each file below a folder, with why it cannot be read if so. Hidden files and Word's lock files are not listed."""
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted((one for one in listing if not one.name.startswith((".", "~$"))), key=lambda e: e.name)
        except OSError as error:
            yield folder, f"cannot be listed: {error.strerror}."
            continue
        inner = [folder / entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
        folders += inner[::-1]
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield folder / entry.name, _problem(entry)


def _problem(entry: os.DirEntry[str]) -> str | None:
    try:
        if entry.is_dir():
            return "is a link to a folder, which is followed only where it is named."
        if not entry.is_file():  # reading a pipe or a device might never end
            return "is a broken link or no ordinary file."
    except OSError as error:
        return f"cannot be opened: {error.strerror}."
    return None if is_known_kind(entry.name) else UNKNOWN_KIND
