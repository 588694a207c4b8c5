"""A document's passages as the model reads them, each token with its place in the document's text."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bidaf_keras.documents.literals import compound_spans, name_spans, url_spans
from bidaf_keras.documents.places import last_before
from bidaf_keras.documents.prose import Part
from bidaf_keras.documents.sentences import BLANK_LINE, sentence_ends
from bidaf_keras.documents.splitting import split_passages
from bidaf_keras.documents.words import find_words
from bidaf_keras.formats.layout import BARRIER, Kind, one_line
from bidaf_keras.support.once import once
from bidaf_keras.text.tokens import Tokenized, has_more_tokens, token_offsets

if TYPE_CHECKING:
    from bidaf_keras.documents.document import Document

# Up to here, one reading beats ranking. Self-attention's cost grows with the square beyond it.
READ_WHOLE_TOKENS = 800

_BARRIER = re.compile(f"{BARRIER}+|{BLANK_LINE.pattern}")
_PROMPTS = ("$", "#")  # a shell's, which are no part of an answer
_NO_ANSWER = -1  # as a segment
_SUFFIXES = re.compile(r"(\.(rst|md|html?))?\.[a-z]\w{0,7}(\.gz)?$", re.IGNORECASE)
_MAX_PAGE_CHARACTERS = 100
_DEFINING = (Kind.TERM, Kind.ROW, Kind.LABEL)
_DEFINED_WORDS = 4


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
    body_start: int = 0  # the tokens before this one are the line `page > heading`


class Split(NamedTuple):
    """A document cut into passages, with the words that they are searched by."""

    bounds: np.ndarray  # (passages, 2) in the prose
    ranges: np.ndarray  # (passages, 4, 2) in words: the passage, then its headings from the nearest outwards
    spellings: list[str]
    words: np.ndarray  # each word's number in `spellings`
    word_starts: np.ndarray  # in the prose
    opens_sentence: np.ndarray  # for each word
    is_defined: np.ndarray  # whether a word is among the first of an option, a defined term, a label or a table's row


class _Tokens(NamedTuple):
    """A `Passage`'s arrays, for some of its tokens."""

    bounds: np.ndarray
    segments: np.ndarray
    is_literal: np.ndarray


class Passages:
    """One document's. With `headings`, each is read after a line `page > heading`."""

    def __init__(self, document: "Document") -> None:
        self._document = document
        self._prose = document.prose
        self._headings = [part for part in self._prose.parts if part.kind is Kind.HEADING]
        self._wholes: dict[bool, Passage | None] = {}

    @property
    def title(self) -> str:
        """The document's first heading, if it has one."""
        return self._line(self._headings[0] if self._headings else None)

    def whole(self, headings: bool = False) -> Passage | None:
        """The document as one passage, if it is short and has no sections to choose between."""
        if headings not in self._wholes:
            self._wholes[headings] = self._whole(headings)
        return self._wholes[headings]

    def _whole(self, headings: bool) -> Passage | None:
        text = self._prose.text
        is_surely_long = len(text) > 10 * READ_WHOLE_TOKENS and has_more_tokens(text, READ_WHOLE_TOKENS)
        if len(self._headings) > 1 or is_surely_long:
            return None
        parts = self._prose.parts
        title_joins_line = headings and parts[0].kind is Kind.HEADING and len(parts) > 1
        passage = self._passage(parts[1].start if title_joins_line else 0, len(text), headings)
        return passage if len(passage.bounds) - passage.body_start <= READ_WHOLE_TOKENS else None

    @once
    def split(self) -> Split:
        prose = self._prose
        offsets = token_offsets(prose.text)
        starts = np.ascontiguousarray(offsets[:, 0])
        in_tokens = starts.searchsorted(np.array([part[:2] for part in prose.parts], np.int32)).tolist()
        parts = [Part(start, end, *part[2:]) for (start, end), part in zip(in_tokens, prose.parts, strict=True)]
        sentences = starts.searchsorted(np.fromiter(sentence_ends(prose.text), np.int32))
        ranges = split_passages(parts, sentences.tolist())
        bounds = np.stack([offsets[ranges[:, 0, 0], 0], offsets[ranges[:, 0, 1] - 1, 1]], axis=1)

        words = find_words(prose.text, offsets)
        opens_sentence = np.zeros(len(words.ids) + 1, bool)
        opens_sentence[words.tokens.searchsorted(sentences)] = True
        is_defined = np.zeros(len(words.ids) + _DEFINED_WORDS, bool)
        definitions = words.tokens.searchsorted([part.start for part in parts if part.kind in _DEFINING])
        is_defined[definitions[:, None] + np.arange(_DEFINED_WORDS)] = True
        in_words = words.tokens.searchsorted(ranges).astype(np.int32)
        return Split(
            bounds,
            in_words,
            words.spellings,
            words.ids,
            starts[words.tokens],
            opens_sentence[:-1],
            is_defined[:-_DEFINED_WORDS],
        )

    def passage(self, number: int, headings: bool = False) -> Passage:
        """One of the split's passages."""
        start, end = self.split.bounds[number].tolist()
        return self._passage(start, end, headings)

    def words_of_tokens(self, number: int, passage: Passage) -> np.ndarray:
        """For each token of the passage's body, the last of its words to begin by then, counted from its first."""
        first, last = self.split.ranges[number, 0].tolist()
        starts = passage.content.offsets[passage.body_start :, 0]
        in_prose = starts - starts[0] + self.split.bounds[number, 0]
        return self.split.word_starts[first + 1 : last].searchsorted(in_prose, side="right")

    def text_bounds(self, number: int) -> tuple[int, int]:
        """Where one of the split's passages lies in the document's text."""
        start, end = self.split.bounds[number].tolist()
        return self._prose.offsets.covering(start, end) if self._prose.offsets else (start, end)

    def wording(self, number: int) -> tuple[str, str]:
        """The heading and the text of one of the split's passages, each on one line."""
        start, end = self.split.bounds[number].tolist()
        return self._line(last_before(self._headings, start)), one_line(self._prose.text[start:end])

    def _line(self, heading: Part | None) -> str:
        return one_line(self._prose.text[heading.start : heading.end]) if heading else ""

    def _passage(self, start: int, end: int, headings: bool) -> Passage:
        text = self._prose.text
        heading = last_before(self._headings, end - 1)
        above = heading if headings and heading and heading.start < start else None
        page = page_name(self._document.source) if headings else ""
        # A heading keeps its length in the line, so that its tokens map back.
        heading_text = re.sub(r"\s", " ", text[above.start : above.end]) if above else ""
        line = " > ".join(name for name in (page, heading_text) if name)
        lead = f"{line}\n" if line else ""

        content = Tokenized.of(lead + text[start:end])
        heading_offset = len(line) - len(heading_text)
        heading_start, body_start = content.offsets[:, 0].searchsorted([heading_offset, len(lead)]).tolist()
        body_offsets = content.offsets[body_start:] - len(lead)
        # A model that was trained without headings is drawn away from the answer by one.
        barred = heading if heading and not headings and heading.start >= start else None
        tokens = self._locate(start, end, body_offsets, content.tokens[body_start:], barred)
        if above:
            offsets = content.offsets[heading_start:body_start] - heading_offset
            of_heading = self._locate(above.start, above.end, offsets, content.tokens[heading_start:body_start])
            own_segment = tokens.segments.max() + 1
            of_heading.segments[of_heading.segments >= 0] = own_segment
            tokens = _joined(of_heading, tokens)
        if page:
            nowhere = np.full((heading_start, 2), tokens.bounds[0, 0])
            of_page = _Tokens(nowhere, np.full(heading_start, _NO_ANSWER), np.zeros(heading_start, bool))
            tokens = _joined(of_page, tokens)

        return Passage(
            self._document,
            content,
            tokens.bounds,
            tokens.segments,
            heading=self._line(heading),
            is_literal=tokens.is_literal if tokens.is_literal.any() else None,
            body_start=body_start,
        )

    def _locate(
        self, start: int, end: int, offsets: np.ndarray, tokens: list[str], barred: Part | None = None
    ) -> _Tokens:
        """For the tokens of a stretch of the prose, whose `offsets` count from its start."""
        prose = self._prose
        text = prose.text[start:end]
        bounds = offsets.astype(np.int64) + start
        segments = np.zeros(len(bounds), np.int64)
        if not text.isprintable():
            segments += np.searchsorted([barrier.start() for barrier in _BARRIER.finditer(text)], offsets[:, 0])
        if barred:
            segments[(bounds[:, 0] >= barred.start) & (bounds[:, 0] < barred.end)] = _NO_ANSWER

        names = url_spans(text)
        if len(prose.parts) > 1:
            names += name_spans(text)
            _widen(bounds, [(first + start, last + start) for first, last in compound_spans(text)])
        literals = [(first + start, last + start) for first, last in names]
        commands = prose.commands[bisect_left(prose.commands, (start,)) : bisect_left(prose.commands, (end,))]
        for command_start, _ in commands:
            before = int(bounds[:, 0].searchsorted(command_start)) - 1
            if before >= 0 and tokens[before] in _PROMPTS:
                segments[before] = _NO_ANSWER
        is_literal = _widen(bounds, [*literals, *commands])
        if prose.offsets:
            bounds, is_added = prose.offsets.to_text(bounds)
            segments[is_added] = _NO_ANSWER
        return _Tokens(bounds, segments, is_literal)


def page_name(source: str | None) -> str:
    """A file's name as words.

    >>> page_name("doc/git-branch.html"), page_name("_sources/os.path.rst.txt")
    ('git branch', 'os.path')
    """
    name = re.split(r"[/\\]", str(source or ""))[-1][-_MAX_PAGE_CHARACTERS:]
    return " ".join(re.sub("[-_]", " ", _SUFFIXES.sub("", name)).split())


def _joined(first: _Tokens, second: _Tokens) -> _Tokens:
    return _Tokens(*(np.concatenate(arrays) for arrays in zip(first, second, strict=True)))


def _widen(bounds: np.ndarray, literals: list[tuple[int, int]]) -> np.ndarray:
    """Gives each token within a literal the bounds of all of it, and says which tokens those are."""
    is_literal = np.zeros(len(bounds), bool)
    if not literals:
        return is_literal
    literals = sorted(literals, key=lambda span: span[1] - span[0])  # a path may be part of a command
    for (start, end), (first, last) in zip(literals, bounds[:, 0].searchsorted(literals).tolist(), strict=True):
        if first < last:
            bounds[first:last] = min(start, bounds[first, 0]), max(end, bounds[last - 1, 1])
            is_literal[first:last] = True
    return is_literal
