"""The map between a document's prose and its text."""

from array import array

import numpy as np

from bidaf_keras.formats.layout import Piece
from bidaf_keras.support.once import once

_FAR_APART = 2000  # characters, as a footnote is from the sentence that it is read after


class MapWriter:
    """Collects the prose, a piece at a time."""

    def __init__(self, text: str) -> None:
        self.length = 0
        self._text = text
        self._parts: list[str] = []
        self._rows = array("i")

    def write(self, pieces: list[Piece]) -> None:
        for piece in pieces:
            if part := piece.read(self._text):
                self._parts.append(part)
                self._rows.extend((self.length, piece.start, piece.end, piece.reads is None))
                self.length += len(part)

    def finish(self) -> tuple[str, "OffsetMap"]:
        return "".join(self._parts), OffsetMap(np.array(self._rows, np.int32).reshape(-1, 4), self.length)


class OffsetMap:
    """Within a copied piece, offsets run side by side. Any other piece stands for its stretch of text as a whole.

    The prose may take the text out of order, as when it reads a table cell that is wrapped over several lines.
    """

    def __init__(self, rows: np.ndarray, prose_length: int) -> None:
        self._starts, self._text_starts, self._text_ends, is_copy = np.ascontiguousarray(rows.T)
        self._ends = np.append(self._starts[1:], np.int32(prose_length))
        self._is_copy = is_copy.astype(bool)
        self._is_added = self._text_starts == self._text_ends

    def rows(self) -> np.ndarray:
        """What it was made from."""
        return np.stack([self._starts, self._text_starts, self._text_ends, self._is_copy], axis=1)

    def to_text(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each (start, end) of the prose lies in the text, and whether it begins with an addition of ours."""
        starts, ends = spans.astype(np.int32).T
        first = self._starts.searchsorted(starts, side="right") - 1
        last = self._starts.searchsorted(ends) - 1
        bounds = np.empty((len(spans), 2), np.int64)
        bounds[:, 0] = self._text_starts[first] + self._is_copy[first] * (starts - self._starts[first])
        bounds[:, 1] = self._text_ends[last] - self._is_copy[last] * (self._ends[last] - ends)
        return bounds, self._is_added[first]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The shortest stretch of the text that holds all of prose[start:end], or the last of parts far apart."""
        lows: list[int] = []
        highs: list[int] = []
        for row in range(self._piece_at(start), self._piece_at(end - 1) + 1):
            if not self._is_added[row]:
                if highs and abs(int(self._text_starts[row]) - highs[-1]) > _FAR_APART:
                    lows, highs = [], []
                is_copy = bool(self._is_copy[row])
                lows.append(int(self._text_starts[row]) + is_copy * max(0, start - int(self._starts[row])))
                highs.append(int(self._text_ends[row]) - is_copy * max(0, int(self._ends[row]) - end))
        return min(lows), max(highs)

    def to_prose(self, start: int, end: int) -> tuple[int, int]:
        """The inverse of `to_text`, for one span that begins and ends in the prose."""
        rows, text_starts = self._in_text_order
        first, last = rows[text_starts.searchsorted(np.array([start, end - 1], np.int32), side="right") - 1]
        into_first = start - int(self._text_starts[first]) if self._is_copy[first] else 0
        rest_of_last = int(self._text_ends[last]) - end if self._is_copy[last] else 0
        return int(self._starts[first]) + into_first, int(self._ends[last]) - rest_of_last

    def _piece_at(self, position: int) -> int:
        return int(self._starts.searchsorted(np.int32(position), side="right")) - 1

    @once
    def _in_text_order(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(~self._is_added)
        rows = rows[np.argsort(self._text_starts[rows], kind="stable")]
        return rows, self._text_starts[rows]
