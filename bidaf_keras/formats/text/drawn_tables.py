"""Tables that are drawn with bars and dashes."""

import re
from itertools import pairwise, zip_longest

from bidaf_keras.formats.layout import BARRIER, Block, Piece
from bidaf_keras.formats.tables import CellPieces, drawn_table_blocks
from bidaf_keras.formats.text.inline import inline_pieces
from bidaf_keras.formats.text.lines import Line, cell_spans, stripped

Span = tuple[int, int]

_GRID_RULE = re.compile(r"(?=[^|+]*+[|+])(?=.*?(?:--|==))[-=|+: ]++")
_COLUMN_RULE = re.compile(r"={2,}+(?: ++={2,}+)++|-{2,}+(?: {2,}+-{2,}+)++")  # reStructuredText's simple tables
_MAX_COLUMNS = 100
_MAX_WIDTH = 500  # characters
_MIN_LINES = 3


def drawn_table(text: str, run: list[Line]) -> tuple[list[Line], list[Block], list[Line]] | None:
    """If these lines hold a table: the lines before it, its rows, and the lines after it."""
    if len(run) < _MIN_LINES:
        return None
    rules = [place for place, line in enumerate(run) if line.text[0] in "-=|+:" and _is_rule(line)]
    if not rules:
        return None
    first, last = rules[0], rules[-1]
    if _COLUMN_RULE.fullmatch(run[first].text):
        first, last = (first, last) if len(rules) > 1 else (max(0, first - 1), len(run) - 1)
        lines = [None if _is_rule(line) else _under(text, run[rules[0]], line) for line in run[first : last + 1]]
    else:
        while first > 0 and "|" in run[first - 1].text:
            first -= 1
        while last + 1 < len(run) and "|" in run[last + 1].text:
            last += 1
        header = next((line for line in run[first : last + 1] if not _is_rule(line)), run[first])
        bars = [column for column, character in enumerate(header.text) if character == "|"]
        lines = [None if _is_rule(line) else _between_bars(text, bars, line) for line in run[first : last + 1]]
    if max(len(cells or ()) for cells in lines) not in range(2, _MAX_COLUMNS):
        return None
    sections = _sections(lines)
    rows = [_joined(text, row) for row in _rows(sections)]
    # A rule beneath the first row marks a header, unless every row has the same rule beneath it.
    inner_rules = [run[place].text for place in rules if first < place < last]
    is_marked = len(sections) == 2 or (len(sections) > 2 and inner_rules[0] not in inner_rules[1:])
    return run[:first], list(drawn_table_blocks(text, rows, 1 if is_marked else None)), run[last + 1 :]


def _is_rule(line: Line) -> bool:
    return bool(_GRID_RULE.fullmatch(line.text) or _COLUMN_RULE.fullmatch(line.text))


def _under(text: str, rule: Line, line: Line) -> list[Span]:
    columns = [match.start() + rule.indent - line.indent for match in re.finditer(r"\S+", rule.text[:_MAX_WIDTH])]
    edges = [line.start + min(max(0, column), len(line.text)) for column in columns[1:]]
    return [stripped(text, start, end) for start, end in pairwise([line.start, *edges, line.end])]


def _between_bars(text: str, bars: list[int], line: Line) -> list[Span]:
    """Where the line has the header's bars, any others are part of its cells."""
    if bars[:1] == [0] and bars[-1] == len(line.text) - 1 and all(line.text[column] == "|" for column in bars):
        return [stripped(text, line.start + left + 1, line.start + right) for left, right in pairwise(bars)]
    return cell_spans(text, line.start, line.end)


def _sections(lines: list[list[Span] | None]) -> list[list[list[Span]]]:
    """The lines between one rule and the next."""
    sections: list[list[list[Span]]] = [[]]
    for cells in lines:
        if cells is None:
            sections.append([])
        else:
            sections[-1].append(cells)
    return [section for section in sections if section]


def _rows(sections: list[list[list[Span]]]) -> list[list[list[Span]]]:
    """Each row's lines. Without rules between the rows, a line begins one unless its first cell is empty."""
    if len(sections) > 2:
        return sections
    rows = sections[:-1]
    for number, cells in enumerate(sections[-1]):
        if number and cells and cells[0][0] == cells[0][1]:
            rows[-1].append(cells)
        else:
            rows.append([cells])
    return rows


def _joined(text: str, lines: list[list[Span]]) -> list[CellPieces]:
    row = []
    for column in zip_longest(*lines, fillvalue=(0, 0)):
        cell: CellPieces = []
        for start, end in column:
            if start < end:
                if cell:
                    # An answer is one stretch of the text, so it cannot pass over another cell's words.
                    is_clear = start - cell[-1].end < _MAX_WIDTH and not text[cell[-1].end : start].strip(
                        "| \t\r\n\xa0"
                    )
                    cell.append(Piece(cell[-1].end, cell[-1].end + 1, "\n" if is_clear else f"\n{BARRIER}"))
                cell += inline_pieces(text[start:end], start)
        row.append(cell)
    return row
