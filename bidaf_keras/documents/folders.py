"""Finds the documents in folders."""

import logging
import os
import stat
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bidaf_keras.documents.patterns import Patterns
from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.limits import MAX_FILES
from bidaf_keras.formats.loading import is_known_kind

_log = logging.getLogger(__name__)

UNKNOWN_KIND = "is not a known kind of document."
INDEX_MARK = "bidaf-index.json"  # the file by which a saved index's folder is known
_OWN_PAGE = "is a page that `bidaf explain` wrote."
_OWN_PAGE_MARK = b'<meta name="generator" content="bidaf explain">'
_HEAD_BYTES = 512
_REASONS_IN_ERROR = 3
_REASONS_IN_LOG = 10


class Found(NamedTuple):
    """What is at some paths."""

    files: list[str]  # to read, each once and in a fixed order
    skipped: dict[str, str]  # why each of the others is left out
    unreachable: list[str]  # those of the skipped that could not be looked at, or into


class _Entry(NamedTuple):
    path: str
    real_path: str = ""
    problem: str = ""
    is_unreachable: bool = False


def survey(paths: Iterable[Path], patterns: Patterns) -> Found:
    """Opens no file."""
    files: dict[str, str] = {}
    found = Found([], {}, [])
    seen = 0
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where it may not look)
            if not is_there(path):
                raise BiDAFError(f"{path} does not exist.")
            if patterns.choose(path.parent.name, path.name):
                files.setdefault(os.path.realpath(path), str(path))
            continue
        for entry in _walk(path, patterns):
            seen += 1
            if seen > MAX_FILES:
                raise BiDAFError(
                    f"{path} holds more than the limit of {MAX_FILES:,} files. Name a smaller folder, or exclude some."
                )
            if not entry.problem:
                files.setdefault(entry.real_path, entry.path)
                continue
            found.skipped[entry.path] = f"{entry.path} {entry.problem}"
            if entry.is_unreachable:
                found.unreachable.append(entry.path)
    found.files.extend(files.values())
    return found


def is_there(path: Path) -> bool:
    """It may be within an archive."""
    return os.path.lexists(path) or os.path.isfile(path.parent)  # noqa: PTH113


def is_index(path: str | Path) -> bool:
    return os.path.isfile(Path(path, INDEX_MARK))  # noqa: PTH113


def own_pages(files: Iterable[str], named: Iterable[Path]) -> dict[str, str]:
    """An explanation holds a question and its answer, so it would be the best source for that question."""
    wanted = set(map(str, named))
    return {file: f"{file} {_OWN_PAGE}" for file in files if file not in wanted and is_own_page(file)}


def is_own_page(file: str | Path) -> bool:
    if not str(file).lower().endswith((".html", ".htm")) or not os.path.isfile(file):  # noqa: PTH113
        return False
    try:
        with Path(file).open("rb") as page:
            return _OWN_PAGE_MARK in page.read(_HEAD_BYTES)
    except OSError:
        return False


def _walk(top: Path, patterns: Patterns) -> Iterator[_Entry]:
    """Each file below a folder. Hidden files, Word's lock files and saved indexes are not listed."""
    real_top = Path(os.path.realpath(top))
    top_name = top.name or real_top.name
    folders = [""]  # within `top`, each with a slash at its end
    while folders:
        within = folders.pop()
        folder = top / within
        try:
            with os.scandir(folder) as listing:
                entries = sorted((one for one in listing if not one.name.startswith((".", "~$"))), key=lambda e: e.name)
            os.lstat(f"{folder}{os.sep}.")  # a folder may let itself be listed, but not entered
            inner = {entry.name for entry in entries if entry.is_dir(follow_symlinks=False)}
        except OSError as error:
            yield _Entry(str(folder), problem=f"cannot be listed: {error.strerror}.", is_unreachable=True)
            continue
        if any(entry.name == INDEX_MARK for entry in entries):
            continue
        names = sorted(inner, reverse=True)
        folders += [f"{within}{name}/" for name in names if not patterns.excludes(top_name, within + name)]
        # Joined as strings, since making a Path of each would be most of the time that an index takes to check.
        prefix, real_prefix = (str(one / "_")[:-1] for one in (folder, real_top / within))
        for entry in entries:
            if entry.name not in inner and patterns.choose(top_name, within + entry.name):
                yield _look_at(entry, prefix + entry.name, real_prefix + entry.name)


def _look_at(entry: os.DirEntry[str], path: str, real_path: str) -> _Entry:
    try:
        mode = stat.S_IFREG if entry.is_file(follow_symlinks=False) else entry.stat().st_mode
    except FileNotFoundError:
        mode = 0
    except OSError as error:
        return _Entry(path, problem=f"cannot be opened: {error.strerror}.", is_unreachable=True)
    if stat.S_ISDIR(mode):
        return _Entry(path, problem="is a link to a folder, which is followed only where it is named.")
    if not is_known_kind(entry.name):
        return _Entry(path, problem=UNKNOWN_KIND)
    if not stat.S_ISREG(mode):  # reading a pipe or a device might never end
        return _Entry(path, problem="is a broken link or no ordinary file.")
    return _Entry(path, os.path.realpath(path) if entry.is_symlink() else real_path)


def nothing_to_read(paths: Sequence[str | Path], skipped: dict[str, str]) -> BiDAFError:
    if len(paths) == 1 and str(paths[0]) in skipped:
        return BiDAFError(skipped[str(paths[0])])
    reasons = sorted(skipped.values(), key=lambda reason: reason.endswith(UNKNOWN_KIND))[:_REASONS_IN_ERROR]
    summary = f"There is no document to read in {', '.join(map(str, paths)) or 'an empty list'}."
    return BiDAFError(" ".join([summary, *reasons]))


def report_skipped(skipped: dict[str, str], in_full: bool = False) -> None:
    """A folder may hold thousands of pictures, so those are counted by kind."""
    if in_full:
        for reason in skipped.values():
            _log.warning("Skipped: %s", reason)
        return
    kinds = Counter(Path(path).suffix.lower() for path, reason in skipped.items() if reason.endswith(UNKNOWN_KIND))
    if kinds:
        counts = [f"{count:,} {suffix}" for suffix, count in kinds.most_common(_REASONS_IN_LOG)]
        if others := sum(count for _, count in kinds.most_common()[_REASONS_IN_LOG:]):
            counts.append(f"{others:,} others")
        _log.warning("Skipped, as no known kind of document: %s", ", ".join(counts))
    reasons = [reason for reason in skipped.values() if not reason.endswith(UNKNOWN_KIND)]
    for reason in reasons[:_REASONS_IN_LOG]:
        _log.warning("Skipped: %s", reason)
    if more := reasons[_REASONS_IN_LOG:]:
        _log.warning("Skipped %s more. --list-skipped, or a collection's `skipped`, gives them all.", f"{len(more):,}")
