"""Cuts a long text into passages. Everything here counts tokens, and ends are exclusive."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bidaf_keras.documents.markup import BLANK_LINE, Heading
from bidaf_keras.documents.sentences import sentence_ends

_MIN_PASSAGE = 40  # a shorter paragraph joins the next, since the model needs some context
_MAX_PARAGRAPH = 300  # a longer one is cut into windows
_WINDOW = 130
_HEADINGS_KEPT = 2


def split_passages(text: str, offsets: np.ndarray, headings: list[Heading]) -> tuple[np.ndarray, list[int]]:
    """The passages, and each sentence's end.

    Passages are (passages, 3, 2) ranges: each one's own, then the two nearest headings above it (or empty).
    """

    def tokens_before(positions: list[int]) -> list[int]:
        return np.searchsorted(offsets[:, 0], positions).tolist()

    heading_starts = tokens_before([heading.start for heading in headings])
    heading_ends = tokens_before([heading.end for heading in headings])
    sections = {start for start, heading in zip(heading_starts, headings, strict=True) if heading.is_marked}
    breaks = sorted({0, len(offsets), *sections, *tokens_before([m.end() for m in BLANK_LINE.finditer(text)])})
    sentences = tokens_before(list(sentence_ends(text)))

    passages: list[tuple[int, int]] = []
    for start, end in _blocks(breaks, sections, set(heading_ends)):
        passages += _windows(start, end, sentences) if end - start > _MAX_PARAGRAPH else [(start, end)]

    ranges = np.zeros((len(passages), 1 + _HEADINGS_KEPT, 2), np.int64)
    above: list[int] = []  # the open headings, outermost first
    seen = 0
    for row, (start, end) in zip(ranges, passages, strict=True):
        while seen < len(headings) and heading_starts[seen] <= start:
            above = [index for index in above if headings[index].level < headings[seen].level] + [seen]
            seen += 1
        parts = [(start, end), *((heading_starts[i], heading_ends[i]) for i in above[-_HEADINGS_KEPT:])]
        row[: len(parts)] = parts
    return ranges, sentences


def _blocks(breaks: list[int], sections: set[int], heading_ends: set[int]) -> Iterator[tuple[int, int]]:
    """Paragraphs, with short ones joined within their section and each heading joined to what follows."""
    start = 0
    for (_, end), (_, next_end) in pairwise([*pairwise(breaks), (0, -1)]):
        is_complete = end in sections or end - start >= _MIN_PASSAGE
        is_last = next_end < 0
        if is_last or end - start > _MAX_PARAGRAPH or (is_complete and end not in heading_ends):
            yield start, end
            start = end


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
