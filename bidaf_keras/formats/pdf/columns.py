"""Parts a page into its columns of text, so that each is read to its end and no table is made of two."""

from collections.abc import Iterator
from itertools import pairwise

from bidaf_keras.formats.pdf.bands import Band, Columns, bands_of
from bidaf_keras.formats.pdf.lines import PrintedLine
from bidaf_keras.formats.sentences import ends_sentence

_LEAP = 2.5  # ems upwards: further than any raised character, or the next line of a cell
_INDENT = 3  # ems
_TALL_COLUMN = 20  # ems
_MIN_WORDS = 4  # on a line of running text
_MIN_WRAPS = 4  # more than a table's first cell has
_MOSTLY_WRAPPED = 0.4  # of a column's lines
_MAX_COLUMNS = 4
_MAX_COLUMN_LINES = 200
_MAX_BLANK = 4  # ems across all columns


def columns_of(page: list[PrintedLine]) -> Iterator[list[PrintedLine]]:
    """Most files draw one column after another, but some draw across the page."""
    for lines in _drawn_in_turn(page):
        yield from _drawn_across(lines)


def _count_wraps(lines: list[PrintedLine]) -> int:
    """How many of the lines break off a sentence that the next goes on with."""
    return sum(
        above.text.count(" ") >= _MIN_WORDS - 1 and not ends_sentence(above.text) and not below.text[0].isupper()
        for above, below in pairwise(lines)
        if len(above.phrases) == 1
    )


def _drawn_in_turn(page: list[PrintedLine]) -> Iterator[list[PrintedLine]]:
    """Cuts where the drawing leaps up to the next column. A table's cells make it leap too, but more often."""
    leaps = [place for place in range(1, len(page)) if page[place - 1].y - page[place].y > _LEAP * page[place].size]
    start = 0
    for place in leaps:
        first, before = page[place], page[max(start, place - _MAX_COLUMN_LINES) : place]
        beside = [line for line in before if line.y > first.y - first.size and _are_apart(line, first)]
        edge = min(line.left for line in before) + _INDENT * first.size
        wraps = _count_wraps([line for line in beside if line.left < edge or line.left > first.right])
        is_tall = page[place - 1].y - first.y > _TALL_COLUMN * first.size
        if wraps >= _MIN_WRAPS or (len(leaps) == 1 and (wraps > 0 or is_tall)):
            yield page[start:place]
            start = place
    yield page[start:]


def _are_apart(one: PrintedLine, other: PrintedLine) -> bool:
    return one.right < other.left or other.right < one.left


def _drawn_across(lines: list[PrintedLine]) -> Iterator[list[PrintedLine]]:
    bands = bands_of(lines)
    rest = dict(enumerate(lines))
    start = 0
    while start < len(bands):
        run, columns = _gutters_from(bands, start)
        start += max(1, len(run))
        if parted := _as_running_text(run, columns):
            orders = {item.order for band in run for item in band.items}
            first = min(orders)
            if before := [rest.pop(order) for order in list(rest) if order < first]:
                yield before
            yield from parted
            rest = {order: line for order, line in rest.items() if order not in orders}
    if rest:
        yield list(rest.values())


def _gutters_from(bands: list[Band], start: int) -> tuple[list[Band], Columns]:
    columns = Columns()
    end = start
    while len(bands[start].items) > 1 and end < len(bands):
        is_near = end == start or bands[end].y - bands[end - 1].y < _MAX_BLANK * bands[end].size
        if not is_near or not columns.admit(bands[end]):
            break
        end += 1
    return bands[start:end], columns


def _as_running_text(run: list[Band], columns: Columns) -> list[list[PrintedLine]]:
    """Each column's lines, or nothing if they may be a table's."""
    if not 2 <= len(columns.spans) <= _MAX_COLUMNS or any(item.line.is_code for item in run[0].items):
        return []
    if any(band.items[0].line.rule_above > above.y + above.size / 3 for above, band in pairwise(run)):
        return []
    parted: list[list[PrintedLine]] = [[] for _ in columns.spans]
    for band in run:
        for item in band.items:
            parted[columns.of(item.phrase)].append(item.line.with_phrases([item.phrase]))
    is_running = all(_count_wraps(lines) >= max(1, _MOSTLY_WRAPPED * len(lines)) for lines in parted)
    has_small_letters = all(any(line.text[0].islower() for line in lines[1:]) for lines in parted)
    return parted if is_running and has_small_letters else []
