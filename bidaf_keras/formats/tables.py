"""Puts a table's rows as sentences, since the model has only ever read sentences."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter

from bidaf_keras.formats.grid import Cell, Row, Slot, filled, lay_on_grid
from bidaf_keras.formats.headers import count_header_rows, is_bold_header
from bidaf_keras.formats.layout import BARRIER, Block, Kind, Piece, TableRow, added, one_line, read

# Every row repeats the names, so long ones would multiply the table's size.
_MAX_NAME_CHARACTERS = 60

CellPieces = list[Piece]


def table_blocks(grid: list[Row], pieces: list[list[CellPieces]], declared: int | None) -> Iterator[Block]:
    """A block for each row: "Osprey: Flow is 65 l/min, Weight is 9 kg."

    Args:
        grid: The table.
        pieces: Where the words of each of its slots are in the text.
        declared: How many rows name the columns, or None where the format does not say.
    """
    header_rows = count_header_rows(grid, declared)
    header = first_header = _Header(grid[:header_rows])
    no_header = _Header([])
    for number, (row, row_pieces) in enumerate(zip(grid, pieces, strict=True)):
        is_header = number < header_rows
        if header_rows and not is_header and _starts_again(grid, number):
            is_header = True
            header = first_header if _repeats_the_top(grid, number) else _Header([row])
        names = header if not is_header and header.fits(row) else no_header
        if sentence := _sentence(row, row_pieces, names, is_header):
            columns = [(slot.start, slot.end) for slot in row]
            yield Block(Kind.ROW, sentence, row=TableRow(number, row_pieces, columns, is_header))


def drawn_table_blocks(text: str, rows: list[list[CellPieces]], declared: int | None) -> Iterator[Block]:
    """The same for a table that stands in the text already."""
    cells = [[Cell(one_line(read(text, pieces))) for pieces in row] for row in rows]
    return table_blocks(lay_on_grid(cells), rows, declared)


def _starts_again(grid: list[Row], number: int) -> bool:
    """Whether a row in the body is a header too: the first one repeated, or a bold one between plain rows."""
    row = grid[number]
    if _repeats_the_top(grid, number):
        return True
    if number + 1 == len(grid) or not row or not row[-1].cell.is_bold:
        return False
    return is_bold_header(row) and not is_bold_header(grid[number - 1]) and not is_bold_header(grid[number + 1])


def _repeats_the_top(grid: list[Row], number: int) -> bool:
    row, top = grid[number], grid[0]
    return len(row) == len(top) and all(one.cell.text == name.cell.text for one, name in zip(row, top, strict=True))


class _Header:
    def __init__(self, rows: list[Row]) -> None:
        self._rows = [[slot for slot in filled(row) if not slot.is_from_above] for row in rows]
        self._width = max((row[-1].end for row in rows if row), default=0)
        self._names: dict[tuple[int, int], tuple[str, list[int]]] = {}

    def fits(self, row: Row) -> bool:
        """In a row that is too long, any cell may have slipped from its column."""
        return not any(slot.start >= self._width and slot.cell.text for slot in row)

    def over(self, slot: Slot) -> tuple[str, list[int]]:
        """The name of a slot's columns, such as "Sunday Departure", and where the cells that make it up begin."""
        key = (slot.start, slot.end)
        if key not in self._names:
            levels = [level for row in self._rows if (level := _overlapping(row, slot))]
            names = [
                " and ".join(one.cell.text[:_MAX_NAME_CHARACTERS].rstrip(":") for one in level) for level in levels
            ]
            name = " ".join(names)[:_MAX_NAME_CHARACTERS]
            self._names[key] = name, [one.start for level in levels for one in level]
        return self._names[key]


def _overlapping(row: Row, slot: Slot) -> Row:
    first = bisect_right(row, slot.start, key=attrgetter("end"))
    return row[first : bisect_left(row, slot.end, key=attrgetter("start"))]


def _is_sign(words: str) -> bool:
    return not any(map(str.isalnum, words))


def _sentence(row: Row, pieces: list[CellPieces], header: _Header, is_header: bool) -> list[Piece]:
    sentence: list[Piece] = []
    separator, last_words = "", ""
    last_origin: list[int] = []
    for slot, cell in zip(row, pieces, strict=True):
        words = slot.cell.text
        if not words:
            continue
        # The first cell is the subject, unless it is a bare number.
        name, origin = header.over(slot) if slot.start > 0 or words.isdigit() else ("", [])
        lead = f"{separator}{name} is " if name else separator
        if origin and origin == last_origin:  # accounts put "$" and "48,200" in two cells under one year
            lead = " " if _is_sign(words) or _is_sign(last_words) else ", "
        is_subject = not sentence and not name and (slot.start == 0 or not is_header)
        sentence += [added(BARRIER + lead, cell[0].start), *cell]
        separator = ", " if not is_subject else " " if words.endswith(":") else ": "
        last_words, last_origin = words, origin
    if sentence and not last_words.endswith("."):
        sentence.append(added(".", sentence[-1].end))
    return sentence
