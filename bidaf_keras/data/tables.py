"""Reads CSV, TSV and Parquet files as records."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bidaf_keras.data.records import FILE_FIELDS, Record, field_name
from bidaf_keras.errors import BiDAFError, require_extra
from bidaf_keras.support.files import MEGABYTE

Columns = list[str | None]  # the field that each column stands for
Row = tuple[list[str], str]  # its cells, and its place

MAX_ROWS_ABOVE_HEADER = 50

_DELIMITERS = ",\t;|"
_MAX_HEADER_LINES = 20  # a quoted name may hold line breaks
_MAX_HEADER_LINE_CHARACTERS = 10_000


def header_columns(cells: Sequence[str], place: str) -> Columns | None:
    """None if the row is not a header."""
    columns = [field_name(cell) for cell in cells]
    if not _has_question_and_text(columns):
        return None
    unused = ("text", *FILE_FIELDS) if "context" in columns else ("text",)
    for column in columns:
        if column and column not in unused and columns.count(column) > 1:
            raise BiDAFError(f"{place}: two columns stand for '{column}'. Rename one.")
    return columns


def _has_question_and_text(fields: Sequence[str | None]) -> bool:
    return "question" in fields and any(field in fields for field in ("context", *FILE_FIELDS))


def table_records(columns: Columns, rows: Iterable[Row]) -> Iterator[Record]:
    """A record for each row, but for empty ones, repeated headers, and rows of totals or units."""
    for cells, place in rows:
        if not any(cell.strip() for cell in cells) or [field_name(cell) for cell in cells] == columns:
            continue
        record = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
        has_extra_cells = any(cell.strip() for cell in cells[len(columns) :])
        lacks_context = "context" in columns and "context" not in record
        if has_extra_cells or lacks_context or not _has_question_and_text(list(record)):
            raise BiDAFError(
                f"{place}: the row has {len(cells)} fields and the header {len(columns)}. "
                "Put a field that contains the delimiter or a line break in quotation marks."
            )
        record["question"] = record["question"].strip()
        if "answers" in columns:
            record["answers"] = record.get("answers", "").strip()
        if record["question"] or record.get("context", "").strip():
            yield record, place


def delimited_records(text: str, path: Path) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    if "\r\r\n" in text:  # what Python's csv writes on Windows to a file opened the usual way
        text = re.sub(r"\r+\n?", "\n", text)
    lines = io.StringIO(text.rstrip("\x1a"), newline=None).readlines()
    header_end, delimiter, columns = _find_header(lines, path)
    return table_records(columns, _rows(lines, header_end, delimiter, len(columns), path))


def _find_header(lines: list[str], path: Path) -> tuple[int, str, Columns]:
    """The number of the header's last line, the delimiter and the columns."""
    top = [line[:_MAX_HEADER_LINE_CHARACTERS] for line in lines[: MAX_ROWS_ABOVE_HEADER + _MAX_HEADER_LINES]]
    for skipped in range(min(len(top), MAX_ROWS_ABOVE_HEADER)):
        for delimiter in _DELIMITERS:
            reader = csv.reader(top[skipped:], delimiter=delimiter, skipinitialspace=True)
            if columns := header_columns(next(reader), f"{path}, line {skipped + 1}"):
                return skipped + reader.line_num, delimiter, columns
    raise BiDAFError(f"{path} is neither JSON nor a table whose header has 'question' and 'context' columns.")


def _rows(lines: list[str], header_end: int, delimiter: str, width: int, path: Path) -> Iterator[Row]:
    header, body = lines[header_end - 1], lines[header_end:]
    # Tab-separated files often have no quoting, so a quotation mark there may be ordinary text.
    is_quoted = delimiter != "\t" or _is_quoted_tsv(body, width)
    # In typed files a space follows every delimiter, the header's too. Otherwise a leading space is text.
    is_padded = header.count(f"{delimiter} ") == header.count(delimiter) > 0
    reader = csv.reader(
        body,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=is_padded,
        strict=True,
    )
    line = header_end + 1
    try:
        for cells in reader:
            yield cells, f"{path}, line {line:,}"
            line = header_end + reader.line_num + 1
    except csv.Error as error:
        raise BiDAFError(
            f'{path}, line {line:,}: a quotation mark is out of place ({error}). Inside a quoted field, write it as "".'
        ) from None


def _is_quoted_tsv(body: list[str], width: int) -> bool:
    """Not if quoting is malformed, or would spoil lines that are whole rows as they stand."""
    reader = csv.reader(body, delimiter="\t", strict=True)
    start = 0
    try:
        for cells in reader:
            lines, start = body[start : reader.line_num], reader.line_num
            are_whole_rows = lines[0].count("\t") == lines[-1].count("\t") == width - 1
            if are_whole_rows and (len(lines) > 1 or len(cells) < width):
                return False
    except csv.Error:
        return False
    return True


def parquet_records(data: bytes, path: Path, limit: int) -> Iterator[Record]:
    require_extra("parquet", "Reading Parquet", "pyarrow")
    import pyarrow
    import pyarrow.parquet

    number = 0
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        too_large = BiDAFError(f"{path} unpacks to more than the limit of {limit // MEGABYTE:,} MB.")
        if sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)) > limit:
            raise too_large
        for batch in file.iter_batches(batch_size=256):
            limit -= batch.nbytes  # a repeated value is stored once, so the metadata can understate
            if limit < 0:
                raise too_large
            for record in batch.to_pylist():
                number += 1
                yield record, f"{path}, row {number:,}"
    except (pyarrow.ArrowException, OSError) as error:
        raise BiDAFError(f"{path} is a damaged Parquet file: {error}") from None
