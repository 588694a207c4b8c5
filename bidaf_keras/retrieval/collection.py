"""Many documents with one index."""

import logging
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from bidaf_keras.documents.document import Document
from bidaf_keras.documents.folders import UNKNOWN_KIND, find_files
from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.limits import MAX_COLLECTION_CHARACTERS
from bidaf_keras.retrieval.retriever import Retriever
from bidaf_keras.support.progress import Progress
from bidaf_keras.text.tokens import is_blank

_log = logging.getLogger(__name__)

_REASONS_IN_ERROR = 3


class Collection:
    """Documents that are indexed together, once, so that a question takes about as long as on one of them.

    It does not change once it is made, and threads may share it.

    Args:
        documents: Documents or strings. Blank strings are skipped.

    Attributes:
        documents: The documents, in order. An answer's `document` is a position in this tuple.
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
            characters = _within_limit(characters + len(kept[-1].text))
        if not kept:
            raise BiDAFError("The collection has no text.")
        self.documents = tuple(kept)
        self.retriever = Retriever(self.documents)  # for the reader; no part of the public interface
        self.retriever.index  # noqa: B018  (now, so that no question waits for it)

    @classmethod
    def from_paths(
        cls, paths: str | PathLike[str] | Iterable[str | PathLike[str]], encoding: str | None = None
    ) -> "Collection":
        """Read files, and the documents in folders and their subfolders.

        A file that is blank, unreadable or of an unknown kind is logged and listed in `skipped`. A path that does not
        exist is an error, and so is finding nothing to read.

        Args:
            paths: Files and folders, or one of them.
            encoding: That of the text and HTML files. By default it is detected for each.
        """
        paths = [paths] if isinstance(paths, str | PathLike) else paths
        documents, skipped = read_paths([Path(path) for path in paths], encoding)
        collection = cls(documents)
        collection.skipped = skipped
        return collection

    def __len__(self) -> int:
        return len(self.documents)


def read_paths(
    paths: Sequence[Path], encoding: str | None, may_find_nothing: bool = False
) -> tuple[list[Document], dict[str, str]]:
    """The documents at these paths, and why each of the other files was skipped."""
    files, skipped = find_files(paths)
    documents = []
    characters = 0
    with Progress("Reading", len(files)) as bar:
        for done, path in enumerate(files):
            bar.update(done)
            try:
                documents.append(Document.from_file(path, encoding))
            except BiDAFError as error:
                skipped[str(path)] = str(error)
                continue
            characters = _within_limit(characters + len(documents[-1].text))
            if len(files) > 1:
                documents[-1].passages.split  # noqa: B018  (half of the work, so the bar should cover it)
    if not documents and not may_find_nothing:
        raise BiDAFError(_nothing_to_read(paths, skipped))
    _report(skipped)
    return documents, skipped


def _within_limit(characters: int) -> int:
    if characters > MAX_COLLECTION_CHARACTERS:
        raise BiDAFError(f"The documents hold more than the limit of {MAX_COLLECTION_CHARACTERS:,} characters.")
    return characters


def _nothing_to_read(paths: Sequence[Path], skipped: dict[str, str]) -> str:
    if len(paths) == 1 and str(paths[0]) in skipped:
        return skipped[str(paths[0])]
    reasons = sorted(skipped.values(), key=lambda reason: reason.endswith(UNKNOWN_KIND))[:_REASONS_IN_ERROR]
    return " ".join([f"There is no document to read in {', '.join(map(str, paths)) or 'an empty list'}.", *reasons])


def _report(skipped: dict[str, str]) -> None:
    """A folder may hold hundreds of pictures, so those share one line."""
    unknown = [path for path, reason in skipped.items() if reason.endswith(UNKNOWN_KIND)]
    if unknown:
        _log.warning("Skipped, as no known kind of document: %s", ", ".join(unknown))
    for reason in skipped.values():
        if not reason.endswith(UNKNOWN_KIND):
            _log.warning("Skipped: %s", reason)
