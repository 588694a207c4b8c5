"""Sentence boundaries in prose, by rule. A single line break is none, so hard-wrapped text splits like any other."""

import re
from collections.abc import Iterator

from bidaf_keras.formats.layout import BARRIER
from bidaf_keras.text.tokens import has_more_tokens

BLANK_LINE = re.compile(r"(?>\r\n|[\n\r])[^\S\r\n]*+[\n\r]|\u2029")

_ABBREVIATIONS = ("[A-Z]", "Mr|Ms|Dr|St|Mt|No|Jr|Sr|vs|al", r"Mrs|Fig|Inc|Gen|Rev|e\.g|i\.e", "Prof")
_NOT_ABBREVIATION = "".join(rf"(?<!\b(?:{words})\.)" for words in _ABBREVIATIONS)
# A prompt after a full stop begins the command that the sentence announces.
_BOUNDARY = re.compile(
    r"[.!?。！？।؟\r\n\u2029](?:"  # one class in front lets the search skip all other characters quickly
    rf"(?<=[.!?]){_NOT_ABBREVIATION}[\"'’”)\]{BARRIER}]{{0,5}}+(?=\s++[^a-z$#])"
    r"|(?<=[。！？।؟])[」』”]?"
    r"|(?<=[\r\n])(?:(?<=\r)\n)?+[^\S\r\n]*+[\r\n]|(?<=\u2029))"
)
MAX_SENTENCE_REACH = 400
_FEW_TOKENS = 3


def sentence_ends(text: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    return (match.end() for match in _BOUNDARY.finditer(text, start, len(text) if end is None else end))


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The bounds of the sentence or sentences that hold text[start:end], cut short where there is no end.

    One as short as "Yes." says nothing alone, so it gets the next in its paragraph, or else the one before.
    """
    first, last = _sentence(text, start, end)
    if last - first > 30 or has_more_tokens(text[first:last], _FEW_TOKENS):
        return first, last
    after, before = text[last : last + MAX_SENTENCE_REACH], text[max(0, first - MAX_SENTENCE_REACH) : first]
    gap = len(after) - len(after.lstrip())
    if after.strip() and not BLANK_LINE.search(after[:gap]):
        return _sentence(text, first, last + gap + 1)
    if before.strip():
        return _sentence(text, first - (len(before) - len(before.rstrip())) - 1, last)
    return first, last


def _sentence(text: str, start: int, end: int) -> tuple[int, int]:
    low, high = max(0, start - MAX_SENTENCE_REACH), min(len(text), end + MAX_SENTENCE_REACH)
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
