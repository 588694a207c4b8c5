"""Cuts a long text into passages. Everything here counts tokens, and ends are exclusive."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from bidaf_keras.documents.prose import Part
from bidaf_keras.formats.layout import Kind

HEADINGS_KEPT = 3

_MIN_PASSAGE = 70  # a shorter paragraph joins the next, since the model needs some context
_MIN_BEFORE_LABEL = 35  # a list of names looks like many labels
_MAX_PARAGRAPH = 300  # a longer one is cut into windows
_WINDOW = 130


def split_passages(parts: Sequence[Part], sentence_ends: list[int]) -> np.ndarray:
    """(passages, 4, 2) ranges: each passage's own, then its headings from the nearest outwards (or empty).

    A heading is in no passage's own range. A label is, and also counts as a heading.
    """
    rows: list[list[tuple[int, int]]] = []
    for start, end, above in _joined(parts):
        headings = [(part.start, part.end) for part in above[::-1][:HEADINGS_KEPT]]
        headings += [(0, 0)] * (HEADINGS_KEPT - len(headings))
        ranges = _windows(start, end, sentence_ends) if end - start > _MAX_PARAGRAPH else [(start, end)]
        rows += [[own, *headings] for own in ranges]
    return np.array(rows, np.int32)


def _joined(parts: Sequence[Part]) -> Iterator[tuple[int, int, list[Part]]]:
    """Paragraphs with the headings above them. Short ones are joined, within their section."""
    above: list[Part] = []  # outermost first
    start = None
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if part.kind in (Kind.HEADING, Kind.LABEL):
            above = [*(heading for heading in above if heading.level < part.level), part]
        if part.kind is Kind.HEADING:
            continue
        if start is None:
            start = part.start
        length = part.end - start
        is_complete = length >= _MIN_PASSAGE and (part.kind is not Kind.LABEL or length > _WINDOW)
        ends_section = following is None or following.kind is Kind.HEADING
        if following and following.kind is Kind.LABEL:
            ends_section = part.end - (above[-1].end if above else 0) >= _MIN_BEFORE_LABEL
        if is_complete or ends_section:
            yield start, part.end, above
            start = None


def _windows(start: int, end: int, sentences: list[int]) -> Iterator[tuple[int, int]]:
    """Windows that overlap by about half, cut at a sentence's end where one is near."""

    def cut_near(target: int, reach: int) -> int:
        near = sentences[bisect_left(sentences, target - reach) : bisect_right(sentences, target + reach)]
        return min(near, key=lambda boundary: abs(boundary - target), default=target)

    reach = _WINDOW // 4
    while end - start > _WINDOW + reach:
        stop = cut_near(start + _WINDOW, reach)
        yield start, stop
        start = cut_near((start + stop) // 2, reach)
    yield start, end
