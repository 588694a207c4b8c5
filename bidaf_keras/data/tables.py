"""Reads CSV, TSV and Parquet files as records."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from bidaf_keras.data.records import FILE_FIELDS, field_name, parse_answers_cell
from bidaf_keras.errors import BiDAFError, require_extra
from bidaf_keras.support.files import MEGABYTE

Record = tuple[Any, str]  # the record and its place

_DELIMITERS = ",\t;|"
_MAX_LINES_ABOVE_HEADER = 50


def delimited_records(text: str, path: Path) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    text = re.sub(r"\r+\n?", "\n", text) if "\r\r\n" in text else text
    lines = io.StringIO(text.rstrip("\x1a"), newline=None)
    header_line, header, delimiter, columns = _find_header(lines, path)
    body = lines.readlines()
    # Tab-separated files often have no quoting, so a quotation mark there may be ordinary text.
    is_plain = delimiter == "\t" and not _has_valid_quoting(body, len(columns))
    quoting: Any = csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL
    # In typed files a space follows every delimiter, the header's too. Otherwise a leading space is text.
    is_padded = header.count(f"{delimiter} ") == header.count(delimiter)
    rows = csv.reader(body, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=is_padded)
    while True:
        place = f"{path}, line {header_line + rows.line_num + 1:,}"
        try:
            cells = next(rows, None)
        except csv.Error as error:
            raise BiDAFError(
                f'{place}: a quotation mark is out of place ({error}). Inside a quoted field, write it as "".'
            ) from None
        if cells is None:
            return
        if any(cell.strip() for cell in cells) and [field_name(cell) for cell in cells] != columns:
            record = _record(cells, columns, delimiter, place)
            if record["question"] or record.get("context", "").strip():  # not a row of totals or units
                yield record, place


def _has_valid_quoting(body: list[str], width: int) -> bool:
    try:
        return all(len(row) in (0, width) for row in csv.reader(body, delimiter="\t", strict=True))
    except csv.Error:
        return False


def _has_question_and_text(fields: list[str | None]) -> bool:
    return "question" in fields and any(field in fields for field in ("context", *FILE_FIELDS))


def _find_header(lines: io.StringIO, path: Path) -> tuple[int, str, str, list[str | None]]:
    for number, line in enumerate(islice(lines, _MAX_LINES_ABOVE_HEADER), 1):
        for delimiter in _DELIMITERS:
            columns = [field_name(cell.strip().strip('"')) for cell in line[:10_000].split(delimiter)]
            if _has_question_and_text(columns):
                for column in filter(None, columns):
                    if columns.count(column) > 1 and not (column in FILE_FIELDS and "context" in columns):
                        raise BiDAFError(f"{path}, line {number}: two columns stand for '{column}'. Rename one.")
                return number, line, delimiter, columns
    raise BiDAFError(f"{path} is neither JSON nor a table whose header has 'question' and 'context' columns.")


def _record(cells: list[str], columns: list[str | None], delimiter: str, place: str) -> dict[str, Any]:
    record: dict[str, Any] = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
    if any(cell.strip() for cell in cells[len(columns) :]) or not _has_question_and_text(list(record)):
        raise BiDAFError(
            f"{place}: the row has {len(cells)} fields and the header {len(columns)}. "
            f"Put a field that contains {delimiter!r} or a line break in quotation marks."
        )
    record["question"] = record["question"].strip()
    if "answers" in columns:
        record["answers"] = parse_answers_cell(record.get("answers", "").strip())
    return record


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
