"""What the reader needs of a document: its prose, its passages, and where in the text each lies."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bidaf_keras.documents.formats.loading import text_layout
from bidaf_keras.documents.index import PassageIndex, Searchable
from bidaf_keras.documents.layout import BARRIER, Kind, Layout, one_line
from bidaf_keras.documents.literals import compound_spans, name_spans, url_spans
from bidaf_keras.documents.prose import Part, Prose, write_prose
from bidaf_keras.documents.sentences import BLANK_LINE, MAX_SENTENCE_REACH, sentence_around, sentence_ends
from bidaf_keras.documents.splitting import split_passages
from bidaf_keras.documents.words import find_words
from bidaf_keras.support.once import once
from bidaf_keras.text.tokens import Tokenized, has_more_tokens, token_offsets

if TYPE_CHECKING:
    from bidaf_keras.documents.document import Document

# Up to here, one reading beats ranking. Self-attention's cost grows with the square beyond it.
READ_WHOLE_TOKENS = 800

_BARRIER = re.compile(f"{BARRIER}+|{BLANK_LINE.pattern}")
_START = itemgetter(0)
_PROMPTS = ("$", "#")  # a shell's, which are no part of an answer


@dataclass(frozen=True)
class Passage:
    """The part of a document that the model reads at once."""

    document: "Document"
    content: Tokenized  # prose
    bounds: np.ndarray  # (T, 2) where in the document's text an answer that starts or ends at each token does so
    segments: np.ndarray  # (T,) an answer stays within one number, and avoids negative ones
    position: int = 0  # the document's, among those that were asked
    heading: str = ""
    is_literal: np.ndarray | None = None  # (T,) whether a token is in a command, path or address, if any is


class Split(NamedTuple):
    bounds: np.ndarray  # (passages, 2) in the prose
    word_starts: np.ndarray  # in the prose
    searchable: Searchable


class Place(NamedTuple):
    """Where an answer stands."""

    sentence_start: int
    sentence_end: int
    page: int | None
    heading: str | None


class PreparedText:
    """Everything is made on first use. Offsets that come in and go out are those of the document's text."""

    def __init__(self, document: "Document") -> None:
        self._document = document
        self._pages: list[tuple[int, int | None]] = []
        # The index of the last list of documents that began with this one, since lists are often asked again.
        self.last_list: tuple[tuple[Document, ...], PassageIndex] | None = None

    def lay_out(self, layout: Layout | None) -> None:
        self.__dict__["prose"] = self._write(layout)

    @once
    def prose(self) -> Prose:
        return self._write(text_layout(self._document.text))

    def _write(self, layout: Layout | None) -> Prose:
        if layout is None:
            return Prose.unchanged(self._document.text)
        self._pages = list(layout.pages)
        return write_prose(self._document.text, layout)

    @once
    def _headings(self) -> list[Part]:
        return [part for part in self.prose.parts if part.kind is Kind.HEADING]

    @once
    def _titles(self) -> list[Part]:
        """What answers name as their heading."""
        return self._headings or [part for part in self.prose.parts if part.kind is Kind.LABEL]

    @once
    def whole(self) -> Passage | None:
        """The document as one passage, if it is short and has no sections to choose between."""
        prose = self.prose.text
        if len(self._headings) > 1 or (
            len(prose) > 10 * READ_WHOLE_TOKENS and has_more_tokens(prose, READ_WHOLE_TOKENS)
        ):
            return None
        passage = self._passage(0, len(prose), 0)
        return passage if len(passage.bounds) <= READ_WHOLE_TOKENS else None

    @once
    def split(self) -> Split:
        prose = self.prose.text
        offsets = token_offsets(prose)
        starts = np.ascontiguousarray(offsets[:, 0])
        in_tokens = starts.searchsorted(np.array([part[:2] for part in self.prose.parts], np.int32)).tolist()
        parts = [Part(start, end, *part[2:]) for (start, end), part in zip(in_tokens, self.prose.parts, strict=True)]
        sentences = starts.searchsorted(np.fromiter(sentence_ends(prose), np.int32))
        ranges = split_passages(parts, sentences.tolist())
        bounds = np.stack([offsets[ranges[:, 0, 0], 0], offsets[ranges[:, 0, 1] - 1, 1]], axis=1)

        words = find_words(prose, offsets)
        opens_sentence = np.zeros(len(words.ids) + 1, bool)
        opens_sentence[words.tokens.searchsorted(sentences)] = True
        in_words = words.tokens.searchsorted(ranges).astype(np.int32)
        return Split(
            bounds, starts[words.tokens], Searchable(words.spellings, words.ids, opens_sentence[:-1], in_words)
        )

    @once
    def index(self) -> PassageIndex:
        return PassageIndex([self.split.searchable])

    def passage(self, number: int, position: int = 0) -> tuple[Passage, np.ndarray]:
        """One of the split's passages, and for each of its tokens the last of its words to begin by then.

        The model is not shown the passage's heading, which would draw it away from the answer.
        """
        start, end = self.split.bounds[number].tolist()
        passage = self._passage(start, end, position)
        first, last = self.split.searchable.ranges[number, 0].tolist()
        later_words = self.split.word_starts[first + 1 : last]
        return passage, later_words.searchsorted(passage.content.offsets[:, 0] + start, side="right")

    def _passage(self, start: int, end: int, position: int) -> Passage:
        prose = self.prose
        content = Tokenized.of(prose.text[start:end])
        bounds = content.offsets.astype(np.int64) + start
        segments = np.zeros(len(bounds), np.int64)
        if not content.text.isprintable():
            segments += np.searchsorted([one.start() for one in _BARRIER.finditer(content.text)], content.offsets[:, 0])
        heading = _last_before(self._headings, end - 1)
        if heading and heading.start >= start:
            segments[(bounds[:, 0] >= heading.start) & (bounds[:, 0] < heading.end)] = -1

        names = url_spans(content.text)
        if len(prose.parts) > 1:
            names += name_spans(content.text)
            if compounds := compound_spans(content.text):
                _widen(bounds, [(first + start, last + start) for first, last in compounds])
        literals = [(first + start, last + start) for first, last in names]
        commands = prose.commands[bisect_left(prose.commands, (start,)) : bisect_left(prose.commands, (end,))]
        for command_start, _ in commands:
            before = int(bounds[:, 0].searchsorted(command_start)) - 1
            if before >= 0 and content.tokens[before] in _PROMPTS:
                segments[before] = -1
        literals += commands
        is_literal = _widen(bounds, literals) if literals else None
        if prose.offsets:
            bounds, is_added = prose.offsets.to_text(bounds)
            segments[is_added] = -1
        title = one_line(prose.text[heading.start : heading.end]) if heading else ""
        return Passage(self._document, content, bounds, segments, position, title, is_literal)

    def place(self, start: int, end: int) -> Place:
        offsets = self.prose.offsets
        if offsets is None:
            return Place(*sentence_around(self.prose.text, start, end), None, None)
        first, last = offsets.to_prose(start, end)
        low, high = offsets.covering(*self._sentence(first, last))
        pages_before = bisect_right(self._pages, start, key=_START)
        title = _last_before(self._titles, first)
        return Place(
            min(low, start),
            max(high, end),
            self._pages[pages_before - 1][1] if pages_before else None,
            one_line(self.prose.text[title.start : title.end]) if title else None,
        )

    def as_prose(self, start: int, end: int) -> tuple[str, str, str]:
        """An answer's sentence as the model read it: before the answer, the answer, and after it."""
        prose = self.prose
        start, end = prose.offsets.to_prose(start, end) if prose.offsets else (start, end)
        first, last = self._sentence(start, end)
        before, answer, after = (
            part.replace(BARRIER, "") for part in (prose.text[first:start], prose.text[start:end], prose.text[end:last])
        )
        return before, answer, after

    def _sentence(self, start: int, end: int) -> tuple[int, int]:
        """In the prose. A cell is shown from the start of its row, and a description with its option."""
        first, last = sentence_around(self.prose.text, start, end)
        part = _last_before(self.prose.parts, start)
        if part and part.kind in (Kind.ROW, Kind.TERM) and start - part.start <= MAX_SENTENCE_REACH:
            first = min(first, part.start)
        return first, last


def _last_before(parts: Sequence[Part], position: int) -> Part | None:
    count = bisect_right(parts, position, key=_START)
    return parts[count - 1] if count else None


def _widen(bounds: np.ndarray, literals: list[tuple[int, int]]) -> np.ndarray:
    """Gives each token within a literal the bounds of all of it, and says which tokens those are."""
    is_literal = np.zeros(len(bounds), bool)
    literals = sorted(literals, key=lambda span: span[1] - span[0])  # a path may be part of a command
    for (start, end), (first, last) in zip(literals, bounds[:, 0].searchsorted(literals).tolist(), strict=True):
        if first < last:
            bounds[first:last] = min(start, bounds[first, 0]), max(end, bounds[last - 1, 1])
            is_literal[first:last] = True
    return is_literal
