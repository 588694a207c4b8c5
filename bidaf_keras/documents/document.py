"""A text prepared for questions."""

import re
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bidaf_keras.documents.markup import BLANK_LINE, HIDDEN, hide_markup, url_spans
from bidaf_keras.documents.ranking import PassageIndex
from bidaf_keras.documents.sentences import sentence_around
from bidaf_keras.documents.splitting import split_passages
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.files import MEGABYTE, read_text
from bidaf_keras.text.tokens import Tokenized, has_more_tokens, is_blank, token_offsets, tokenize

MAX_DOCUMENT_CHARACTERS = 50_000_000
MAX_DOCUMENT_BYTES = 100 * MEGABYTE
# Up to here, one reading beats ranking. Self-attention's cost grows with the square beyond it.
READ_WHOLE_TOKENS = 800

_BARRIER = re.compile(f"{HIDDEN}+|{BLANK_LINE.pattern}")


@dataclass(frozen=True)
class Passage:
    """The part of a document that the model reads at once."""

    document: "Document"
    content: Tokenized
    start: int  # where `content.text` begins in the document
    bounds: np.ndarray  # (T, 2) where in the document an answer that starts or ends at each token does so
    segments: np.ndarray  # (T,) an answer stays within one number, and avoids negative ones


class Document:
    """A text of any length. It is split and indexed once, however many questions are asked.

    Args:
        text: Plain text or Markdown.
        source: A name that answers from this document carry.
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
        """Read a text file in any common encoding, gzipped or not. Its path becomes the source."""
        return cls(read_text(Path(path), MAX_DOCUMENT_BYTES, encoding), str(path))


def prepared(document: Document) -> "PreparedText":
    return document._prepared  # noqa: SLF001  (this module's own class)


class Split(NamedTuple):
    bounds: np.ndarray  # (passages, 2) in code points
    index: PassageIndex


class PreparedText:
    """What the reader needs of a document. The costly parts are made on first use."""

    def __init__(self, document: Document) -> None:
        self._document = document
        text = document.text
        self._prose, self._headings = hide_markup(text)
        if self._prose is not text and is_blank(self._prose):
            self._prose, self._headings = text, []
        self._urls = np.array(url_spans(self._prose), np.int64).reshape(-1, 2)
        marked = [(heading.start, heading.end) for heading in self._headings if heading.is_marked]
        self._marked_headings = np.array(marked, np.int64).reshape(-1, 2)

    @cached_property
    def whole(self) -> Passage | None:
        """The document as one passage, if it is short enough."""
        if len(self._prose) > 10 * READ_WHOLE_TOKENS and has_more_tokens(self._prose, READ_WHOLE_TOKENS):
            return None
        passage = self.passage(0, len(self._prose))
        return passage if len(passage.bounds) <= READ_WHOLE_TOKENS else None

    @cached_property
    def split(self) -> Split:
        offsets = token_offsets(self._prose)
        ranges, sentence_ends = split_passages(self._prose, offsets, self._headings)
        # In slices, because a million offsets as Python lists would take most of the memory.
        slices = (offsets[first : first + 10_000].tolist() for first in range(0, len(offsets), 10_000))
        tokens = (self._prose[start:end] for spans in slices for start, end in spans)
        bounds = np.stack([offsets[ranges[:, 0, 0], 0], offsets[ranges[:, 0, 1] - 1, 1]], axis=1)
        return Split(bounds, PassageIndex(tokens, ranges, sentence_ends))

    def passage(self, start: int, end: int) -> Passage:
        text = self._prose[start:end]
        tokens, offsets = tokenize(text)
        bounds = offsets.astype(np.int64) + start
        segments = np.zeros(len(tokens), np.int64)
        if not text.isprintable():
            segments += np.searchsorted([match.start() for match in _BARRIER.finditer(text)], offsets[:, 0])
        if len(self._marked_headings):
            in_heading = _enclosing(self._marked_headings, bounds[:, 0]) >= 0
            segments[in_heading & ~in_heading.all()] = -1
        if len(self._urls):
            urls = _enclosing(self._urls, bounds[:, 0])
            inside = urls >= 0
            bounds[inside, 0] = self._urls[urls[inside], 0]
            bounds[inside, 1] = np.maximum(self._urls[urls[inside], 1], bounds[inside, 1])
        return Passage(self._document, Tokenized(text, tokens, offsets), start, bounds, segments)

    def sentence(self, start: int, end: int) -> tuple[int, int]:
        return sentence_around(self._prose, start, end)


def _enclosing(spans: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """For each position, the index of the span that holds it, or -1. The spans are sorted and apart."""
    index = np.searchsorted(spans[:, 0], positions, side="right") - 1
    return np.where(positions < spans[index, 1], index, -1)
