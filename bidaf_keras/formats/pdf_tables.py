"""Finds tables in a PDF, which knows only where each word is printed."""

from collections.abc import Sequence
from typing import NamedTuple

from bidaf_keras.formats.pdf_lines import Phrase, PrintedLine

_MAX_COLUMNS = 30
_MAX_NAME_WORDS = 6
_MAX_ROW_GAP = 3.0  # in font sizes
_ALIGNED = 2.0  # points


class Table(NamedTuple):
    rows: list[list[list[str]]]  # each cell's lines
    end: int  # the first line after it


def table_at(lines: Sequence[PrintedLine], start: int) -> Table | None:
    """The table whose first row is `lines[start]`, if it is one. A PDF lists a row's text cell by cell."""
    header = lines[start]
    columns = header.phrases
    if not 2 <= len(columns) <= _MAX_COLUMNS or header.is_code or not any(map(str.isalpha, columns[0].text)):
        return None
    if any(column.text.count(" ") >= _MAX_NAME_WORDS for column in columns):
        return None
    rows = [[[column.text] for column in columns]]
    last_column, lowest, aligned = len(columns) - 1, header.y, 0
    end = start + 1
    while end < len(lines):
        line = lines[end]
        is_near = line.page == header.page and header.y - line.size < line.y < lowest + _MAX_ROW_GAP * line.size
        if not is_near or line.size > header.size * 1.1 or not (places := _columns_of(line, columns)):
            break
        if len(places) == 1 and line.y > lowest + 2 * line.size and not _goes_on_beside(lines, end):
            break
        if places[0] < last_column or (places[0] == 0 and len(places) > 1 and any(rows[-1][1:])):
            rows.append([[] for _ in columns])
        for place, phrase in zip(places, line.phrases, strict=True):
            rows[-1][place].append(phrase.text)
            aligned += place > 0 and _is_aligned(phrase, columns[place])
        last_column, lowest, end = places[-1], max(lowest, line.y), end + 1
    # Justified text has wide gaps too, but not one beneath the other.
    full_rows = sum(sum(map(bool, row)) > 1 for row in rows[1:])
    is_table = full_rows > 0 if header.is_bold else full_rows > 1 and aligned > 1
    return Table(rows, end) if is_table else None


def _columns_of(line: PrintedLine, columns: list[Phrase]) -> list[int] | None:
    """The column of each of the line's phrases, or None if one runs across columns as ordinary text does."""
    places = []
    for phrase in line.phrases:
        overlaps = [min(phrase.right, column.right) - max(phrase.left, column.left) for column in columns]
        if sum(overlap > 0 for overlap in overlaps) > 1:
            return None
        places.append(overlaps.index(max(overlaps)))
    return places


def _goes_on_beside(lines: Sequence[PrintedLine], place: int) -> bool:
    """Whether one of the next lines stands to the right of this one, as the next cell of its row would."""
    line = lines[place]
    return any(other.left > line.right and other.y <= line.y + 2 * line.size for other in lines[place + 1 : place + 4])


def _is_aligned(phrase: Phrase, column: Phrase) -> bool:
    shifts = (phrase.left - column.left, phrase.right - column.right)
    return min(abs(shifts[0]), abs(shifts[1]), abs(sum(shifts)) / 2) < _ALIGNED
