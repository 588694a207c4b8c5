"""Many documents with one index."""

import logging
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bidaf_keras.documents.document import Document
from bidaf_keras.documents.folders import report_skipped
from bidaf_keras.documents.patterns import Patterns
from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.retriever import Retriever
from bidaf_keras.retrieval.sources import Contents, Sources, within_limit
from bidaf_keras.text.tokens import is_blank

if TYPE_CHECKING:
    from bidaf_keras.retrieval.saved.opening import SavedState

_log = logging.getLogger(__name__)


class Collection:
    """Documents that are indexed together, once, so that a question takes about as long as on one of them.

    It does not change once it is made, and threads may share it.

    Args:
        documents: Documents or strings. Blank strings are skipped.

    Attributes:
        documents: The documents, in order. An answer's `document` is a position in this sequence.
        skipped: For each file or text that was left out, a message that says why.

    >>> from bidaf_keras import Reader
    >>> notes = Collection(["The mill opened in 1934.", Document("The yard opened in 1967.", source="yard")])
    >>> answer = Reader.load().answer("When did the yard open?", notes)
    >>> answer.answer, answer.source, answer.document
    ('1967', 'yard', 1)
    """

    def __init__(self, documents: Iterable[Document | str]) -> None:
        if isinstance(documents, str | Document | PathLike):
            raise TypeError("A Collection takes a list of documents or texts. For files, use Collection.from_paths.")
        self.skipped: dict[str, str] = {}
        kept = []
        characters = 0
        for position, text in enumerate(documents):
            if isinstance(text, str) and is_blank(text):
                self.skipped[f"Text {position}"] = f"Text {position} is blank."
                continue
            kept.append(text if isinstance(text, Document) else Document(text))
            characters = within_limit(characters + len(kept[-1].text))
        if not kept:
            raise BiDAFError("The collection has no text.")
        self.documents: Sequence[Document] = tuple(kept)
        # For the package's other parts; no part of the public interface.
        self.sources: Sequence[str | None] = [document.source for document in kept]
        self.retriever = Retriever(self.documents)
        self.retriever.index  # noqa: B018  (now, so that no question waits for it)
        self._saved: SavedState | None = None

    @classmethod
    def from_paths(
        cls,
        paths: str | PathLike[str] | Iterable[str | PathLike[str]],
        encoding: str | None = None,
        *,
        include: str | Iterable[str] = (),
        exclude: str | Iterable[str] = (),
        index: str | PathLike[str] | None = None,
    ) -> "Collection":
        """Read files, and the documents in folders and their subfolders, on all cores.

        A file that is blank, unreadable or of an unknown kind is logged and listed in `skipped`. A path that does not
        exist is an error, and so is finding nothing to read.

        Args:
            paths: Files and folders, or one of them. A saved index among them is brought up to date and opened.
            encoding: That of the text and HTML files. By default it is detected for each.
            include: Patterns like those of .gitignore, such as `*.md`. If there are any, only what matches is read.
            exclude: Patterns for what is not read.
            index: A folder in which to make or update a saved index, so that only new and changed files are read.
                It holds the documents' text.
        """
        given = [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
        patterns = Patterns(include, exclude)
        if index is None:
            return cls.from_contents(Sources(given, encoding, patterns).read())
        from bidaf_keras.retrieval.saved.opening import made_from, recipe_for

        state, warnings = made_from(Path(index), recipe_for(given, patterns, encoding))
        for warning in warnings:
            _log.warning("%s", warning)
        collection = cls.from_contents(Contents.of_index(state))
        report_skipped(collection.skipped)
        return collection

    @classmethod
    def open(
        cls, index: str | PathLike[str], *, include: str | Iterable[str] = (), exclude: str | Iterable[str] = ()
    ) -> "Collection":
        """Open a saved index as it was last updated. Later updates do not change the collection.

        Its documents stay on disk until they are wanted, and their files need not exist any more.

        Args:
            index: What `bidaf index` or `from_paths` made.
            include: Patterns as for `from_paths`. If there are any, only the documents that match are asked.
            exclude: Patterns for the documents that are not asked.
        """
        from bidaf_keras.retrieval.saved.opening import SavedState

        return cls.from_contents(Contents.of_index(SavedState(Path(index), Patterns(include, exclude))))

    def __len__(self) -> int:
        return len(self.documents)

    # The rest is what the package's other parts use, and is no part of the public interface.

    @classmethod
    def from_contents(cls, contents: Contents) -> "Collection":
        if contents.saved is None:
            collection = cls(contents.documents)
        else:
            collection = cls.__new__(cls)
            collection.use_index(contents.saved)
        collection.skipped = dict(contents.skipped)
        return collection

    def use_index(self, saved: "SavedState") -> None:
        self._saved = saved
        self.documents, self.sources, self.retriever = saved.documents, saved.sources, saved.retriever

    def __getstate__(self) -> dict[str, Any]:
        """A saved index is pickled by its name."""
        return {"_saved": self._saved, "skipped": self.skipped} if self._saved else vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._saved:
            self.use_index(self._saved)
