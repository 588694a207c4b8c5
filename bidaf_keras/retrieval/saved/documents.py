"""A saved index's documents, each loaded when it is wanted."""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, Generic, TypeVar, overload

from bidaf_keras.documents import packing
from bidaf_keras.documents.document import Document
from bidaf_keras.documents.passages import Split
from bidaf_keras.retrieval.saved.database import Database, reading
from bidaf_keras.retrieval.saved.records import Catalog, Summary

Value = TypeVar("Value")

# The characters of the documents that stay loaded.
_KEPT_SPLITS = 20_000_000
_KEPT_DOCUMENTS = 5_000_000
_OVERHEAD = 5000  # what any document counts for besides


class SavedDocuments(Sequence[Document]):
    def __init__(self, database: Database, catalog: Catalog, sources: Sequence[str]) -> None:
        self._database = database
        self._ids, self._characters = catalog.ids, catalog.characters
        self._sources = sources
        self._splits: _Recent[tuple[Split, Summary]] = _Recent(_KEPT_SPLITS)
        self._recent: _Recent[Document] = _Recent(_KEPT_DOCUMENTS)
        # A position gives the same object for as long as anything holds it.
        self._in_use: weakref.WeakValueDictionary[int, Document] = weakref.WeakValueDictionary()

    def __len__(self) -> int:
        return len(self._sources)

    @overload
    def __getitem__(self, position: int) -> Document: ...

    @overload
    def __getitem__(self, position: slice) -> tuple[Document, ...]: ...

    def __getitem__(self, position: Any) -> Any:
        position = range(len(self))[position]
        if isinstance(position, range):
            return tuple(self[one] for one in position)
        if (document := self._in_use.get(position)) is None:
            with reading(self._database.folder):
                text = self._database.text(int(self._ids[position]))
                document = packing.unpack_document(text, self.words(position)[0], self._sources[position])
            document = self._in_use.setdefault(position, document)
        self._recent.keep(position, document, int(self._characters[position]))
        return document

    def words(self, position: int) -> tuple[Split, Summary]:
        """What the ranking needs, which is much quicker to load than the document."""
        if (found := self._splits.get(position)) is None:
            document = int(self._ids[position])
            found = self._database.split(document), self._database.summary(document)
        self._splits.keep(position, found, int(self._characters[position]))
        return found


class _Recent(Generic[Value]):
    """The values that were last used, up to a total size. The very last is kept whatever its size."""

    def __init__(self, size: int) -> None:
        self._room = size
        self._values: OrderedDict[int, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: int) -> Value | None:
        with self._lock:
            return self._values[key][0] if key in self._values else None

    def keep(self, key: int, value: Value, size: int) -> None:
        with self._lock:
            if key not in self._values:
                self._values[key] = value, size + _OVERHEAD
                self._room -= size + _OVERHEAD
            self._values.move_to_end(key)
            while self._room < 0 and len(self._values) > 1:
                self._room += self._values.popitem(last=False)[1][1]
