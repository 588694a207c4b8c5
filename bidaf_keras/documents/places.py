"""Where a span of a document's text stands: its sentence, page and heading."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from bidaf_keras.documents.prose import Part, Prose
from bidaf_keras.documents.sentences import MAX_SENTENCE_REACH, sentence_around
from bidaf_keras.formats.layout import BARRIER, Kind, one_line

_START = itemgetter(0)


class Place(NamedTuple):
    sentence_start: int
    sentence_end: int
    page: int | None
    heading: str | None


class Places:
    """Offsets that come in and go out are those of the document's text."""

    def __init__(self, prose: Prose, pages: Sequence[tuple[int, int | None]]) -> None:
        self._prose = prose
        self._pages = pages
        headings = [part for part in prose.parts if part.kind is Kind.HEADING]
        self._headings = headings or [part for part in prose.parts if part.kind is Kind.LABEL]

    def of(self, start: int, end: int) -> Place:
        prose = self._prose
        if prose.offsets is None:
            return Place(*sentence_around(prose.text, start, end), None, None)
        first, last = prose.offsets.to_prose(start, end)
        low, high = prose.offsets.covering(*self._sentence(first, last))
        pages_before = bisect_right(self._pages, start, key=_START)
        heading = last_before(self._headings, first)
        return Place(
            min(low, start),
            max(high, end),
            self._pages[pages_before - 1][1] if pages_before else None,
            one_line(prose.text[heading.start : heading.end]) if heading else None,
        )

    def headings_above(self, start: int, end: int) -> list[str]:
        """The path of headings to a span, from the outermost. It ends with the heading of the span's `Place`."""
        prose = self._prose
        position = prose.offsets.to_prose(start, end)[0] if prose.offsets else start
        path: list[Part] = []
        for heading in reversed(self._headings[: bisect_right(self._headings, position, key=_START)]):
            if not path or heading.level < path[-1].level:
                path.append(heading)
        return [one_line(prose.text[heading.start : heading.end]) for heading in reversed(path)]

    def as_prose(self, start: int, end: int) -> tuple[str, str, str]:
        """An answer's sentence as the model read it: before the answer, the answer, and after it."""
        prose = self._prose
        start, end = prose.offsets.to_prose(start, end) if prose.offsets else (start, end)
        first, last = self._sentence(start, end)
        before, answer, after = (
            part.replace(BARRIER, "") for part in (prose.text[first:start], prose.text[start:end], prose.text[end:last])
        )
        return before, answer, after

    def _sentence(self, start: int, end: int) -> tuple[int, int]:
        """In the prose. A cell is shown from the start of its row, and a description with its option."""
        part = last_before(self._prose.parts, start)
        if part and part.kind is Kind.HEADING and end <= part.end:
            return self._with_first_sentence(part)
        first, last = sentence_around(self._prose.text, start, end)
        if part and part.kind in (Kind.ROW, Kind.TERM) and start - part.start <= MAX_SENTENCE_REACH:
            first = min(first, part.start)
        return first, last

    def _with_first_sentence(self, heading: Part) -> tuple[int, int]:
        """A heading says little alone, and what stands above it is about something else."""
        parts = self._prose.parts
        place = bisect_right(parts, heading.start, key=_START)
        if place == len(parts) or parts[place].kind is Kind.HEADING:
            return heading.start, heading.end
        below = parts[place]
        return heading.start, min(below.end, sentence_around(self._prose.text, below.start, below.start + 1)[1])


def last_before(parts: Sequence[Part], position: int) -> Part | None:
    """The last part that starts at or before a position of the prose."""
    count = bisect_right(parts, position, key=_START)
    return parts[count - 1] if count else None
