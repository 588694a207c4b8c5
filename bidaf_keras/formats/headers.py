"""Decides which rows of a table name its columns, where the format does not say.

Taking a row of values for the header makes every other row say something false. Missing a header only leaves the rows
as they are written. So a header needs a positive sign.
"""
# ruff: noqa: SIM905  (long lists of names read best as text)

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from itertools import pairwise

from bidaf_keras.formats.grid import Row, Slot, filled

_MAX_HEADER_ROWS = 4
_LONGEST_NAME = 40  # characters
_SAMPLED_ROWS = 30
_MOST = 0.75  # of a column's cells

_FIGURE = re.compile(r"[-+−±(<>~≈≤≥]?\s?(?:[$£€¥₹]|[A-Z]{3} )?\s?[-−]?\.?\d")
_PERIOD = re.compile(r"(?:\d\d? [^\W\d]+ )?(?:19|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?")  # 2025, 2024/25, 31 March 2025
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+|https?://\S+")
_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?]|#+)")
# What people write in place of a figure.
_NO_FIGURE = frozenset("- – — ? free n/a na nil no none pending tba tbc tbd unknown unlimited vacant varies".split())
# What people call columns, and hardly ever put in them.
_COLUMN_NAMES = frozenset(
    """
    action address amount answer author category city code comment company cost country customer date default
    definition department description details email event example field id item key location meaning model name note
    number option owner parameter phone price priority product purpose quantity question result role setting size
    status subject supplier surname task team term time title town type unit value version
    """.split()
)
_LAST_WORD = re.compile(r"(?:[^\W_]+[ _-])?([a-z]+?)s?")


class Shape(Enum):
    WORDS = auto()
    FIGURE = auto()
    PERIOD = auto()
    ADDRESS = auto()


def shape_of(text: str) -> Shape:
    if _FIGURE.match(text):
        return Shape.PERIOD if _PERIOD.fullmatch(text) else Shape.FIGURE
    return Shape.ADDRESS if _ADDRESS.fullmatch(text) else Shape.WORDS


def is_placeholder(text: str) -> bool:
    """Whether it may stand in any column, as a dash or a spreadsheet's error does."""
    return text.lower() in _NO_FIGURE or bool(_ERROR.fullmatch(text))


def are_alike(texts: Iterable[tuple[str, str]]) -> bool:
    """Whether two rows could be of one table, given the pair of cells in each column."""
    pairs = [pair for pair in texts if not any(map(is_placeholder, pair))]
    return all((shape_of(one) is Shape.WORDS) == (shape_of(other) is Shape.WORDS) for one, other in pairs)


def count_header_rows(grid: list[Row], declared: int | None = None) -> int:
    """How many rows at the top name the columns. A format may declare the first and leave the next unmarked."""
    if declared == 0 or len(grid) < 2:
        return 0
    count = declared or 1
    while count < min(_MAX_HEADER_ROWS, len(grid) - 1) and _subdivides(grid, count):
        count += 1
    if declared:
        return count
    is_sure = count > 1 and all(map(_could_be_names, grid[:count]))
    return count if is_sure else int(_is_header(grid[0], grid[1 : 1 + _SAMPLED_ROWS]))


def is_bold_header(row: Row) -> bool:
    cells = [slot.cell for slot in filled(row)]
    return len(cells) > 1 and all(cell.is_bold for cell in cells) and _could_be_names(row)


def _could_be_names(row: Row) -> bool:
    return all(shape_of(slot.cell.text) in (Shape.WORDS, Shape.PERIOD) for slot in filled(row))


def _has_subject(row: Row) -> bool:
    return bool(row) and row[0].start == 0 and bool(row[0].cell.text) and not row[0].is_from_above


def _subdivides(grid: list[Row], number: int) -> bool:
    """Whether a row names the parts of a cell above it, as "Departure" and "Arrival" do beneath "Sunday"."""
    above, row, *body = grid[number - 1 : number + _SAMPLED_ROWS]
    if not _could_be_names(row):
        return False
    groups = [slot for slot in filled(above) if slot.end - slot.start > 1][:_SAMPLED_ROWS]
    names = [slot for slot in filled(row) if not slot.is_from_above]
    is_split = any(sum(group.start <= name.start < group.end for name in names) > 1 for group in groups)
    return is_split and (not _has_subject(row) or not _has_subject(above) or _is_header(row, body))


def _is_header(row: Row, body: list[Row]) -> bool:
    names = filled(row)
    if len(names) < 2:
        return bool(names) and names[0].cell.is_bold and not _has_subject(row) and _could_be_names(row)
    is_set_apart = all(slot.cell.is_bold for slot in names) and not all(
        slot.cell.is_bold for below in body for slot in filled(below)
    )
    are_short = all(len(slot.cell.text) <= _LONGEST_NAME for slot in names)
    has_empty_corner = are_short and not _has_subject(row) and all(map(_has_subject, body[:2]))
    if not _could_be_names(row):
        return is_set_apart and has_empty_corner
    return is_set_apart or has_empty_corner or _has_usual_names(names) or _stands_over_values(names, body)


def _has_usual_names(names: Row) -> bool:
    """Two must be side by side, since a form has "Name | Ann | Date | 3 May"."""
    words = [_LAST_WORD.fullmatch(slot.cell.text.lower()) for slot in names]
    is_usual = [bool(word and {word[0], word[1], f"{word[1]}s"} & _COLUMN_NAMES) for word in words]
    return any(left and right for left, right in pairwise(is_usual))


def _stands_over_values(names: Row, body: list[Row]) -> bool:
    """Whether words stand over columns of figures, and nothing suggests that they are values themselves."""
    if len(names) < 3:  # two columns are as often a list of names and values
        return False
    columns: dict[int, list[str]] = {}
    for row in body:
        for slot in filled(row):
            columns.setdefault(slot.start, []).append(slot.cell.text)
    contrasts = 0
    for name in names:
        values = columns.get(name.start, [])
        if name.cell.text in values or is_placeholder(name.cell.text):
            return False
        shape = _usual_shape(values)
        if shape is not Shape.WORDS:
            if shape is shape_of(name.cell.text) or _is_odd_one_out(name, names):
                return False
            contrasts += len(values)
    return contrasts > 1


def _usual_shape(values: list[str]) -> Shape:
    shapes = Counter(shape_of(value) for value in values if not is_placeholder(value))
    if shapes[Shape.FIGURE]:  # an amount may happen to look like a year
        shapes[Shape.FIGURE] += shapes.pop(Shape.PERIOD, 0)
    return next((shape for shape, count in shapes.items() if count >= _MOST * shapes.total()), Shape.WORDS)


def _is_odd_one_out(name: Slot, names: Row) -> bool:
    """As "on request" is, beside "Heron" and "Steel". A unit such as "kg" is a fair name, though."""
    return names[0].cell.text[0].isupper() and name.cell.text.islower() and len(name.cell.text) > len("l/min")
