"""A line of a PDF. Distances are in points."""

from typing import NamedTuple


class Phrase(NamedTuple):
    """Words with no wide gap among them."""

    text: str
    left: float
    right: float


class PrintedLine(NamedTuple):
    phrases: list[Phrase]
    page: int
    y: float  # of the baseline, from the top
    is_in_margin: bool  # at the top or bottom
    size: float
    is_bold: bool
    is_code: bool

    @property
    def text(self) -> str:
        return " ".join([phrase.text for phrase in self.phrases])

    @property
    def left(self) -> float:
        return self.phrases[0].left

    @property
    def right(self) -> float:
        return self.phrases[-1].right
