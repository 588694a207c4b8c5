"""Finds tables by where words are printed. Unless a name says points, distances are in ems."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import attrgetter

from bidaf_keras.formats.headers import Shape, are_alike, is_placeholder, shape_of
from bidaf_keras.formats.pdf.bands import MAX_COLUMNS, Band, Columns, Placed, bands_of
from bidaf_keras.formats.pdf.lines import Phrase, PrintedLine

_MAX_ROW_GAP = 3.0
_MAX_GAP_ABOVE_LONE_CELL = 2.0  # a lone phrase any further down is the text after the table
_WRAP_GAP = 1.35  # the lines within a cell are closer than this
_HALF_LINE = 0.9  # a cell that is centred beside a taller one is less than this below its first line
_BELOW_UNDERLINE = 0.25
_LARGER = 1.1
_ALIGNED_POINTS = 2.0
_MIN_PLAIN_ROWS = 3  # justified text has wide gaps too, but not three beneath each other


@dataclass
class PrintedCell:
    lines: list[Placed] = field(default_factory=list)
    columns: int = 1


Row = list[PrintedCell]


@dataclass
class PrintedTable:
    rows: list[Row]
    spans: list[tuple[float, float]]  # of its columns
    page: int  # its last


def with_tables(lines: list[PrintedLine], above: PrintedTable | None) -> Iterator[PrintedLine | PrintedTable]:
    """The lines in their order, with each table in the place of its first.

    Args:
        lines: A column of text.
        above: The table that the page or column before ended with, if it did. Rows that go on from it are added to it.
    """
    bands = bands_of(lines)
    tables: dict[int, PrintedTable] = {}
    taken: set[int] = set()
    start = 0
    while start < len(bands):
        run, table = _table_from(bands, start)
        goes_on = bool(table and above and start == 0 and _goes_on_from(above, table))
        if table and (goes_on or _is_table(run, table)):
            orders = {item.order for band in run for item in band.items}
            taken |= orders
            if above and goes_on:
                above.rows += table.rows
                above.page = table.page
            else:
                tables[min(orders)] = table
            start += len(run)
        else:
            start += max(1, len(run) - _MIN_PLAIN_ROWS)
    for order, line in enumerate(lines):
        if order in tables:
            yield tables[order]
        elif order not in taken:
            yield line


def _table_from(bands: list[Band], start: int) -> tuple[list[Band], PrintedTable | None]:
    """The bands from this one on that keep to the same columns, and the table that they would make."""
    first = bands[start]
    if not 2 <= len(first.items) <= MAX_COLUMNS or all(item.line.is_code for item in first.items):
        return [], None
    groups = _groups(first, _row_below(*bands[start : start + 3])) if start + 1 < len(bands) else None
    top = start + 1 if groups else start
    columns = Columns()
    end = top
    while end < len(bands) and (end == start or _is_next_row(bands, end, first)):
        if end > top and _parts_two_tables(*bands[end - 1 : end + 2]):
            break
        # A long cell may reach from the short ones above it to their name.
        if not columns.admit(bands[end]):
            columns.join_with_names(bands[top:end])
            if len(bands[end].items) == 1 or not columns.admit(bands[end]):
                break
        end += 1
    run = bands[top:end]
    if not run:
        return [], None
    columns.join_with_names(run)
    columns.join_neighbours(run)
    fewest_columns = groups[0] * groups[1] + 1 if groups else 2
    if not fewest_columns <= len(columns.spans) <= MAX_COLUMNS:
        return [], None
    rows = _rows(run, columns)
    if len(rows) > 1 and [cell.lines for cell in rows[-1] if cell.lines] == [run[-1].items] and rows[-1][0].lines:
        rows, end = rows[:-1], end - 1  # a lone line at the left begins the text after the table
    if groups:
        rows.insert(0, _group_row(first, *groups, columns))
    return bands[start:end], PrintedTable(rows, columns.spans, first.items[0].line.page)


def _is_next_row(bands: list[Band], place: int, first: Band) -> bool:
    band = bands[place]
    gap = (band.y - bands[place - 1].y) / band.size
    if gap > _MAX_ROW_GAP or band.size > _LARGER * first.size:
        return False
    if len(band.items) > 1 or gap <= _MAX_GAP_ABOVE_LONE_CELL:
        return True
    return place + 1 < len(bands) and bands[place + 1].y - band.y < _HALF_LINE * band.size


def _parts_two_tables(above: Band, band: Band, below: Band | None = None) -> bool:
    """Whether a lone line has figures above it and only words below. Accounts have such lines within a table too."""
    if below is None or len(band.items) > 1 or min(len(above.items), len(below.items)) < 3:
        return False
    has_figures_above = all(_is_figure(item.phrase) for item in above.items[1:])
    words = [item.phrase.text for item in below.items[1:]]
    return has_figures_above and all(shape_of(one) is Shape.WORDS and not is_placeholder(one) for one in words)


def _row_below(band: Band, below: Band, lower: Band | None = None) -> Band:
    """A corner's cell may be centred beside two rows, and so have a band of its own between theirs."""
    if lower and below.items[-1].phrase.right < min(band.items[0].phrase.left, lower.items[0].phrase.left):
        return lower._replace(items=below.items + lower.items)
    return below


def _groups(band: Band, below: Band) -> tuple[int, int] | None:
    """How many groups of columns a band names, and how wide each is.

    "Weekday" and "Sunday" stand above "Departure", "Arrival", "Departure" and "Arrival". Such a name may be set
    anywhere over its columns, so it is the repeats that tell.
    """
    names = [item.phrase.text for item in below.items]
    count = names.count(names[-1])
    if not 2 <= count <= len(band.items) < len(names) or any(shape_of(name) is Shape.FIGURE for name in names):
        return None
    width = names[-2::-1].index(names[-1]) + 1
    return (count, width) if width > 1 and names[-count * width :] == names[-width:] * count else None


def _group_row(band: Band, count: int, width: int, columns: Columns) -> Row:
    stubs = [PrintedCell() for _ in columns.spans[: -count * width]]
    for item in band.items[:-count]:
        stubs[min(columns.of(item.phrase), len(stubs) - 1)].lines.append(item)
    return [*stubs, *(PrintedCell([item], width) for item in band.items[-count:])]


def _rows(run: list[Band], columns: Columns) -> list[Row]:
    is_interleaved = _drawn_within_the_row_above(run)
    has_rule = [False, *(_is_ruled_off(above, band) for above, band in pairwise(run))]
    beginnings = sum(columns.of(band.items[0].phrase) == 0 for band in run[1:])
    is_ruled = sum(has_rule) > max(1, beginnings / 2)
    size = max(band.size for band in run)
    rows: list[Row] = []
    for number, band in enumerate(run):
        cells = [PrintedCell() for _ in columns.spans]
        for item in band.items:
            cells[columns.of(item.phrase)].lines.append(item)
        gap = (band.y - run[number - 1].y) / size
        if not rows or has_rule[number] or not _wraps(rows[-1], cells, gap, is_ruled or is_interleaved[number]):
            rows.append(cells)
            continue
        for cell, more in zip(rows[-1], cells, strict=True):
            cell.lines = sorted(cell.lines + more.lines, key=attrgetter("order"))
    return rows


def _is_ruled_off(above: Band, band: Band) -> bool:
    return any(item.line.rule_above > above.y + _BELOW_UNDERLINE * above.size for item in band.items)


def _drawn_within_the_row_above(run: list[Band]) -> list[bool]:
    """A file that draws cell by cell shows where its rows end: all above that was drawn before all below."""
    latest_above = accumulate((max(item.order for item in band.items) for band in run), max)
    earliest_below = list(accumulate((min(item.order for item in band.items) for band in reversed(run)), min))[::-1]
    is_within = [False, *(above > below for above, below in zip(latest_above, earliest_below[1:], strict=False))]
    is_drawn_by_row = is_within.count(False) > 2
    return is_within if is_drawn_by_row else [False] * len(run)


def _wraps(row: Row, cells: Row, gap: float, is_within_row: bool) -> bool:
    """Whether some cells are more lines of the row above, and no new row.

    Args:
        is_within_row: Whether the table's rules, or the order that it was drawn in, put them in that row.
    """
    both = [(upper, lower) for upper, lower in zip(row, cells, strict=True) if upper.lines and lower.lines]
    pairs = [(upper.lines[-1].phrase, lower.lines[0].phrase) for upper, lower in both]
    has_subject, is_tight = bool(cells[0].lines), gap < _WRAP_GAP
    if any(_is_figure(upper) and _is_figure(lower) for upper, lower in pairs):  # figures seldom wrap
        return is_within_row and is_tight and not has_subject
    if gap < _HALF_LINE or (is_within_row and (is_tight or not has_subject)):
        return True
    runs_on = bool(pairs) and all(lower.text[0].islower() or lower.text[0] == "(" for _, lower in pairs)
    if not has_subject:
        return is_tight or runs_on
    is_in_bold_header = all(item.line.is_bold for cell in row + cells for item in cell.lines)
    is_partial = any(bool(upper.lines) != bool(lower.lines) for upper, lower in zip(row, cells, strict=True))
    return is_tight and (is_in_bold_header or (runs_on and is_partial))


def _is_figure(phrase: Phrase) -> bool:
    return phrase.text.count(" ") < 2 and shape_of(phrase.text) is not Shape.WORDS


def _is_table(run: list[Band], table: PrintedTable) -> bool:
    full_rows = [row for row in table.rows if sum(bool(cell.lines) for cell in row) > 1]
    if all(item.line.is_bold for item in run[0].items):
        return len(full_rows) > 1
    names = [item.phrase.text for row in table.rows for item in row[0].lines]
    are_numbered_lines = len(table.spans) == 2 and all(name.isdigit() and len(name) < 4 for name in names)
    aligned = sum(
        _is_aligned(upper.lines[0].phrase, lower.lines[0].phrase)
        for above, row in pairwise(full_rows)
        for upper, lower in zip(above[1:], row[1:], strict=False)
        if upper.lines and lower.lines
    )
    enough_rows = _MIN_PLAIN_ROWS if len(table.spans) == 2 else 2
    return len(full_rows) >= enough_rows and aligned > 1 and not are_numbered_lines


def _is_aligned(one: Phrase, other: Phrase) -> bool:
    """At the left, at the right or in the middle."""
    at_left, at_right = one.left - other.left, one.right - other.right
    return min(abs(at_left), abs(at_right), abs(at_left + at_right) / 2) < _ALIGNED_POINTS


def _goes_on_from(above: PrintedTable, table: PrintedTable) -> bool:
    """Whether these are more rows of the table that a page's end cut off: the same columns, and like values."""
    if len(above.spans) != len(table.spans) or table.page > above.page + 1:
        return False
    if not all(one[0] < other[1] and other[0] < one[1] for one, other in zip(above.spans, table.spans, strict=True)):
        return False
    if all(item.line.is_bold for cell in table.rows[0] for item in cell.lines):
        return False
    pairs = [(one.lines, other.lines) for one, other in zip(above.rows[-1], table.rows[0], strict=False)]
    texts = [(one[0].phrase.text, other[0].phrase.text) for one, other in pairs if one and other]
    return len(above.rows) == 1 or are_alike(texts[1:])
