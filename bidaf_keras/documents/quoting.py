"""Quotations: a document's own text in its own shape, with an answer marked. Never the prose that the model reads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from bidaf_keras.documents.document import Document
from bidaf_keras.documents.outline import NOT_A_ROW, Cell, Outline, Span, Stretch, outline_of
from bidaf_keras.documents.surroundings import cut_after, cut_before, surroundings
from bidaf_keras.formats.layout import Kind

_LONGEST_HEADER_CELL = 200
_MOST_HEADER_ROWS = 5
_REST_OF_LINE = 200
_OWN_BULLET = re.compile(r"[\s>]*+(?:[^\w\s]|\(?[\w.]{1,8}[.)])\s")


class Marked(NamedTuple):
    """A text in three parts, of which the middle one belongs to the answer."""

    before: str
    marked: str
    after: str


@dataclass(frozen=True)
class QuotedCell:
    text: Marked
    columns: int


@dataclass(frozen=True)
class QuotedRow:
    cells: list[QuotedCell]
    is_header: bool


@dataclass(frozen=True)
class Quoted:
    """One block of a quotation."""

    # "table", "gap" where text is left out, "bullet" for an item that has no sign of its own, or a Kind in lower case
    kind: str
    text: Marked | None = None
    rows: list[QuotedRow] = field(default_factory=list)


GAP = Quoted("gap")


def quote_around(document: Document, start: int, end: int, whole_steps: bool = False) -> list[Quoted]:
    """text[start:end], with enough around it to judge it. `whole_steps` is for a question of how to do something."""
    outline = _outline(document)
    spans = surroundings(document.text, outline, start, end, whole_steps)
    return _Quoter(document.text, outline, (start, end)).quote(spans, shows_cuts=True)


def quote(document: Document, span: Span, mark: Span = (0, 0)) -> list[Quoted]:
    """All of a span. A table that began above it gets its header."""
    outline = _outline(document)
    low, high = span
    stretches = map(outline.stretch, range(outline.number_at(low), outline.number_at(high - 1) + 1))
    spans = [(max(low, one.start), min(high, one.end)) for one in stretches if one.start < high and low < one.end]
    return _Quoter(document.text, outline, mark).quote(spans, shows_cuts=False)


def quote_passage(document: Document, passage: Span, mark: Span) -> list[Quoted]:
    """A passage in whole lines. Where the answer is its heading, that comes first."""
    low, high = _whole_lines(document, passage)
    blocks = quote(document, (low, high), mark)
    if not mark[0] < mark[1] <= low:
        return blocks
    heading = _whole_lines(document, mark)
    outline = _outline(document)
    is_right_above = outline.number_at(mark[1] - 1) + 1 >= outline.number_at(passage[0])
    return quote(document, heading, mark) + ([] if is_right_above else [GAP]) + blocks


def widened(document: Document, span: Span, before: int, after: int) -> Span:
    """A span with up to so many more characters on each side. Where it can, it ends between blocks."""
    text, outline = document.text, _outline(document)
    low, high = cut_before(text, 0, span[0], before), cut_after(text, span[1], len(text), after)
    first, last = outline.stretch(outline.number_at(low)), outline.stretch(outline.number_at(high))
    if first.start < low < first.end < span[0]:
        low = first.end
    if span[1] < last.start < high < last.end:
        high = last.start
    return low, high


def _whole_lines(document: Document, span: Span) -> Span:
    """A span with the rest of its first and last line, if that is short. Markup at a passage's edge is not in it."""
    text, (low, high) = document.text, span
    before, after = text[max(0, low - _REST_OF_LINE) : low], text[high : high + _REST_OF_LINE]
    if "\n" in before or len(before) == low:
        low -= len(before.rpartition("\n")[2])
    if "\n" in after or high + len(after) == len(text):
        high += len(after.partition("\n")[0])
    return low, high


def _outline(document: Document) -> Outline:
    return document.prose.outline or outline_of(document.text, [])


class _Quoter:
    def __init__(self, text: str, outline: Outline, mark: Span) -> None:
        self._text = text
        self._outline = outline
        self._mark = mark

    def quote(self, spans: list[Span], shows_cuts: bool) -> list[Quoted]:
        """Each span lies within one stretch of the outline."""
        blocks: list[Quoted] = []
        open_table = NOT_A_ROW
        previous = None
        for span in spans:
            number = self._outline.number_at(span[0])
            stretch = self._outline.stretch(number)
            is_row = stretch.table != NOT_A_ROW
            # A row under its header needs no sign that others were left out.
            follows = previous is None or number == previous + 1 or (is_row and stretch.table == previous + 1)
            if shows_cuts and not (follows and span[0] <= stretch.start) and blocks[-1:] != [GAP]:
                blocks.append(GAP)
            if not is_row:
                blocks.append(Quoted(self._kind(stretch, span), self._marked([span])))
            else:
                if stretch.table != open_table or blocks[-1] is GAP:
                    blocks.append(Quoted("table", rows=list(self._header_above(number, stretch))))
                blocks[-1].rows.append(self._row(stretch, span))
            if shows_cuts and span[1] < stretch.end:
                blocks.append(GAP)
            open_table, previous = stretch.table, number
        return blocks

    def _kind(self, stretch: Stretch, span: Span) -> str:
        lacks_bullet = (
            stretch.kind is Kind.ITEM and span[0] == stretch.start and not _OWN_BULLET.match(self._text, *span)
        )
        return "bullet" if lacks_bullet else stretch.kind.name.lower()

    def _header_above(self, number: int, row: Stretch) -> Iterator[QuotedRow]:
        if row.header != NOT_A_ROW:
            for header in map(self._outline.stretch, range(row.header, min(number, row.header + _MOST_HEADER_ROWS))):
                if not header.is_header:
                    return
                yield self._row(header, (header.start, header.end), _LONGEST_HEADER_CELL)

    def _row(self, row: Stretch, span: Span, longest: int | None = None) -> QuotedRow:
        cells = []
        column = 0
        for cell in self._outline.cells(row):
            cells += [QuotedCell(Marked("", "", ""), 1)] * (cell.first_column - column)
            cells.append(QuotedCell(self._cell_text(cell, span, longest), cell.end_column - cell.first_column))
            column = cell.end_column
        return QuotedRow(cells, row.is_header)

    def _cell_text(self, cell: Cell, span: Span, longest: int | None) -> Marked:
        """What a span holds of a cell, with dots where that is not all of it."""
        low, high = span
        shown = [(max(start, low), min(end, high)) for start, end in cell.spans]
        if longest:
            shown = [(start, min(end, start + longest)) for start, end in shown]
        before, marked, after = self._marked([(start, end) for start, end in shown if start < end])
        if shown[0][0] > cell.spans[0][0]:
            before = f"… {before}"
        if shown[-1][1] < cell.spans[-1][1]:
            after = f"{after} …"
        return Marked(before, marked, after)

    def _marked(self, spans: list[Span]) -> Marked:
        """The spans' text, one a line."""
        text = "\n".join(self._text[start:end] for start, end in spans)
        marks = []
        done = 0
        for start, end in spans:
            low, high = max(start, self._mark[0]), min(end, self._mark[1])
            if low < high:
                marks += [done + low - start, done + high - start]
            done += end - start + 1
        low, high = (marks[0], marks[-1]) if marks else (len(text), len(text))
        return Marked(text[:low], text[low:high], text[high:])
