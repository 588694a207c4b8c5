"""The lines of a plain text, without what paging and extraction added to them."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from bidaf_keras.formats.furniture import running_lines

_LINE = re.compile(r"([^\r\n\f\u2029]*+)(\r\n|[\r\n\f\u2029]|\Z)")
_BAR = re.compile(r"(?<!\\)\|")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'’”)\]*_]{0,3}$")
_EDGE_LINES = 2
_LONGEST_WRAPPED_LINE = 140


class Line(NamedTuple):
    """A line that is not blank."""

    text: str  # without the spaces around it
    start: int
    indent: int
    gap: int  # the blank lines above it
    page: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-5:]))


def read_lines(text: str) -> list[Line]:
    """A gap of 0 means that the line goes on from the one before, even over a page's end."""
    lines = list(_lines(text))
    if lines and lines[0].page != lines[-1].page:
        lines = _without_running_lines(lines)
        lines[1:] = [_after(above, line) for above, line in pairwise(lines)]
    return _single_spaced(lines) if _is_double_spaced(lines) else lines


def _lines(text: str) -> Iterator[Line]:
    gap, page = 1, 1
    for match in _LINE.finditer(text):
        written, ending = match.groups()
        if stripped := written.strip():
            margin = len(written) - len(written.lstrip())
            yield Line(stripped, match.start() + margin, margin + 7 * written.count("\t", 0, margin), gap, page)
        gap = (0 if stripped else gap + 1) + (ending == "\u2029")
        page += ending == "\f"


def _without_running_lines(lines: list[Line]) -> list[Line]:
    pages = [list(page) for _, page in groupby(lines, attrgetter("page"))]
    edges = [line for page in pages for line in dict.fromkeys(page[:_EDGE_LINES] + page[-_EDGE_LINES:])]
    running = {edges[place].start for place in running_lines([(line.page, line.text) for line in edges], len(pages))}
    return [line for line in lines if line.start not in running] or lines


def _after(above: Line, line: Line) -> Line:
    if above.page == line.page:
        return line
    goes_on = not ends_sentence(above.text) and (line.text[0].islower() or len(above.text) > 30)
    return line._replace(gap=0 if goes_on else 1)


def _is_double_spaced(lines: list[Line]) -> bool:
    """Whether nearly every line stands alone although sentences often run on into the next."""
    if len(lines) < 2 or sum(line.gap == 0 for line in lines) > len(lines) / 10:
        return False
    run_on = sum(
        25 < len(above.text) < _LONGEST_WRAPPED_LINE and not ends_sentence(above.text) and line.text[0].islower()
        for above, line in pairwise(lines)
    )
    return run_on >= (len(lines) - 1) / 4


def _single_spaced(lines: list[Line]) -> list[Line]:
    width = sorted(len(line.text) for line in lines)[len(lines) * 3 // 4]
    spacing = sorted(line.gap for line in lines[1:])[(len(lines) - 1) // 2]
    joined = lines[:1]
    for above, line in pairwise(lines):
        next_word_fitted = len(above.text) + len(line.text.partition(" ")[0]) < 0.85 * width
        is_wrap = line.gap <= spacing and (line.text[0].islower() or not next_word_fitted)
        joined.append(line._replace(gap=0) if is_wrap else line)
    return joined


def cell_spans(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The cells of a table's line, between its bars and without their spaces."""
    start, end = stripped(text, start, end)
    bars = [match.start() for match in _BAR.finditer(text, start, end)]
    edges = [start - 1] * (bars[:1] != [start]) + bars + [end] * (bars[-1:] != [end - 1])
    return [stripped(text, left + 1, right) for left, right in pairwise(edges)]


def stripped(text: str, start: int, end: int) -> tuple[int, int]:
    written = text[start:end]
    start += len(written) - len(written.lstrip())
    return start, start + len(written.strip())
