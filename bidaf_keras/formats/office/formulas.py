"""Finds the cells of a workbook that libraries read as empty although they are not."""

import io
import re
import zipfile
from typing import NamedTuple

# An error, or a formula with nothing after it. Few workbooks have one, and the rest need not be parsed again.
_MAY_LACK_A_VALUE = re.compile(rb"""t=["']e["']|(?:</(?:\w+:)?f>|[<:]f [^<>]*+/>)\s*+(?!<(?:\w+:)?v>[^<])""")


class CellWithoutValue(NamedTuple):
    sheet: str
    name: str  # such as "C4"
    row: int  # from 1, as is the column
    column: int
    error: str | None  # such as "#N/A". None for a formula that was never worked out, as when a program wrote it.


def cells_without_value(data: bytes) -> list[CellWithoutValue]:
    """Those of the visible sheets."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        if not any(_MAY_LACK_A_VALUE.search(archive.read(name)) for name in parts):
            return []
    import openpyxl

    written = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    stored = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    found = []
    for sheet, values in zip(written.worksheets, stored.worksheets, strict=True):
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # the size that a file states may be wrong
        values.reset_dimensions()
        for written_row, stored_row in zip(sheet.iter_rows(), values.iter_rows(), strict=True):
            for cell, value in zip(written_row, stored_row, strict=True):
                is_empty_text = value.data_type in ("s", "str")
                if value.data_type == "e" or (cell.data_type == "f" and value.value is None and not is_empty_text):
                    found.append(CellWithoutValue(sheet.title, cell.coordinate, cell.row, cell.column, value.value))
    return found
