"""CSV and TSV, which are read as a sheet."""

import csv
import io
import logging
import re
from collections import Counter
from itertools import islice

from bidaf_keras.formats.content import Content
from bidaf_keras.formats.grid import Cell
from bidaf_keras.formats.layout import Loaded, Source
from bidaf_keras.formats.limits import MAX_ELEMENTS
from bidaf_keras.formats.sheets import Sheet, add_sheet
from bidaf_keras.formats.text.reading import decoded
from bidaf_keras.formats.writing import written

_log = logging.getLogger(__name__)

_DELIMITERS = "\t;|,"  # in a tie the comma loses, since "4,50" and "Reed, Ann" have one too
_NAMED_DELIMITER = re.compile(r"sep=([^\r\n\"])\r?\n")  # Excel's own first line
_SAMPLED_ROWS = 100
_SAMPLED_CHARACTERS = 100_000


def load(source: Source) -> Loaded:
    text = decoded(source)
    named = _NAMED_DELIMITER.match(text)
    table = re.sub(r"\r+\n?", "\n", text[named.end() if named else 0 :]).rstrip("\x1a")
    delimiter = named[1] if named else max(_DELIMITERS, key=lambda one: _even_rows(table, one))
    try:
        sheet = _sheet(table, delimiter)
    except csv.Error as error:
        _log.warning("%s was read as plain text, not as a table: %s.", source.name, error)
        return Loaded(text, None)
    content = Content()
    add_sheet(content, sheet)
    return written(content, source.name)


def _even_rows(table: str, delimiter: str) -> int:
    """How many of the first rows this delimiter cuts into the same number of cells."""
    rows = csv.reader(io.StringIO(table[:_SAMPLED_CHARACTERS]), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, _SAMPLED_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)


def _sheet(table: str, delimiter: str) -> Sheet:
    try:
        rows = _rows(table, delimiter, is_quoted=True)
    except csv.Error:
        if delimiter != "\t":
            raise
        rows = _rows(table, delimiter, is_quoted=False)  # in many such files a quotation mark is ordinary text
    sheet = {}
    for number, row in enumerate(rows):
        if cells := {column: Cell(" ".join(value.split())) for column, value in enumerate(row) if value.strip()}:
            sheet[number] = cells
    return sheet


def _rows(table: str, delimiter: str, is_quoted: bool) -> list[list[str]]:
    too_many = csv.Error(f"it has more than {MAX_ELEMENTS:,} cells")
    if table.count(delimiter) + table.count("\n") > MAX_ELEMENTS:
        raise too_many
    csv.field_size_limit(max(csv.field_size_limit(), len(table)))
    reader = csv.reader(
        io.StringIO(table),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    try:
        rows = list(reader)
    except csv.Error:
        raise csv.Error(f"a quotation mark is out of place by line {reader.line_num:,}") from None
    if len(rows) * max(map(len, rows), default=0) > MAX_ELEMENTS:
        raise too_many
    return rows
