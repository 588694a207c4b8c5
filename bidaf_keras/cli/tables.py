"""Writes rows as CSV, an Excel workbook or JSON Lines, so that no spreadsheet takes their text for a formula."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from bidaf_keras.errors import BiDAFError

Cell = str | int | float | None
Writer = Callable[[Path, Sequence[str], Iterable[Sequence[Cell]]], None]

_FORMULA_START = re.compile(r"\s*[=+@-]")
_SIGNED_NUMBER = re.compile(r"[+-]\d[\d.,]*%?")
_COLUMN_WIDTH = 24


def writer_for(output: Path) -> Writer:
    writers = {".csv": _write_csv, ".xlsx": _write_workbook, ".jsonl": _write_json_lines}
    if output.suffix.lower() not in writers:
        raise BiDAFError(f"The output's name must end in .csv, .xlsx or .jsonl. Received: {output}")
    return writers[output.suffix.lower()]


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    # Excel reads UTF-8 only after a byte order mark.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        csv.writer(file).writerows(map(_never_a_formula, row) for row in chain([header], rows))


def _never_a_formula(cell: Cell) -> Cell:
    """CSV has no types, and a spreadsheet runs a cell that begins like a formula. An apostrophe keeps it text."""
    if isinstance(cell, str) and _FORMULA_START.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _write_json_lines(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows)


def _write_workbook(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    import xlsxwriter

    content = io.BytesIO()  # so that a full disk gives the system's own error
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Answers")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(header) - 1, _COLUMN_WIDTH)
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        for row, cells in enumerate(chain([header], rows)):
            for column, cell in enumerate(cells):
                if _write_cell(sheet, row, column, cell):
                    raise BiDAFError(f"Row {row + 1}, column {column + 1} does not fit in Excel. Write .csv or .jsonl.")
    path.write_bytes(content.getvalue())


def _write_cell(sheet: Any, row: int, column: int, cell: Cell) -> int:
    """Returns 0 if the cell fits."""
    if not isinstance(cell, str):
        return sheet.write(row, column, cell)
    text = cell.encode(errors="backslashreplace").decode()
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)
