"""The sheets of an Excel workbook as they are shown: without hidden or struck cells, and with numbers formatted."""

import io
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText

from bidaf_keras.formats.content import Content
from bidaf_keras.formats.grid import Cell
from bidaf_keras.formats.notation import subscript, superscript
from bidaf_keras.formats.office.formulas import cells_without_value
from bidaf_keras.formats.office.number_formats import shown
from bidaf_keras.formats.office.package import check_limits
from bidaf_keras.formats.sheets import MAX_COLUMNS, Sheet, add_sheet, without_hidden

_SCRIPTS = {"superscript": superscript, "subscript": subscript}


def convert(data: bytes) -> Content:
    check_limits(data)
    workbook = openpyxl.load_workbook(io.BytesIO(data), data_only=True, rich_text=True, keep_links=False)
    content = Content()
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible" and (cells := _filled_cells(sheet)):
            add_sheet(content, cells, sheet.title)
    formulas = [cell for cell in cells_without_value(data) if not cell.error]
    content.unread += [f"the formula in {cell.sheet}!{cell.name}, which has no stored value" for cell in formulas]
    return content


def _filled_cells(sheet: Any) -> Sheet:
    hidden_rows = {number for number, row in sheet.row_dimensions.items() if row.hidden}
    hidden_columns = {
        column
        for group in sheet.column_dimensions.values()
        if group.hidden
        for column in range(group.min, min(group.max, MAX_COLUMNS) + 1)
    }
    merged = {(area.min_row, area.min_col): (area.max_row, area.max_col) for area in sheet.merged_cells.ranges}
    header_rows = _header_rows(sheet)
    filled: Sheet = {}
    for (row, column), cell in sorted(sheet._cells.items()):  # noqa: SLF001  (iter_rows makes every empty cell too)
        if cell.value is not None and (text := _text(cell)):
            last_row, last_column = merged.get((row, column), (row, column))
            is_bold = bool(cell.font.b) or row in header_rows
            filled.setdefault(row, {})[column] = Cell(text, last_row - row + 1, last_column - column + 1, is_bold)
    return without_hidden(filled, hidden_rows, hidden_columns)


def _header_rows(sheet: Any) -> set[int]:
    """Those that a filter or a table declares."""
    areas = [sheet.auto_filter.ref, *(table.ref for table in sheet.tables.values() if table.headerRowCount)]
    return {openpyxl.utils.range_boundaries(area)[1] for area in areas if area}


def _text(cell: Any) -> str:
    if not isinstance(cell.value, CellRichText):
        return "" if cell.font.strike else shown(cell.value, cell.number_format)
    line = Content()
    for run in cell.value:
        font = getattr(run, "font", cell.font)
        if not font.strike:
            line.write_script(str(run), _SCRIPTS.get(font.vertAlign))
    return line.as_line()
