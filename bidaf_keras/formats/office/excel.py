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
from bidaf_keras.formats.office.package import Package, attribute, tag_of
from bidaf_keras.formats.office.shapes import is_hidden, read_text
from bidaf_keras.formats.office.symbols import as_drawn
from bidaf_keras.formats.sheets import MAX_COLUMNS, Sheet, add_sheet, without_hidden

_WORKBOOK = "xl/workbook.xml"
_SCRIPTS = {"superscript": superscript, "subscript": subscript}


def convert(data: bytes) -> Content:
    package = Package(data)
    workbook = openpyxl.load_workbook(io.BytesIO(data), data_only=True, rich_text=True, keep_links=False)
    parts = _parts_of_sheets(package)
    content = Content()
    for sheet in workbook.worksheets:
        if sheet.sheet_state != "visible":
            continue
        cells = _filled_cells(sheet, content.unread)
        boxes = _text_boxes(package, parts[sheet.title], content)
        if cells or boxes.blocks:
            add_sheet(content, cells, sheet.title)
            content.blocks += boxes.blocks
    content.unread += ["a chart" for sheet in workbook.chartsheets if sheet.sheet_state == "visible"]
    formulas = [cell for cell in cells_without_value(data) if not cell.error]
    content.unread += [f"the formula in {cell.sheet}!{cell.name}, which has no stored value" for cell in formulas]
    return content


def _parts_of_sheets(package: Package) -> dict[str, str]:
    """By the sheets' names."""
    related = package.related(_WORKBOOK)
    links = {sheet.get("name"): attribute(sheet, "id") for sheet in package.xml(_WORKBOOK).iter("{*}sheet")}
    return {name: related[link][1] for name, link in links.items() if link in related}


def _text_boxes(package: Package, sheet_part: str, content: Content) -> Content:
    """They float over the cells, as charts do, and openpyxl passes them over."""
    boxes = content.inner()
    for kind, name in package.related(sheet_part).values():
        if kind != "drawing":
            continue
        for node in package.optional_xml(name).iter("{*}txBody", "{*}graphicFrame"):
            is_spare = next(node.iterancestors("{*}Fallback"), None) is not None  # for older programs
            if is_spare or is_hidden(node.getparent()):
                continue
            if tag_of(node) == "txBody":
                read_text(node, boxes)
            else:
                content.unread.append("a chart or a diagram")
    return boxes


def _filled_cells(sheet: Any, unread: list[str]) -> Sheet:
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
        if cell.value is not None and (text := _text(cell, unread)):
            last_row, last_column = merged.get((row, column), (row, column))
            is_bold = bool(cell.font.b) or row in header_rows
            filled.setdefault(row, {})[column] = Cell(text, last_row - row + 1, last_column - column + 1, is_bold)
    return without_hidden(filled, hidden_rows, hidden_columns)


def _header_rows(sheet: Any) -> set[int]:
    """Those that a filter or a table declares."""
    areas = [sheet.auto_filter.ref, *(table.ref for table in sheet.tables.values() if table.headerRowCount)]
    return {openpyxl.utils.range_boundaries(area)[1] for area in areas if area}


def _text(cell: Any, unread: list[str]) -> str:
    if not isinstance(cell.value, CellRichText):
        font = cell.font
        return "" if font.strike else as_drawn(shown(cell.value, cell.number_format), font.name, unread).strip()
    line = Content()
    for run in cell.value:
        font = getattr(run, "font", cell.font)
        if not font.strike:
            name = getattr(font, "rFont", cell.font.name)
            line.write_script(as_drawn(str(run), name, unread), _SCRIPTS.get(font.vertAlign))
    return line.as_line()
