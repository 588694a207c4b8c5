"""Puts a table's rows as sentences, since the model has only ever read sentences."""

from collections.abc import Iterator
from itertools import chain, repeat

from bidaf_keras.formats.layout import BARRIER, Block, Kind, Piece, added, one_line, read

Cell = list[Piece]

# Every row repeats the names, so long ones would multiply the table's size.
_MAX_NAME_CHARACTERS = 60


def table_blocks(text: str, rows: list[list[Cell]], has_header: bool | None) -> Iterator[Block]:
    """A block for each row: "Osprey: Flow is 65 l/min, Weight is 9 kg."

    Args:
        has_header: Whether the first row names the columns, or None where the format does not say.
    """
    if not rows:
        return
    names = [one_line(read(text, cell))[:_MAX_NAME_CHARACTERS].rstrip(":") for cell in rows[0]]
    if has_header is None:
        # Two columns without a marked header are as often a list of names and values.
        has_header = len(names) > 2 and not any(name[:1].isdigit() for name in names)
    for number, row in enumerate(rows):
        if pieces := _sentence(text, row, names if has_header and number else []):
            yield Block(Kind.ROW, pieces)


def _sentence(text: str, row: list[Cell], names: list[str]) -> list[Piece]:
    filled = [(name, cell) for name, cell in zip(chain(names, repeat("")), row, strict=False) if _has_text(text, cell)]
    if filled and filled[0][1] is row[0] and not one_line(read(text, row[0])).isdigit():
        filled[0] = ("", row[0])  # the first cell is the subject, unless it is a bare number
    pieces: list[Piece] = []
    for place, (name, cell) in enumerate(filled):
        separator = "" if place == 0 else ": " if place == 1 and not filled[0][0] else ", "
        lead = f"{name} is " if name else ""
        pieces += [added(BARRIER + separator + lead, cell[0].start), *cell]
    if pieces and not one_line(read(text, filled[-1][1])).endswith("."):
        pieces.append(added(".", pieces[-1].end))
    return pieces


def _has_text(text: str, cell: Cell) -> bool:
    return bool(one_line(read(text, cell)))
