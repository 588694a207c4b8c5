"""The served documents at one moment. It never changes, so a service takes up new ones by swapping it whole."""

import hashlib
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from bidaf_keras.documents.document import Document
from bidaf_keras.retrieval.collection import Collection
from bidaf_keras.support.files import file_on_disk

Signature = tuple[int, int, int]


class Served:
    """Making one, and listing it, needs only the documents' names.

    Args:
        paths: The files and folders that the collection was read from. Without them its sources are only names, and
            no file is ever sent.

    Attributes:
        revision: Differs from that of any other state.
        names: Each document's path within the served folder.
        ids: What requests call each document. It stays the same while its source does.
    """

    def __init__(self, collection: Collection, paths: Sequence[Path] = ()) -> None:
        self.collection = collection
        self.revision = secrets.token_hex(8)
        self._sources = collection.sources
        self._folder = _served_folder(paths, [*filter(None, self._sources), *collection.skipped])
        self._signatures = [_signature(Path(source)) if paths and source else None for source in self._sources]
        self.names = [self._name(source) if source else f"Text {place}" for place, source in enumerate(self._sources)]
        self._positions: dict[str, int] = {}
        for position, source in enumerate(self._sources):
            is_unique = source and _id_of(source) not in self._positions
            self._positions[_id_of(source if source and is_unique else f"\0{position}")] = position
        self.ids = list(self._positions)

    def listing(self) -> dict[str, Any]:
        documents = zip(self.ids, self.names, self._sources, strict=True)
        return {
            "documents": [{"id": id_, "name": name, "source": source} for id_, name, source in documents],
            "skipped": [
                {"name": self._name(source), "reason": reason.replace(source, self._name(source))}
                for source, reason in self.collection.skipped.items()
            ],
        }

    def position_of(self, id_: str) -> int:
        if id_ not in self._positions:
            raise HTTPException(404, "This document is not served, or no longer is.")
        return self._positions[id_]

    def document(self, position: int) -> Document:
        return self.collection.documents[position]

    def has_original(self, position: int) -> bool:
        return self._signatures[position] is not None

    def original(self, position: int) -> Path:
        """A document's file, unless it is no longer the one that was read."""
        source = self._sources[position]
        if source is None or not self.has_original(position):
            raise HTTPException(404, "This document has no file.")
        if _signature(Path(source)) != self._signatures[position]:
            raise HTTPException(409, "The file has been changed or removed since the service read it.")
        return Path(source)

    def _name(self, source: str) -> str:
        return source if self._folder is None else _absolute(source).relative_to(self._folder).as_posix()


def _served_folder(paths: Sequence[Path], sources: list[str]) -> Path | None:
    """The folder that was named, or the nearest one that holds all that is served."""
    if not paths:
        return None
    folders = {_absolute(source).parent for source in sources}
    above = {parent for folder in folders for parent in folder.parents}
    try:
        return Path(os.path.commonpath([*folders, *above.intersection(map(_absolute, paths))]))
    except ValueError:  # they are on different drives
        return None


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100  (Path.resolve would follow links out of the folder)


def _id_of(source: str) -> str:
    return hashlib.sha256(source.encode(errors="surrogatepass")).hexdigest()[:20]


def _signature(path: Path) -> Signature | None:
    try:
        status = file_on_disk(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
