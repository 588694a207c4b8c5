"""Leaves out a PDF's running headers and footers, page numbers and tables of contents."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from bidaf_keras.formats.furniture import Contents, is_sentence, running_lines
from bidaf_keras.formats.pdf.lines import PrintedLine
from bidaf_keras.formats.pdf.typography import Typography

# As shares of the page's height. LaTeX leaves the widest margins, and prints its page numbers well inside them.
_OUTER_MARGIN, _WIDEST_MARGIN = 0.07, 0.18
_MAX_DEPTH, _MIN_GAP = 2.5, 1.5  # in lines: of a header, and between it and the body
_MIN_PAGES = 4
_PAGE_NUMBER = re.compile(r"(?:page |- ?)?(?P<number>\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,4}| ?-)?", re.IGNORECASE)


def without_furniture(pages: list[list[PrintedLine]], typography: Typography) -> list[list[PrintedLine]]:
    left_out = set(map(id, _running(pages, typography)))
    contents = Contents(lambda: (line.text for page in pages for line in page))
    kept = []
    for page in pages:
        lines = [line for line in page if id(line) not in left_out]
        entries = contents.entries_among([line.text for line in lines])
        kept.append(lines[: entries.start] + lines[entries.stop :])
    return [page for page in kept if page] or pages


def _running(pages: list[list[PrintedLine]], typography: Typography) -> Iterator[PrintedLine]:
    edges = [
        line
        for page in pages
        for line in _set_apart(page, typography.line_height)
        if line.margin < _WIDEST_MARGIN and not typography.is_large(line) and not line.has_field
    ]
    repeated = running_lines([(line.page, line.text) for line in edges], len(pages))
    # A header may name the section and so change on every page, but it keeps its place.
    pages_at = Counter(y for y, _ in {(round(line.y), line.page) for line in edges})
    sentences = set()
    for place, line in enumerate(edges):
        keeps_its_place = line.margin < _OUTER_MARGIN and pages_at[round(line.y)] >= max(_MIN_PAGES, len(pages) / 2)
        if keeps_its_place and is_sentence(line.text) and line.text not in sentences:
            sentences.add(line.text)  # it says something, so it is read once
        elif keeps_its_place or place in repeated or _is_page_number(line):
            yield line


def _is_page_number(line: PrintedLine) -> bool:
    """One that is higher than its page's own may be a total. If it is not, it keeps step with others."""
    match = _PAGE_NUMBER.fullmatch(line.text)
    return bool(match) and not (line.text.isdigit() and int(line.text) > line.page)


def _set_apart(page: list[PrintedLine], line_height: float) -> list[PrintedLine]:
    """The few lines at the top and at the bottom that a gap separates from the rest."""
    downwards = sorted(page, key=attrgetter("y"))
    edges = []
    for ordered in (downwards, downwards[::-1]):
        for count, (line, inner) in enumerate(pairwise(ordered), 1):
            if abs(line.y - ordered[0].y) > _MAX_DEPTH * line_height:
                break
            if abs(inner.y - line.y) > _MIN_GAP * line_height:
                edges += ordered[:count]
                break
    return edges
