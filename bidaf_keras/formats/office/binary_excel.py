"""The sheets of an .xls or .xlsb workbook. calamine gives their values, but not how they are shown."""

import io

import python_calamine as calamine

from bidaf_keras.formats.content import Content
from bidaf_keras.formats.grid import Cell
from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.office.number_formats import shown
from bidaf_keras.formats.sheets import Sheet, add_sheet


def convert(data: bytes) -> Content:
    try:
        workbook = calamine.load_workbook(io.BytesIO(data))
    except calamine.PasswordError:
        raise Unreadable("is locked with a password. Save a copy without one.") from None
    content = Content()
    content.unread.append(
        "its formatting, so 15% reads as 0.15 and hidden rows are read. Save it as .xlsx to mend that"
    )
    for listed in workbook.sheets_metadata:
        is_shown = (
            listed.visible == calamine.SheetVisibleEnum.Visible and listed.typ == calamine.SheetTypeEnum.WorkSheet
        )
        if is_shown and (cells := _filled_cells(workbook.get_sheet_by_name(listed.name))):
            add_sheet(content, cells, listed.name)
    return content


def _filled_cells(sheet: calamine.CalamineSheet) -> Sheet:
    merged = dict(sheet.merged_cell_ranges or [])
    filled: Sheet = {}
    for row, values in enumerate(sheet.to_python(skip_empty_area=False)):
        for column, value in enumerate(values):
            if text := shown(value):
                last_row, last_column = merged.get((row, column), (row, column))
                filled.setdefault(row, {})[column] = Cell(text, last_row - row + 1, last_column - column + 1)
    return filled
