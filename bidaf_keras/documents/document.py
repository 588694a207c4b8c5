"""A text prepared for questions."""

from os import PathLike
from pathlib import Path

from bidaf_keras.documents.formats.loading import Loaded, load_file
from bidaf_keras.documents.limits import MAX_DOCUMENT_CHARACTERS
from bidaf_keras.documents.preparation import Passage as Passage
from bidaf_keras.documents.preparation import PreparedText
from bidaf_keras.errors import BiDAFError
from bidaf_keras.text.tokens import is_blank


class Document:
    """A text of any length. It is split and indexed once, however many questions are asked.

    Args:
        text: Plain text or Markdown.
        source: A name that answers from this document carry.

    >>> Document("# Warranty\\n\\nIt lasts two years.", source="manual").source
    'manual'
    """

    def __init__(self, text: str, source: str | None = None) -> None:
        name = source or "The context"
        if not isinstance(text, str):
            raise TypeError(f"A context must be a string or a Document. Received: {type(text).__name__}")
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise BiDAFError(f"{name} has {len(text):,} characters; the limit is {MAX_DOCUMENT_CHARACTERS:,}.")
        if is_blank(text):
            raise BiDAFError(f"{name} is blank.")
        self.text = text
        self.source = source
        self._prepared = PreparedText(self)

    @classmethod
    def from_file(cls, path: str | PathLike[str], encoding: str | None = None) -> "Document":
        """Read a PDF, Word (.docx), HTML, Markdown, reStructuredText or text file. Its path becomes the source.

        `text` is a text file's own content, and what was extracted from any other kind.

        Args:
            path: The file, which may be gzipped.
            encoding: That of a text or HTML file. By default it is detected.
        """
        return laid_out(load_file(Path(path), encoding), str(path), cls)


def laid_out(loaded: Loaded, source: str | None, kind: type[Document] = Document) -> Document:
    """The document that a file's text and layout make."""
    document = kind(loaded.text, source)
    prepared(document).lay_out(loaded.layout)
    return document


def prepared(document: Document) -> PreparedText:
    return document._prepared  # noqa: SLF001  (this module's own class)
