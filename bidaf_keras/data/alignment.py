"""Finds an example's answer in its context, whatever its offset says."""

import re
from itertools import zip_longest
from typing import NamedTuple

from bidaf_keras.data.examples import Example


class Location(NamedTuple):
    start: int  # in code points
    end: int  # exclusive
    repair: str | None


def locate_answer(example: Example) -> Location | None:
    """The place of the first answer that occurs in the context."""
    for answer, offset in zip_longest(example.answers or (), example.answer_starts):
        if answer and answer.strip() and (location := _locate(example.context, answer, offset)):
            return location
    return None


def _locate(context: str, answer: str, offset: int | None) -> Location | None:
    text = answer.strip()
    if offset is not None and offset >= 0:
        for start in (offset + answer.index(text), offset):
            if context.startswith(text, start):
                return Location(start, start + len(text), None)

    loose = r"(?i:" + r"\s+".join(map(re.escape, text.split())) + ")"
    moved = "no offset, so the first occurrence was taken" if offset is None else "wrong offset"
    for pattern, repair in ((re.escape(text), moved), (loose, "answer differs in case or spacing")):
        # "cat" should not be found in "category" while it stands alone somewhere.
        spans = [match.span() for match in re.finditer(pattern, context)]
        whole_words = [span for span in spans if not any(_splits_word(context, edge) for edge in span)]
        if spans:
            start, end = min(whole_words or spans, key=lambda span: abs(span[0] - (offset or 0)))
            return Location(start, end, repair)
    return None


def _splits_word(text: str, offset: int) -> bool:
    around = text[max(offset - 1, 0) : offset + 1]
    return len(around) == 2 and (around.isdigit() or (around.isalpha() and around.lower() != around.upper()))
