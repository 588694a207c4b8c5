"""Finds the headings that authors do not mark as such, in any format."""

import re
from collections.abc import Iterator

from bidaf_keras.documents.layout import Block, Kind, one_line, read

QUESTION_LEVEL = 20  # below any heading that a format marks
_LABEL_LEVEL = 21
_MAX_QUESTION_CHARACTERS = 200

_QUESTION = re.compile(r"(?:Q\d*[:.] |[\d.]+ )?+(?:[^.!]|\.(?! ))+[?？]")
_LABEL = re.compile(r"(?![a-z])[^\W_][^,;]{0,70}(?<![,;:.!。])")
_ADMONITIONS = frozenset(["note", "tip", "hint", "caution", "warning", "important", "example"])


def with_headings(text: str, blocks: list[Block]) -> list[Block]:
    """An FAQ's questions become headings, and short lines labels. A heading over nothing is ordinary text."""
    return list(_from_the_end(text, blocks))[::-1]


def _from_the_end(text: str, blocks: list[Block]) -> Iterator[Block]:
    below: Block | None = None
    for block in reversed(blocks):
        if block.kind in (Kind.PARAGRAPH, Kind.TERM):
            block = _promoted(text, block)
        if block.kind in (Kind.HEADING, Kind.LABEL):
            is_empty = below is None or (below.kind is Kind.HEADING and below.level <= block.level)
            block = Block(Kind.PARAGRAPH, block.pieces) if is_empty else block
        below = block
        yield block


def _promoted(text: str, block: Block) -> Block:
    prose = read(text, block.pieces)
    if len(prose) > _MAX_QUESTION_CHARACTERS:
        return block
    line = one_line(prose)
    if _QUESTION.fullmatch(line):
        return Block(Kind.HEADING, block.pieces, QUESTION_LEVEL)
    is_label = "\n" not in prose and _LABEL.fullmatch(line) and line.lower() not in _ADMONITIONS
    return Block(Kind.LABEL, block.pieces, _LABEL_LEVEL) if is_label and block.kind is Kind.PARAGRAPH else block
