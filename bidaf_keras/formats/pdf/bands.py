"""Lines as they stand side by side on a page, whatever order they were drawn in, and the columns that they make."""

from bisect import bisect_right, insort
from itertools import pairwise, takewhile
from typing import NamedTuple

from bidaf_keras.formats.pdf.lines import Phrase, PrintedLine

MAX_COLUMNS = 30
_SAME_BASELINE = 0.3  # ems


class Placed(NamedTuple):
    phrase: Phrase
    line: PrintedLine
    order: int  # the line's, in the file


class Band(NamedTuple):
    """All that is printed on one baseline, from left to right."""

    y: float
    size: float
    items: list[Placed]


def bands_of(lines: list[PrintedLine]) -> list[Band]:
    """Empty if nothing stands beside anything else, as on most pages."""
    runs_down = all(below.y - above.y >= _SAME_BASELINE * below.size for above, below in pairwise(lines))
    if runs_down and all(len(line.phrases) == 1 for line in lines):
        return []
    bands: list[Band] = []
    for order, line in sorted(enumerate(lines), key=lambda pair: pair[1].y):
        items = [Placed(phrase, line, order) for phrase in line.phrases]
        if bands and line.y - bands[-1].y < _SAME_BASELINE * line.size:
            bands[-1].items.extend(items)
        else:
            bands.append(Band(line.y, line.size, items))
    for band in bands:
        band.items.sort(key=lambda item: item.phrase.left)
    return bands


class Columns:
    """The stretches across a page that some bands fill. Clear gutters lie between them."""

    def __init__(self) -> None:
        self.spans: list[tuple[float, float]] = []

    def admit(self, band: Band) -> bool:
        """Widens the columns to hold a band, unless it runs across a gutter as ordinary text does."""
        spans = list(self.spans)
        for _, left, right in (item.phrase for item in band.items):
            touched = [span for span in spans if span[0] < right and left < span[1]]
            if len(touched) > 1 or len(spans) > MAX_COLUMNS:
                return False
            if touched:
                spans.remove(touched[0])
                left, right = min(left, touched[0][0]), max(right, touched[0][1])
            insort(spans, (left, right))
        self.spans = spans
        return True

    def join_with_names(self, run: list[Band]) -> None:
        """A name may miss its cells altogether, as one set to the left misses figures set to the right.

        It may even be nearer to the next column's. So if there is a name for each column, their order decides.
        """
        bold = list(takewhile(lambda band: all(item.line.is_bold for item in band.items), run))
        header_bands = len(bold) if 0 < len(bold) < len(run) else 1
        names, cells = self._used(run[:header_bands]), self._used(run[header_bands:])
        if len(names) == len(cells) - 1 and 0 not in names:  # the corner is empty
            names.insert(0, 0)
        if len(names) != len(cells):
            return
        pairs = [sorted(pair) for pair in zip(names, cells, strict=True)]
        if all(before[1] < after[0] for before, after in pairwise(pairs)):
            self.spans = [(self.spans[first][0], self.spans[last][1]) for first, last in pairs]

    def join_neighbours(self, run: list[Band]) -> None:
        """Those that never share a line are one column, the nearest first. The first holds the rows' own names."""
        spans = self.spans
        users: list[set[int]] = [set() for _ in spans]
        for number, band in enumerate(run):
            for column in self._used([band]):
                users[column].add(number)
        while apart := [left for left in range(1, len(spans) - 1) if users[left].isdisjoint(users[left + 1])]:
            left = min(apart, key=lambda place: spans[place + 1][0] - spans[place][1])
            spans[left : left + 2] = [(spans[left][0], spans[left + 1][1])]
            users[left : left + 2] = [users[left] | users[left + 1]]

    def _used(self, bands: list[Band]) -> list[int]:
        return sorted({self.of(item.phrase) for band in bands for item in band.items})

    def of(self, phrase: Phrase) -> int:
        return max(0, bisect_right(self.spans, phrase.left, key=lambda span: span[0]) - 1)
