"""A saved index's folder and its SQLite database, whose transactions make an update whole or nothing."""

import json
import logging
import os
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from bidaf_keras.documents import packing
from bidaf_keras.documents.folders import INDEX_MARK, is_index
from bidaf_keras.documents.passages import Split
from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.saved.records import Catalog, Summary
from bidaf_keras.support.atomic import new_file

_log = logging.getLogger(__name__)

FORMAT_VERSION = 1
UNFINISHED = 0  # the generation of an index whose first build has not ended

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS state (revision TEXT, catalog BLOB);
CREATE TABLE IF NOT EXISTS documents (id INTEGER PRIMARY KEY AUTOINCREMENT, summary BLOB, split BLOB, text BLOB);
CREATE TABLE IF NOT EXISTS staged (file BLOB PRIMARY KEY, stamp TEXT, document INTEGER, refusal TEXT);
CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY, term INTEGER, uses INTEGER, count INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS terms (
    id INTEGER PRIMARY KEY, stem TEXT UNIQUE, uses INTEGER DEFAULT 0, passages INTEGER DEFAULT 0,
    count INTEGER DEFAULT 0
);
CREATE TABLE IF NOT EXISTS postings (key INTEGER PRIMARY KEY, entries BLOB);
"""
_WRITER_SETTINGS = """
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -65536;
PRAGMA journal_size_limit = 4194304;
PRAGMA temp_store = MEMORY;
"""
IN_LIST = "IN (SELECT value FROM json_each(?))"  # for Database.select

_OF_THE_SYSTEM = ("BUSY", "CANTOPEN", "FULL", "IOERR", "LOCKED", "NOLFS", "NOMEM", "PERM", "PROTOCOL", "READONLY")
_BUSY_SECONDS = 30  # SQLite's own locks are held only while it recovers or tidies up
_LOCK_POLL_SECONDS = 0.5


class Damaged(BiDAFError):
    def __init__(self, folder: Path, cause: object) -> None:
        super().__init__(
            f"The index {folder} is damaged ({cause}). "
            f"Make it anew with: bidaf index PATH... --output {folder} --rebuild"
        )


class Unwritable(BiDAFError):
    """The index is as it was, and may still be read."""


class Database:
    """Threads may share one that only reads."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._use(connection)

    def _use(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.close = weakref.finalize(self, _close, connection, self._lock)

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        with self._lock:
            return self.connection.execute(sql, parameters).fetchall()

    def select(self, sql: str, values: Iterable[str | int]) -> list[Any]:
        """For a statement that has `IN_LIST`."""
        return self.rows(sql, json.dumps(list(values), ensure_ascii=False))

    def revision(self) -> str | None:
        """Differs between any two states."""
        return next((revision for (revision,) in self.rows("SELECT revision FROM state")), None)

    def catalog(self) -> Catalog:
        return Catalog.unpack(self.rows("SELECT catalog FROM state")[0][0])

    def summary(self, document: int) -> Summary:
        return Summary.unpack(self._record("summary", document))

    def split(self, document: int) -> Split:
        return packing.unpack_split(self._record("split", document))

    def text(self, document: int) -> bytes:
        return self._record("text", document)

    def _record(self, column: str, document: int) -> bytes:
        return self.rows(f"SELECT {column} FROM documents WHERE id = ?", document)[0][0]

    def change(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield

    def shed_log(self) -> None:
        """Let the write-ahead log start over, which it cannot while any reader relies on it.

        A service that always holds some state would otherwise make it grow for ever. This state stays as it is.
        """
        with suppress(sqlite3.Error, OSError, BiDAFError):
            generation = generation_of(self.folder)
            if not _has_log(_database_file(self.folder, generation)):
                return
            fresh = _connect(self.folder, generation, "mode=rw")
            fresh.rows("PRAGMA wal_checkpoint(PASSIVE)")
            fresh.rows("BEGIN")
            if fresh.revision() == self.revision():
                with self._lock:
                    self.close()
                    fresh.close.detach()
                    self._use(fresh.connection)


def _close(connection: sqlite3.Connection, lock: AbstractContextManager[Any]) -> None:
    with lock:  # at exit, a daemon thread may still be reading
        connection.close()


def snapshot(folder: Path) -> Database:
    """The index as it is now. It stays so while it is open, whatever is written meanwhile."""
    generation = generation_of(folder)
    if generation == UNFINISHED:
        raise BiDAFError(f"The index {folder} is not finished. Run the `bidaf index` that began it again, to go on.")
    with reading(folder):
        try:
            return _begin(folder, generation, "mode=rw")
        except sqlite3.OperationalError as error:
            if generation_of(folder) != generation:  # a rebuild has just ended
                return snapshot(folder)
            file = _database_file(folder, generation)
            if not file.exists():
                raise Damaged(folder, f"{file.name} is missing") from None
            if not _is_of_the_system(error) or _has_log(file):
                raise
            # Readers share a file of locks, which cannot be made on a disk that is read-only or full.
            return _begin(folder, generation, "immutable=1")


def _begin(folder: Path, generation: int, mode: str) -> Database:
    database = _connect(folder, generation, mode)
    database.rows("PRAGMA temp_store = MEMORY")
    database.rows("BEGIN")
    if database.revision() is None:
        raise Damaged(folder, "it has no catalog")
    return database


def _connect(folder: Path, generation: int, mode: str) -> Database:
    address = f"{_database_file(folder, generation).absolute().as_uri()}?{mode}"
    connection = sqlite3.connect(address, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    return Database(folder, connection)


@contextmanager
def writer(folder: Path, generation: int) -> Iterator[Database]:
    """For whoever holds the lock."""
    _create_private(_database_file(folder, generation))
    database = _connect(folder, generation, "mode=rw")
    database.close.atexit = False  # a service may stop while its thread writes, which is then as a kill
    try:
        if not database.rows("SELECT 1 FROM sqlite_master WHERE name = 'postings'"):
            database.connection.executescript(_SCHEMA)
        database.connection.executescript(_WRITER_SETTINGS)
        yield database
        with suppress(sqlite3.OperationalError):  # the update stands, and a later one tidies up
            database.connection.executescript("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE);")
    finally:
        database.close()


@contextmanager
def writers_lock(folder: Path, wait: bool) -> Iterator[None]:
    """An empty database's lock, which works on every system and ends with its process."""
    _create_private(folder / "lock")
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
    current = _database_file(folder, generation).name
    for file in folder.glob("documents-*.sqlite*"):
        if not file.name.startswith(current):
            with suppress(OSError):  # Windows keeps a file that is open
                file.unlink()


def discard(folder: Path, generation: int) -> None:
    for file in folder.glob(f"{_database_file(folder, generation).name}*"):
        file.unlink()


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Whatever is wrong with what is stored becomes one error that says so."""
    try:
        yield
    except BiDAFError:
        raise
    except (sqlite3.DatabaseError, zlib.error, LookupError, ValueError, TypeError) as error:
        if _is_of_the_system(error):
            raise BiDAFError(f"Cannot read the index {folder}: {error}.") from error
        raise Damaged(folder, "a record is missing" if isinstance(error, LookupError) else error) from error


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unwritable(f"Cannot write the index {folder}: {error.strerror or error}.") from None
    except sqlite3.DatabaseError as error:
        if _is_of_the_system(error):
            raise Unwritable(f"Cannot write the index {folder}: {error}.") from None
        raise Damaged(folder, error) from error
    except (zlib.error, IndexError) as error:
        raise Damaged(folder, error) from error


def _is_of_the_system(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_OF_THE_SYSTEM)


def _database_file(folder: Path, generation: int) -> Path:
    return folder / f"documents-{generation}.sqlite"


def _has_log(database_file: Path) -> bool:
    log = Path(f"{database_file}-wal")
    return log.exists() and log.stat().st_size > 0


def _create_private(file: Path) -> None:
    """One that exists is not opened, since closing it would drop the locks that SQLite holds in this process."""
    with suppress(FileExistsError):
        os.close(os.open(file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
