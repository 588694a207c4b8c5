"""The lines of a plain text, without what paging and extraction added to them."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from bidaf_keras.formats.furniture import running_lines
from bidaf_keras.formats.sentences import ends_sentence

_LINE = re.compile(r"([^\r\n\f\u2029]*+)(\r\n|[\r\n\f\u2029]|\Z)")
_BAR = re.compile(r"(?<!\\)\|")
_TAB_WIDTH = 8
_EDGE_LINES = 2  # at the top or bottom of a page, where a header or footer may be

# In characters. A line that was wrapped is between these, and a shorter one may be a title.
_SHORTEST_WRAPPED_LINE, _LONGEST_WRAPPED_LINE = 25, 140
_LONGEST_TITLE = 30
# A text is double-spaced if at most the first share of its lines touch, and at least the second run on over a gap.
_FEW_TOUCH, _MANY_RUN_ON = 0.1, 0.25
_WIDTH_PERCENTILE = 0.75
_NEARLY_FULL = 0.85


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

    def after(self, characters: int) -> "Line":
        """The rest of the line, which may be empty."""
        rest = self.text[characters:].lstrip()
        return self._replace(text=rest, start=self.end - len(rest))


def without_start(lines: list[Line], characters: int) -> list[Line]:
    rest = lines[0].after(characters)
    return [rest, *lines[1:]] if rest.text else lines[1:]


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
        if words := written.strip():
            margin = len(written) - len(written.lstrip())
            indent = margin + (_TAB_WIDTH - 1) * written.count("\t", 0, margin)
            yield Line(words, match.start() + margin, indent, gap, page)
        gap = 0 if words else gap + 1
        if ending == "\u2029":
            gap += 1
        elif ending == "\f":
            page += 1


def _without_running_lines(lines: list[Line]) -> list[Line]:
    pages = [list(page) for _, page in groupby(lines, attrgetter("page"))]
    edges = [line for page in pages for line in dict.fromkeys(page[:_EDGE_LINES] + page[-_EDGE_LINES:])]
    running = {edges[place].start for place in running_lines([(line.page, line.text) for line in edges], len(pages))}
    return [line for line in lines if line.start not in running] or lines


def _after(above: Line, line: Line) -> Line:
    if above.page == line.page:
        return line
    goes_on = not ends_sentence(above.text) and (line.text[0].islower() or len(above.text) > _LONGEST_TITLE)
    return line._replace(gap=0 if goes_on else 1)


def _is_double_spaced(lines: list[Line]) -> bool:
    """Whether nearly every line stands alone although sentences often run on into the next."""
    if len(lines) < 2 or sum(line.gap == 0 for line in lines) > _FEW_TOUCH * len(lines):
        return False
    run_on = sum(_runs_on(above, line) for above, line in pairwise(lines))
    return run_on >= _MANY_RUN_ON * (len(lines) - 1)


def _runs_on(above: Line, line: Line) -> bool:
    may_be_wrapped = _SHORTEST_WRAPPED_LINE < len(above.text) < _LONGEST_WRAPPED_LINE
    return may_be_wrapped and not ends_sentence(above.text) and line.text[0].islower()


def _single_spaced(lines: list[Line]) -> list[Line]:
    width = sorted(len(line.text) for line in lines)[int(len(lines) * _WIDTH_PERCENTILE)]
    spacing = sorted(line.gap for line in lines[1:])[(len(lines) - 1) // 2]
    joined = lines[:1]
    for above, line in pairwise(lines):
        next_word_fitted = len(above.text) + len(line.text.partition(" ")[0]) < _NEARLY_FULL * width
        is_wrap = line.gap <= spacing and (line.text[0].islower() or not next_word_fitted)
        joined.append(line._replace(gap=0) if is_wrap else line)
    return joined


def cell_spans(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The cells of a table's line, between its bars and without their spaces. The outer bars may be left out."""
    start, end = stripped(text, start, end)
    bars = [match.start() for match in _BAR.finditer(text, start, end)]
    if not text.startswith("|", start):
        bars.insert(0, start - 1)
    if bars[-1] != end - 1:
        bars.append(end)
    return [stripped(text, left + 1, right) for left, right in pairwise(bars)]


def stripped(text: str, start: int, end: int) -> tuple[int, int]:
    written = text[start:end]
    start += len(written) - len(written.lstrip())
    return start, start + len(written.strip())
