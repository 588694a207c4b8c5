"""The shape of a document's own text: which stretches are paragraphs, code, items and rows. Quotations follow it."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bidaf_keras.formats.layout import Block, Kind, Piece

NOT_A_ROW = -1

# What may stand on a block's first and last line without being read, such as "1. " or "## ".
_LONGEST_MARKER = 40
_REST_OF_LINE = re.compile(rf"[^\r\n\f]{{0,{_LONGEST_MARKER}}}(?![^\r\n\f])")
# A line between blocks is worth showing if it has a word, unless it only opens a block of code.
_LINE_WITH_WORDS = re.compile(r"(?<![^\r\n\f])(?![ \t>]*+(?:```|~~~|\.\. (?:source)?code))[^\w\r\n\f]*+\w[^\r\n\f]*+")

Span = tuple[int, int]
_Located = tuple[int, int, Block]


class Stretch(NamedTuple):
    start: int
    end: int
    kind: Kind
    table: int = NOT_A_ROW  # the number of the stretch that is its table's first row
    header: int = NOT_A_ROW  # that of the first of the rows that name its columns
    is_header: bool = False


class Cell(NamedTuple):
    spans: list[Span]  # several where a drawn table wraps the cell over lines
    first_column: int
    end_column: int


class Outline(NamedTuple):
    """Two arrays of int32, since a document may have millions of cells. Offsets are those of the text."""

    stretches: np.ndarray  # in the text's order, with the fields of a Stretch
    cell_spans: np.ndarray  # the row's start, the cell's first and end column, and the span's start and end

    @property
    def size(self) -> int:
        return len(self.stretches)

    def stretch(self, number: int) -> Stretch:
        start, end, kind, table, header, is_header = self.stretches[number].tolist()
        return Stretch(start, end, Kind(kind), table, header, bool(is_header))

    def number_at(self, position: int) -> int:
        """Of the last stretch to start by then, or else of the first."""
        return max(0, int(self.stretches[:, 0].searchsorted(np.int32(position), side="right")) - 1)

    def cells(self, row: Stretch) -> list[Cell]:
        low, high = self.cell_spans[:, 0].searchsorted(np.array([row.start, row.start + 1], np.int32))
        cells: dict[int, Cell] = {}
        for _, first_column, end_column, start, end in self.cell_spans[low:high].tolist():
            cells.setdefault(first_column, Cell([], first_column, end_column)).spans.append((start, end))
        return list(cells.values())


def outline_of(text: str, blocks: Sequence[Block]) -> Outline:
    """What the model does not read, such as a lone "Warning" or a comment, is in it too."""
    stretches, cell_spans = array("i"), array("i")
    table = header = NOT_A_ROW
    above = None
    for number, (start, end, block) in enumerate(_with_code_joined(text, _in_order(text, blocks))):
        row = block.row
        if row is None:
            table = header = NOT_A_ROW
        else:
            if above is None or row.number <= above.number:
                table, header = number, NOT_A_ROW
            if row.is_header and (table == number or not (above and above.is_header)):
                header = number
            for pieces, columns in zip(row.cells, row.columns, strict=True):
                for span in _runs(pieces):
                    cell_spans.extend((start, *columns, *span))
        stretches.extend((start, end, block.kind.value, table, header, bool(row and row.is_header)))
        above = row
    return Outline(np.array(stretches, np.int32).reshape(-1, 6), np.array(cell_spans, np.int32).reshape(-1, 5))


def _with_code_joined(text: str, located: Iterable[_Located]) -> Iterator[_Located]:
    """Some loaders end a block of code at each blank line, but a person sees one listing."""
    held = None
    for start, end, block in located:
        if held and held[2].kind is block.kind is Kind.CODE and text[held[1] : start].isspace():
            start = held[0]
        elif held:
            yield held
        held = start, end, block
    if held:
        yield held


def _in_order(text: str, blocks: Sequence[Block]) -> Iterator[_Located]:
    """Each block with the rest of its lines, and the lines between blocks. None overlaps another."""
    unread = Block(Kind.PARAGRAPH, [])
    located = sorted(((*_bounds(block), block) for block in blocks), key=lambda one: one[0])
    last = (len(text), len(text), unread)
    if not located:
        yield 0, len(text), unread
        return
    done = 0
    above = unread
    for (start, end, block), (next_start, _, _) in pairwise([*located, last, last]):
        start = _line_start(text, done, max(start, done)) if block is not unread else start
        is_within_table = above.row and block.row and block.row.number > above.row.number
        if start - done > 2 and not is_within_table and (lines := list(_LINE_WITH_WORDS.finditer(text, done, start))):
            yield lines[0].start(), lines[-1].end(), unread
        if (rest := _REST_OF_LINE.match(text, end)) and rest.end() <= next_start:
            end = rest.end()
        if start < end:
            yield start, end, block
            done, above = end, block


def _bounds(block: Block) -> Span:
    return min(piece.start for piece in block.pieces), max(piece.end for piece in block.pieces)


def _line_start(text: str, earliest: int, position: int) -> int:
    before = text[max(earliest, position - _LONGEST_MARKER) : position]
    return position - len(before) + max(map(before.rfind, "\r\n\f")) + 1


def _runs(pieces: list[Piece]) -> list[Span]:
    """The unbroken stretches of text among a cell's pieces."""
    runs: list[Span] = []
    for piece in pieces:
        if piece.start == piece.end or (piece.reads or "").startswith("\n"):
            continue
        if runs and runs[-1][1] == piece.start:
            runs[-1] = (runs[-1][0], piece.end)
        else:
            runs.append((piece.start, piece.end))
    return runs
