"""Tells an index that is damaged from one that the system will not let us read or write."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bidaf_keras.errors import BiDAFError

_OF_THE_SYSTEM = ("BUSY", "CANTOPEN", "FULL", "IOERR", "LOCKED", "NOLFS", "NOMEM", "PERM", "PROTOCOL", "READONLY")


class Damaged(BiDAFError):
    def __init__(self, folder: Path, cause: object) -> None:
        super().__init__(
            f"The index {folder} is damaged ({cause}). "
            f"Make it anew with: bidaf index PATH... --output {folder} --rebuild"
        )


class Unwritable(BiDAFError):
    """The index is as it was, and may still be read."""


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Whatever is wrong with what is stored becomes one error that says so."""
    try:
        yield
    except BiDAFError:
        raise
    except (sqlite3.DatabaseError, zlib.error, LookupError, ValueError, TypeError) as error:
        if is_of_the_system(error):
            raise BiDAFError(f"Cannot read the index {folder}: {error}.") from error
        raise Damaged(folder, "a record is missing" if isinstance(error, LookupError) else error) from error


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unwritable(f"Cannot write the index {folder}: {error.strerror or error}.") from None
    except sqlite3.DatabaseError as error:
        if is_of_the_system(error):
            raise Unwritable(f"Cannot write the index {folder}: {error}.") from None
        raise Damaged(folder, error) from error
    except (zlib.error, IndexError) as error:
        raise Damaged(folder, error) from error


def is_of_the_system(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_OF_THE_SYSTEM)
