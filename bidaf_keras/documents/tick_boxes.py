"""Puts tick boxes into words, since the model would read an option that is not ticked like any other."""

import re
from itertools import pairwise
from typing import NamedTuple

_BOX = re.compile("[☐☑☒]")
_UNTICKED = "☐"


class Option(NamedTuple):
    """By its place in the prose of its block."""

    box: int
    start: int  # of its label
    end: int
    is_ticked: bool


def options_in(prose: str) -> list[Option]:
    """Each box, with the words between it and the next."""
    if prose.isascii():
        return []
    boxes = [match.start() for match in _BOX.finditer(prose)]
    options = []
    for box, end in pairwise([*boxes, len(prose)]):
        label = prose[box + 1 : end]
        start = end - len(label.lstrip())
        options.append(Option(box, start, start + len(label.strip().rstrip(",;/")), prose[box] != _UNTICKED))
    return options


def is_one_choice(prose: str, options: list[Option]) -> bool:
    """Whether each box stands before its own label. It may be after, as in "Yes ☒ No ☐", or in several questions."""
    labels = [prose[option.start : option.end] for option in options]
    asks_again = any(":" in label or "?" in label for label in labels[:-1])
    return not asks_again and all(any(map(str.isalnum, label)) for label in labels)
