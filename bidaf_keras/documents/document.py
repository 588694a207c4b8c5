"""A text prepared for questions."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from bidaf_keras.documents.passages import Passages
from bidaf_keras.documents.places import Places
from bidaf_keras.documents.prose import Prose, write_prose
from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.layout import Layout
from bidaf_keras.formats.limits import MAX_DOCUMENT_CHARACTERS
from bidaf_keras.formats.loading import Loaded, load_file, text_layout
from bidaf_keras.support.once import once
from bidaf_keras.text.tokens import is_blank


class Document:
    """A text of any length. It is split and indexed once, however many questions are asked.

    Args:
        text: Plain text or Markdown.
        source: A name that answers from this document carry.
        metadata: Anything else that they should carry, such as an id. The model never reads it.

    >>> note = Document("# Warranty\\n\\nIt lasts two years.", source="manual", metadata={"id": 7})
    >>> note.source, note.metadata
    ('manual', {'id': 7})
    """

    def __init__(self, text: str, source: str | None = None, metadata: Mapping[str, Any] | None = None) -> None:
        name = source or "The context"
        if not isinstance(text, str):
            raise TypeError(f"A context must be a string or a Document. Received: {type(text).__name__}")
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise BiDAFError(f"{name} has {len(text):,} characters; the limit is {MAX_DOCUMENT_CHARACTERS:,}.")
        if is_blank(text):
            raise BiDAFError(f"{name} is blank.")
        if metadata is not None and not isinstance(metadata, Mapping):
            raise TypeError(f"A document's metadata must be a dict. Received: {type(metadata).__name__}")
        self.text = text
        self.source = source
        self.metadata = dict(metadata or {})
        self.page_starts: list[tuple[int, int | None]] = []  # known once the prose is written
        # Kept for retrieval/: the last retriever of this document alone, and of a list that began with it.
        self.retrievers: dict[bool, Any] = {}

    @classmethod
    def from_file(
        cls, path: str | PathLike[str], encoding: str | None = None, metadata: Mapping[str, Any] | None = None
    ) -> "Document":
        """Read a PDF, an office file, an e-book, e-mail, a web page or a text file. Its path becomes the source.

        `text` is a text file's own content, and what was extracted from any other kind.

        Args:
            path: The file, which may be gzipped.
            encoding: That of a text or HTML file. By default it is detected.
            metadata: What its answers should carry besides.
        """
        return cls.from_loaded(load_file(Path(path), encoding), str(path), metadata)

    # The rest is what the package's other parts use, and is no part of the public interface.

    @classmethod
    def from_loaded(cls, loaded: Loaded, source: str | None, metadata: Mapping[str, Any] | None = None) -> "Document":
        document = cls(loaded.text, source, metadata)
        document.__dict__["prose"] = document._write_prose(loaded.layout)
        return document

    @once
    def prose(self) -> Prose:
        return self._write_prose(text_layout(self.text))

    @once
    def passages(self) -> Passages:
        return Passages(self)

    @once
    def places(self) -> Places:
        prose = self.prose  # writing it finds the pages
        return Places(prose, self.page_starts)

    def _write_prose(self, layout: Layout | None) -> Prose:
        if layout is None:
            return Prose.unchanged(self.text)
        self.page_starts = list(layout.pages)
        return write_prose(self.text, layout)
