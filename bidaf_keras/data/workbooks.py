"""Reads an Excel workbook (.xlsx) as records."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bidaf_keras.data.records import Record
from bidaf_keras.data.tables import MAX_ROWS_ABOVE_HEADER, Columns, Row, header_columns, table_records
from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.office.formulas import CellWithoutValue, cells_without_value
from bidaf_keras.support.files import MEGABYTE

_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_BYTES_PER_CELL = 32  # what calamine takes, for empty cells too


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data


def workbook_records(data: bytes, path: Path, limit: int) -> Iterator[Record]:
    """The records of the one visible sheet that has a header."""
    tables = {}
    sheets = _visible_sheets(data, path, limit)
    without_value = _cells_without_value(data, path)
    for name, rows in sheets.items():
        place = f"{path}, sheet {name!r}"
        for number, row in enumerate(rows[:MAX_ROWS_ABOVE_HEADER], 1):
            if columns := header_columns(list(map(str, row)), f"{place}, row {number}"):
                _check_values([cell for cell in without_value if cell.sheet == name], number, columns, place)
                tables[name] = table_records(columns, _rows_as_text(rows, number, columns, place))
                break
    if not tables:
        raise BiDAFError(f"{path} has no sheet whose header has 'question' and 'context' columns.")
    if len(tables) > 1:
        names = ", ".join(map(repr, tables))
        raise BiDAFError(f"{path} has questions on several sheets: {names}. Hide all but one, or save each apart.")
    [records] = tables.values()
    return records


def _visible_sheets(data: bytes, path: Path, limit: int) -> dict[str, list[list[Any]]]:
    import python_calamine as calamine

    try:
        _check_size(data, path, limit)
        workbook = calamine.load_workbook(io.BytesIO(data))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == calamine.SheetVisibleEnum.Visible]
        return {name: workbook.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise BiDAFError(f"{path} is a damaged Excel workbook: {error}") from None


def _cells_without_value(data: bytes, path: Path) -> list[CellWithoutValue]:
    try:
        return cells_without_value(data)
    except (KeyError, SyntaxError, TypeError, ValueError, OSError) as error:  # what openpyxl raises for damaged parts
        raise BiDAFError(f"{path} is a damaged Excel workbook: {error}") from None


def _check_values(cells: list[CellWithoutValue], header_row: int, columns: Columns, sheet: str) -> None:
    """calamine reads these as empty, and an empty answer means that the question has none."""
    for cell in cells:
        if cell.row > header_row and cell.column <= len(columns) and columns[cell.column - 1]:
            if cell.error:
                raise BiDAFError(f"{sheet}, cell {cell.name}: it holds the error {cell.error}. Mend it, or empty it.")
            raise BiDAFError(
                f"{sheet}, cell {cell.name}: its formula has no stored value. "
                "Open the workbook in a spreadsheet program and save it."
            )


def _check_size(data: bytes, path: Path, limit: int) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise BiDAFError(f"{path} unpacks to more than the limit of {limit // MEGABYTE:,} MB.")
        # calamine holds a sheet as a full grid, and ends the process if that does not fit in memory.
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and _grid_cells(archive.read(name)) * _BYTES_PER_CELL > limit:
                raise BiDAFError(
                    f"{path} has a sheet that would take more than the limit of {limit // MEGABYTE:,} MB. "
                    "Delete any stray cell far from the table."
                )


def _grid_cells(sheet: bytes) -> int:
    width = height = 0
    for cell in _FILLED_CELL.finditer(sheet):
        column = 0
        for letter in cell[1]:
            column = 26 * column + letter - ord("A") + 1
        width, height = max(width, column), max(height, int(cell[2]))
    return width * height


def _rows_as_text(rows: list[list[Any]], header_row: int, columns: Columns, sheet: str) -> Iterator[Row]:
    for number, row in enumerate(rows[header_row:], header_row + 1):
        place = f"{sheet}, row {number:,}"
        cells = list(map(_as_text, row))
        context = cells[columns.index("context")] if "context" in columns else ""
        for column, value, text in zip(columns, row, cells, strict=True):
            is_date = not isinstance(value, str | int | float)
            if column == "answers" and is_date and text not in context:
                raise BiDAFError(
                    f"{place}: Excel turned the answer into a date or time ({text}), and its wording is lost. "
                    "Format the column as text, and type it again."
                )
        yield cells, place


def _as_text(value: Any) -> str:
    # Excel keeps 15 digits, and every number as a float.
    return f"{value:.15g}" if isinstance(value, float) else str(value)
