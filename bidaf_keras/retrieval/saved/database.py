"""A saved index's SQLite database, whose transactions make an update whole or nothing."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from bidaf_keras.documents import packing
from bidaf_keras.documents.passages import Split
from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.saved.faults import Damaged, is_of_the_system, reading
from bidaf_keras.retrieval.saved.files import UNFINISHED, create_private, database_file, generation_of, has_log, publish
from bidaf_keras.retrieval.saved.records import Catalog, PassageWords, Summary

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
CREATE TABLE IF NOT EXISTS passages (key INTEGER PRIMARY KEY, words BLOB);
"""
_WRITER_SETTINGS = """
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -65536;
PRAGMA journal_size_limit = 4194304;
PRAGMA temp_store = MEMORY;
"""
IN_LIST = "IN (SELECT value FROM json_each(?))"  # for Database.select

_KEYS_A_DOCUMENT = 1 << 32  # a passage's key is its document times this, plus its number
_BUSY_SECONDS = 30  # SQLite's own locks are held only while it recovers or tidies up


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

    def passage_words(self, passages: Sequence[tuple[int, int]]) -> list[PassageWords]:
        """For each pair of a document and a passage's number."""
        keys = [document * _KEYS_A_DOCUMENT + number for document, number in passages]
        sql = f"SELECT key, words FROM passages WHERE key {IN_LIST}"
        stored = dict(self.select(sql, keys)) if self.has_table("passages") else {}
        # A document that was stored in format 1 has no such rows.
        whole = cache(lambda document: (self.split(document), self.summary(document)))
        return [
            PassageWords.unpack(stored[key]) if key in stored else PassageWords.of(*whole(document), number)
            for key, (document, number) in zip(keys, passages, strict=True)
        ]

    def has_table(self, name: str) -> bool:
        return bool(self.rows("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def _record(self, column: str, document: int) -> bytes:
        return self.rows(f"SELECT {column} FROM documents WHERE id = ?", document)[0][0]

    def change(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.connection.executemany(sql, rows)

    def insert_document(self, records: Sequence[bytes]) -> int:
        """Takes what `document_records` gave, and gives the document's id."""
        summary, split, text, *passages = records
        self.rows("INSERT INTO documents VALUES (NULL, ?, ?, ?)", summary, split, text)
        [(document,)] = self.rows("SELECT last_insert_rowid()")
        self.change("INSERT INTO passages VALUES (?, ?)", enumerate(passages, document * _KEYS_A_DOCUMENT))
        return document

    def delete_documents(self, documents: Iterable[int]) -> None:
        for document in documents:
            first = document * _KEYS_A_DOCUMENT
            self.rows("DELETE FROM documents WHERE id = ?", document)
            self.rows("DELETE FROM passages WHERE key >= ? AND key < ?", first, first + _KEYS_A_DOCUMENT)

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
            if not has_log(database_file(self.folder, generation)):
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
            file = database_file(folder, generation)
            if not file.exists():
                raise Damaged(folder, f"{file.name} is missing") from None
            if not is_of_the_system(error) or has_log(file):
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
    address = f"{database_file(folder, generation).absolute().as_uri()}?{mode}"
    connection = sqlite3.connect(address, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    return Database(folder, connection)


@contextmanager
def writer(folder: Path, generation: int, is_published: bool) -> Iterator[Database]:
    """For whoever holds the lock."""
    create_private(database_file(folder, generation))
    database = _connect(folder, generation, "mode=rw")
    database.close.atexit = False  # a service may stop while its thread writes, which is then as a kill
    try:
        if not database.has_table("passages"):  # it is new, or of format 1
            if is_published:
                publish(folder, generation)  # first, so that no older release writes to it again
            database.connection.executescript(_SCHEMA)
        database.connection.executescript(_WRITER_SETTINGS)
        yield database
        with suppress(sqlite3.OperationalError):  # the update stands, and a later one tidies up
            database.connection.executescript("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE);")
    finally:
        database.close()
