"""A saved index's folder: the mark that names its database, and the writer's lock."""

import json
import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from bidaf_keras.documents.folders import INDEX_MARK, is_index
from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.saved.faults import Damaged, Unwritable
from bidaf_keras.support.atomic import new_file

_log = logging.getLogger(__name__)

FORMAT_VERSION = 2
UNFINISHED = 0  # the generation of an index whose first build has not ended

_LOCK_POLL_SECONDS = 0.5


@contextmanager
def writers_lock(folder: Path, wait: bool) -> Iterator[None]:
    """An empty database's lock, which works on every system and ends with its process."""
    create_private(folder / "lock")
    with closing(sqlite3.connect(folder / "lock", 0, isolation_level=None)) as lock:
        has_waited = False
        while True:
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                if not wait:
                    raise Unwritable(f"Another process is updating the index {folder}.") from None
                if not has_waited:
                    _log.warning("Waiting for another process that is updating the index %s.", folder)
                    lock.execute(f"PRAGMA busy_timeout = {int(1000 * _LOCK_POLL_SECONDS)}")
                has_waited = True
        yield


def make_folder(folder: Path) -> None:
    """Only its owner may enter it, since it holds the documents' text."""
    if is_index(folder):
        return
    own = (f".{INDEX_MARK}.", INDEX_MARK, "lock")  # of a start that was killed, or that runs beside this one
    if folder.exists() and not (folder.is_dir() and all(one.name.startswith(own) for one in folder.iterdir())):
        raise BiDAFError(f"{folder} exists and is not an index. Choose another name for the index.")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # some file systems have no permissions
        folder.chmod(0o700)
    with writers_lock(folder, wait=True):
        if not is_index(folder):
            publish(folder, UNFINISHED)


def generation_of(folder: Path) -> int:
    """Which database is the index's. A rebuild fills the next one, and then names it."""
    try:
        mark = json.loads((folder / INDEX_MARK).read_bytes())
        version = int(mark["format_version"])
        generation = int(mark["generation"]) if version <= FORMAT_VERSION else None
    except (FileNotFoundError, NotADirectoryError):
        problem = "is not an index. `bidaf index` makes one" if folder.exists() else "does not exist"
        raise BiDAFError(f"{folder} {problem}.") from None
    except OSError as error:
        raise BiDAFError(f"Cannot read the index {folder}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise Damaged(folder, f"{INDEX_MARK} cannot be understood") from None
    if generation is None:
        raise BiDAFError(f"The index {folder} is from a newer release (format {version}). Upgrade this package.")
    return generation


def publish(folder: Path, generation: int) -> None:
    try:
        with new_file(folder / INDEX_MARK) as draft:
            draft.write_text(json.dumps({"format_version": FORMAT_VERSION, "generation": generation}) + "\n")
            with suppress(OSError):
                draft.chmod(0o600)
    except BiDAFError as error:
        raise Unwritable(str(error)) from None
    current = database_file(folder, generation).name
    for file in folder.glob("documents-*.sqlite*"):
        if not file.name.startswith(current):
            with suppress(OSError):  # Windows keeps a file that is open
                file.unlink()


def discard(folder: Path, generation: int) -> None:
    for file in folder.glob(f"{database_file(folder, generation).name}*"):
        file.unlink()


def database_file(folder: Path, generation: int) -> Path:
    return folder / f"documents-{generation}.sqlite"


def has_log(file: Path) -> bool:
    log = Path(f"{file}-wal")
    return log.exists() and log.stat().st_size > 0


def create_private(file: Path) -> None:
    """One that exists is not opened, since closing it would drop the locks that SQLite holds in this process."""
    with suppress(FileExistsError):
        os.close(os.open(file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
