"""Prints a quotation in a terminal."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

import click

from bidaf_keras.cli.console import visible
from bidaf_keras.documents.quoting import Marked, Quoted, QuotedRow

_INDENT = "  "
_WIDEST_PADDED_CELL = 40
_SET_APART = ("paragraph", "code", "table")  # from one another, by a blank line
_LINE_BREAK = re.compile(r"\r\n|[\r\n\f\v\x85\u2028\u2029]")


def highlighted_lines(words: str) -> str:
    return "\n".join(_lines(Marked("", words, "")))


def print_quotation(blocks: list[Quoted]) -> None:
    for above, block in zip([None, *blocks], blocks, strict=False):
        if above and above.kind in _SET_APART and block.kind in _SET_APART:
            click.echo()
        for line in _block_lines(block):
            click.echo(f"{_INDENT}{line}".rstrip())


def _block_lines(block: Quoted) -> Iterator[str]:
    if block.rows:
        yield from _table_lines(block.rows)
    elif block.text is None:
        yield "…"
    else:
        first, *rest = _lines(block.text)
        yield f"• {first}" if block.kind == "bullet" else first
        yield from rest


def _lines(text: Marked) -> list[str]:
    """Each line is styled by itself, and its control characters are spelled out."""
    lines = [""]
    for part, style in zip(text, (_plain, _highlighted, _plain), strict=True):
        first, *rest = ("\t".join(map(visible, line.split("\t"))) for line in _LINE_BREAK.split(part))
        lines[-1] += style(first)
        lines += map(style, rest)
    return lines


def _plain(words: str) -> str:
    return words


def _highlighted(words: str) -> str:
    return click.style(words, fg="green", bold=True) if words else ""


def _table_lines(rows: list[QuotedRow]) -> Iterator[str]:
    grid = list(map(_columns, rows))
    widths = [min(_WIDEST_PADDED_CELL, max(map(_width, column))) for column in zip_longest(*grid, fillvalue="")]
    for number, cells in enumerate(grid):
        if number and rows[number - 1].is_header and not rows[number].is_header:
            yield "─┼─".join("─" * width for width in widths)
        yield " │ ".join(words + " " * (width - _width(words)) for words, width in zip(cells, widths, strict=False))


def _columns(row: QuotedRow) -> list[str]:
    """A cell is put on one line, in the first of the columns that it spans."""
    columns = []
    for cell in row.cells:
        columns.append(" ".join(_lines(cell.text)))
        columns += [""] * (cell.columns - 1)
    return columns


def _width(words: str) -> int:
    letters = [one for one in click.unstyle(words) if not unicodedata.combining(one)]
    return sum(2 if unicodedata.east_asian_width(one) in "WF" else 1 for one in letters)
