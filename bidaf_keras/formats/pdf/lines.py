"""A line of a PDF. Distances are in points, on the page turned so that its text is upright."""

from typing import NamedTuple


class Phrase(NamedTuple):
    """Words with no wide gap among them."""

    text: str
    left: float
    right: float


class PrintedLine(NamedTuple):
    text: str
    phrases: list[Phrase]
    page: int
    y: float  # of the baseline, from the top
    size: float
    is_bold: bool = False
    is_code: bool = False
    has_field: bool = False  # of a form
    margin: float = 0.5  # to the nearer of the top and bottom edges, as a share of the page's height
    rule_above: float = 0  # the y of the nearest line that is drawn above it

    @property
    def left(self) -> float:
        return self.phrases[0].left

    @property
    def right(self) -> float:
        return self.phrases[-1].right

    def with_phrases(self, phrases: list[Phrase]) -> "PrintedLine":
        return self._replace(text=" ".join([phrase.text for phrase in phrases]), phrases=phrases)
