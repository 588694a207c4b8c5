"""Tells whether a file has changed since it was read, mostly without opening it."""

import hashlib
import os
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import Stemmer

from bidaf_keras.formats.limits import MAX_ILLUSTRATED_BYTES
from bidaf_keras.support.files import file_on_disk
from bidaf_keras.version import __version__

# A file that is written twice within one tick of its file system's clock keeps its times. FAT's tick is the longest.
_TICK_NANOSECONDS = 2_000_000_000
_CODE_THAT_READS = (
    *(f"{part}/**/*.py" for part in ("formats", "documents", "text")),
    "support/files.py",
    "retrieval/pages.py",
    "retrieval/saved/records.py",
)
_DIGEST_FOLLOWS = "#"


class Stamps:
    """A stamp holds a file's size and times, and how it is read. That of a very new file holds its checksum too."""

    def __init__(self, encoding: str | None) -> None:
        self._reading = hashlib.sha256(f"{code_version()} {encoding}".encode()).hexdigest()[:12]

    def of(self, file: str) -> str:
        """To be taken before the file is read."""
        stamp, changed = self._status(file)
        is_new = abs(time.time_ns() - changed) < _TICK_NANOSECONDS
        return f"{stamp}{_DIGEST_FOLLOWS}{_digest(file)}" if is_new else stamp

    def holds(self, stamp: str | None, file: str) -> bool:
        status, _, digest = (stamp or "").partition(_DIGEST_FOLLOWS)
        return status == self._status(file)[0] and (not digest or digest == _digest(file))

    def _status(self, file: str) -> tuple[str, int]:
        try:
            try:
                status = os.stat(file)  # noqa: PTH116  (a Path costs more than the call)
            except NotADirectoryError:
                status = file_on_disk(Path(file)).stat()
        except OSError:
            return "unseen", 0
        # The time of the last change of status tells of an edit that put the old time back, and of new permissions.
        return f"{self._reading} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}", status.st_ctime_ns


@cache
def code_version() -> str:
    """A checksum of the code that reads files, so that nobody has to remember to raise a number."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{__version__} {Stemmer.version()}".encode())
    for pattern in _CODE_THAT_READS:
        for file in sorted(package.glob(pattern)):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _digest(file: str) -> str:
    with suppress(OSError):
        path = file_on_disk(Path(file))
        if path.is_file() and path.stat().st_size <= MAX_ILLUSTRATED_BYTES:
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    return "none"
