"""Finds the tables on a sheet, where people also put titles and notes, and leave gaps."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby, pairwise

from bidaf_keras.formats.content import Content
from bidaf_keras.formats.grid import Cell, lay_on_grid
from bidaf_keras.formats.headers import Shape, are_alike, count_header_rows, shape_of
from bidaf_keras.formats.layout import Kind

SheetRow = dict[int, Cell]  # the filled cells, by column
Sheet = dict[int, SheetRow]  # the filled rows, by number

MAX_COLUMNS = 16_384  # as in Excel
_SAMPLED_ROWS = 40


def without_hidden(sheet: Sheet, hidden_rows: set[int], hidden_columns: set[int]) -> Sheet:
    """The sheet with these closed up, so that they leave no gap."""
    rows, columns = sorted(hidden_rows), sorted(hidden_columns)
    shown: Sheet = {}
    for number, row in sheet.items():
        for column, cell in row.items():
            top, height = _closed_up(number, cell.rows, rows)
            left, width = _closed_up(column, cell.columns, columns)
            if height and width:
                shown.setdefault(top, {})[left] = Cell(cell.text, height, width, cell.is_bold)
    return shown


def _closed_up(start: int, span: int, hidden: list[int]) -> tuple[int, int]:
    before, up_to_end = bisect_left(hidden, start), bisect_left(hidden, start + span)
    return start - before, span - (up_to_end - before)


def add_sheet(content: Content, sheet: Sheet, title: str = "") -> None:
    content.add(Kind.HEADING, title, level=1)
    table: Sheet = {}
    for region in _regions(sheet):
        if table and _goes_on(table, region):
            table |= region
        else:
            _add_region(content, table)
            table = region
    _add_region(content, table)


def _regions(sheet: Sheet) -> Iterator[Sheet]:
    """The runs of rows between empty ones."""
    region: Sheet = {}
    reach = 0
    for number in sorted(sheet):
        if region and number > reach:
            yield region
            region = {}
        region[number] = sheet[number]
        reach = max(reach, number + max(cell.rows for cell in sheet[number].values()))
    if region:
        yield region


def _goes_on(table: Sheet, region: Sheet) -> bool:
    """Whether the rows after a gap are more of the same table."""
    last = table[next(reversed(table))]
    first = next((row for row in region.values() if len(row) > 1), None)
    if first is None or len(last) < 2:
        return False
    top = next(row for row in table.values() if len(row) > 1)
    has_the_same_columns = min(first) >= min(*top, *last) and max(first) <= max(*top, *last)
    if not has_the_same_columns or _has_header(region):
        return False
    if last is top:  # a gap beneath the header
        return _has_header({next(reversed(table)): top} | region)
    has_the_same_width = max(first) in (max(top), max(last))
    shared = first.keys() & last.keys()
    return has_the_same_width and are_alike((first[column].text, last[column].text) for column in shared)


def _is_words(cell: Cell) -> bool:
    return shape_of(cell.text) is Shape.WORDS


def _has_header(region: Sheet) -> bool:
    numbers = [number for number, row in region.items() if len(row) > 1][:_SAMPLED_ROWS]
    return count_header_rows(lay_on_grid(_rows({number: region[number] for number in numbers}))) > 0


def _add_region(content: Content, region: Sheet) -> None:
    for part in _side_by_side(region):
        numbers = list(part)
        wide = [place for place, number in enumerate(numbers) if not _is_remark(part[number], part[numbers[-1]])]
        first = wide[0] if wide else len(numbers)
        if wide and _is_above_the_header([part[number] for number in numbers[first : first + _SAMPLED_ROWS]]):
            first += 1
        for number in numbers[:first]:
            if len(part[number]) == 1:
                content.add(Kind.PARAGRAPH, next(iter(part[number].values())).text)
            else:
                content.add_table([list(part[number].values())], header_rows=0)
        if wide:
            content.add_table(_rows({number: part[number] for number in numbers[first:]}))


def _is_remark(row: SheetRow, last_row: SheetRow) -> bool:
    """Whether a row above a table is its title, or a line such as "Exported | 3 May"."""
    first, *others = row.values()
    if not others:
        return first.rows == 1
    is_a_pair = len(row) == 2 and others[0].columns == 1 and min(row) == min(last_row)
    return is_a_pair and len(last_row) > 2 and max(row) == min(row) + 1


def _is_above_the_header(rows: list[SheetRow]) -> bool:
    """CSV has no spans, so a row that names groups of columns does not show which, and is kept as it is."""
    top, *rest = rows
    is_sparse = bool(rest) and len(top) < len(rest[0]) and all(cell.rows == cell.columns == 1 for cell in top.values())
    return is_sparse and _has_header(dict(enumerate(rest)))


def _side_by_side(region: Sheet) -> list[Sheet]:
    """Parts tables that share rows. An empty column lies between them, and each has its own column of names."""
    used = sorted({column + more for row in region.values() for column in row for more in range(row[column].columns)})
    runs = [[column for _, column in run] for _, run in groupby(enumerate(used), lambda pair: pair[1] - pair[0])]
    starts = used[:1]
    for left, right in pairwise(runs):
        names = [row[right[0]] for row in region.values() if right[0] in row]
        if len(left) > 1 and len(right) > 1 and all(_is_words(cell) and len(cell.text) > 1 for cell in names):
            starts.append(right[0])
    if len(starts) == 1:
        return [region]
    parts: list[Sheet] = [{} for _ in starts]
    for number, row in region.items():
        for column, cell in row.items():
            parts[bisect_right(starts, column) - 1].setdefault(number, {})[column] = cell
    return parts


def _rows(region: Sheet) -> list[list[Cell]]:
    """The region as a table, without the rows and columns in which no cell begins."""
    columns = sorted({column for row in region.values() for column in row})
    spanned: set[tuple[int, int]] = set()
    rows = []
    for number, row in region.items():
        cells = []
        for column in columns[: bisect_left(columns, max(row)) + 1]:
            if (number, column) in spanned:
                continue
            cell = row.get(column, Cell())
            if cell.rows > 1 or cell.columns > 1:
                down = [one for one in range(number, number + cell.rows) if one in region]
                across = [one for one in columns if column <= one < column + cell.columns]
                spanned.update((below, beside) for below in down for beside in across)
                cell = cell._replace(rows=len(down), columns=len(across))
            cells.append(cell)
        rows.append(cells)
    return rows
