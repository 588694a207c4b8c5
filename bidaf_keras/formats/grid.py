"""The one grid that every format's tables are laid on."""

from typing import NamedTuple

from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.limits import MAX_ELEMENTS

# A cell that spans rows is said again in each, which would multiply a long one.
_LONGEST_REPEATED_CELL = 100


class Cell(NamedTuple):
    """As in HTML, a row leaves out the places that other cells span."""

    text: str = ""
    rows: int = 1
    columns: int = 1
    is_bold: bool = False
    page: int | None = None


class Slot(NamedTuple):
    """A cell in its place in one row. It covers the columns from `start` up to `end`."""

    cell: Cell
    start: int
    end: int
    is_from_above: bool = False


Row = list[Slot]


def lay_on_grid(rows: list[list[Cell]]) -> list[Row]:
    grid: list[Row] = []
    slots = 0
    for cells in rows:
        hanging = [_continued(slot) for slot in reversed(grid[-1]) if slot.cell.rows > 1] if grid else []
        row: Row = []
        column = 0
        for cell in cells:
            while hanging and hanging[-1].start <= column:
                row.append(hanging.pop())
                column = max(column, row[-1].end)
            row.append(Slot(cell, column, column + cell.columns))
            column += cell.columns
        grid.append(row + hanging[::-1])
        slots += len(grid[-1])
        if slots > MAX_ELEMENTS:
            raise Unreadable(f"has more than the limit of {MAX_ELEMENTS:,} paragraphs and cells.")
    return grid


def _continued(slot: Slot) -> Slot:
    cell = slot.cell
    text = cell.text if len(cell.text) <= _LONGEST_REPEATED_CELL else ""
    return Slot(cell._replace(text=text, rows=cell.rows - 1), slot.start, slot.end, is_from_above=True)


def filled(row: Row) -> Row:
    return [slot for slot in row if slot.cell.text]
