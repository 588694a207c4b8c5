"""A saved index's documents, each loaded when it is wanted."""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, overload

from bidaf_keras.documents import packing
from bidaf_keras.documents.document import Document
from bidaf_keras.retrieval.saved.database import Database
from bidaf_keras.retrieval.saved.faults import reading
from bidaf_keras.retrieval.saved.records import Catalog

_KEPT_CHARACTERS = 5_000_000  # of the documents that stay loaded
_OVERHEAD = 5000  # what any document counts for besides


class SavedDocuments(Sequence[Document]):
    def __init__(self, database: Database, catalog: Catalog, sources: Sequence[str]) -> None:
        self._database = database
        self._ids = catalog.ids
        self._sources = sources
        self._recent = _Recent(_KEPT_CHARACTERS)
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
                stored = int(self._ids[position])
                text, split = self._database.text(stored), self._database.split(stored)
                document = packing.unpack_document(text, split, self._sources[position])
            document = self._in_use.setdefault(position, document)
        self._recent.keep(position, document)
        return document


class _Recent:
    """Holds the documents that were last used, up to a total length. The very last is held whatever its length."""

    def __init__(self, characters: int) -> None:
        self._room = characters
        self._documents: OrderedDict[int, Document] = OrderedDict()
        self._lock = threading.Lock()

    def keep(self, position: int, document: Document) -> None:
        with self._lock:
            if position not in self._documents:
                self._documents[position] = document
                self._room -= len(document.text) + _OVERHEAD
            self._documents.move_to_end(position)
            while self._room < 0 and len(self._documents) > 1:
                _, oldest = self._documents.popitem(last=False)
                self._room += len(oldest.text) + _OVERHEAD
