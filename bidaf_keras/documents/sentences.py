"""Sentence boundaries, by rule. A single line break is none, so hard-wrapped text splits like any other."""

import re
from collections.abc import Iterator

from bidaf_keras.documents.markup import BLANK_LINE, HIDDEN

_ABBREVIATIONS = ("[A-Z]", "Mr|Ms|Dr|St|Mt|No|Jr|Sr|vs|al", r"Mrs|Fig|Inc|Gen|Rev|e\.g|i\.e", "Prof")
_NOT_ABBREVIATION = "".join(rf"(?<!\b(?:{words})\.)" for words in _ABBREVIATIONS)
_BOUNDARY = re.compile(
    rf"[.!?]{_NOT_ABBREVIATION}[\"'’”)\]{HIDDEN}]{{0,5}}+(?=\s++[^a-z])"
    rf"|[。！？।؟][」』”]?"
    rf"|{BLANK_LINE.pattern}"
    rf"|\n(?={HIDDEN})"  # a list item, table row or heading begins
)
_MAX_SENTENCE_REACH = 400


def sentence_ends(text: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    return (match.end() for match in _BOUNDARY.finditer(text, start, len(text) if end is None else end))


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The bounds of the sentence or sentences that hold text[start:end], cut short where there is no end."""
    low, high = max(0, start - _MAX_SENTENCE_REACH), min(len(text), end + _MAX_SENTENCE_REACH)
    first = text.find(" ", low, start) + 1 or low if low else 0
    last = max(text.rfind(" ", end, high), end) if high < len(text) else high
    for boundary in sentence_ends(text, low, high):
        if boundary <= start:
            first = boundary
        elif boundary >= end:
            last = boundary
            break
    while first < start and text[first].isspace():
        first += 1
    while last > end and text[last - 1].isspace():
        last -= 1
    return first, last
