"""Bounds the work that one request can bring. Its size alone does not: a line costs as much as a hundred letters."""

from collections.abc import Sequence
from typing import NamedTuple

from starlette.exceptions import HTTPException

from bidaf_keras.server.settings import ServiceSettings

# A line or a mark takes up to 0.1 ms to lay out. Ordinary Markdown has one in 25 characters, or fewer.
_BYTES_AN_ELEMENT = 25
_FEWEST_ELEMENTS = 10_000
_MARKS = "\f\u2029|*_`[<&\\~"
_FILE_CHARACTERS_A_BYTE = 5  # files are compressed


class WorkLimits(NamedTuple):
    """They grow with the limit on the body."""

    elements: int
    file_characters: int

    @classmethod
    def of(cls, settings: ServiceSettings) -> "WorkLimits":
        size = settings.max_body_bytes
        return cls(max(_FEWEST_ELEMENTS, size // _BYTES_AN_ELEMENT), size * _FILE_CHARACTERS_A_BYTE)

    def check(self, texts: Sequence[str]) -> None:
        if sum(map(len, texts)) <= self.elements:
            return
        elements = sum(max(text.count("\n"), text.count("\r")) + sum(map(text.count, _MARKS)) for text in texts)
        if elements > self.elements:
            cause = f"The text has {elements:,} lines and marks of markup, and the limit is {self.elements:,}."
            raise HTTPException(413, f"{cause} Try a part of it.")
