"""Finds the headings that authors do not mark as such, in any format."""

import re
from collections.abc import Iterator

from bidaf_keras.formats.layout import LABEL_LEVEL, Block, Kind, one_line, read

_QUESTION_LEVEL = 20  # below any heading that a format marks
_MAX_QUESTION_CHARACTERS = 200
_MAX_HEADING_CHARACTERS = 300

_QUESTION = re.compile(r"(?:Q\d*[:.] |[\d.]+ )?+(?:[^.!]|\.(?! ))+[?？]")
_LABEL = re.compile(r"(?![a-z])[^\W_](?:[^,;.]|\.(?! )|(?<=\d)\.){0,70}(?<![,;:.!。])")
_ADMONITIONS = frozenset(["note", "tip", "hint", "caution", "warning", "important"])


def with_headings(text: str, blocks: list[Block]) -> list[Block]:
    """An FAQ's questions become headings, and short lines labels. A heading over nothing is ordinary text.

    A lone "Note" or "Tip" says nothing, and is left out.
    """
    return list(_from_the_end(text, blocks))[::-1]


def _from_the_end(text: str, blocks: list[Block]) -> Iterator[Block]:
    below: Block | None = None
    for block in reversed(blocks):
        if block.kind in (Kind.PARAGRAPH, Kind.TERM, Kind.HEADING) and (line := _short_line(text, block)):
            if below and line.lower().rstrip(":") in _ADMONITIONS:
                continue
            block = _promoted(block, line, is_wrapped=len(read(text, block.pieces).splitlines()) > 1)
        if block.kind in (Kind.HEADING, Kind.LABEL):
            is_empty = below is None or (below.kind is Kind.HEADING and below.level <= block.level)
            is_long = len(read(text, block.pieces)) > _MAX_HEADING_CHARACTERS
            block = Block(Kind.PARAGRAPH, block.pieces) if is_empty or is_long else block
        below = block
        yield block


def _short_line(text: str, block: Block) -> str:
    prose = read(text, block.pieces)
    return one_line(prose) if len(prose) <= _MAX_QUESTION_CHARACTERS else ""


def _promoted(block: Block, line: str, is_wrapped: bool) -> Block:
    if block.kind is not Kind.HEADING and _QUESTION.fullmatch(line):
        return Block(Kind.HEADING, block.pieces, _QUESTION_LEVEL)
    is_label = block.kind is Kind.PARAGRAPH and not is_wrapped and _LABEL.fullmatch(line)
    return Block(Kind.LABEL, block.pieces, LABEL_LEVEL) if is_label else block
