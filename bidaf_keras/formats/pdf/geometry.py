"""Turns a page's own coordinates into those of someone who reads it."""

from typing import NamedTuple

Edges = tuple[float, float, float, float]  # left, bottom, right and top, as PDFium gives them


class Box(NamedTuple):
    """From the top left, as the text is read."""

    left: float
    top: float
    right: float
    bottom: float


class View:
    """A page, seen so that text which is drawn at `turns` quarter turns anticlockwise is upright."""

    def __init__(self, page: Edges, turns: int) -> None:
        self.turns = turns
        self._left, self._bottom, self._right, self._top = page
        _, _, self.width, self.height = self.box(page)

    def point(self, x: float, y: float) -> tuple[float, float]:
        if self.turns == 0:
            return x - self._left, self._top - y
        if self.turns == 1:
            return y - self._bottom, x - self._left
        if self.turns == 2:
            return self._right - x, y - self._bottom
        return self._top - y, self._right - x

    def box(self, edges: Edges) -> Box:
        (x1, y1), (x2, y2) = self.point(*edges[:2]), self.point(*edges[2:])
        return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


def overlap(one: Edges, other: Edges) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
