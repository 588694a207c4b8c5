"""Finds an example's answer in its context, whatever its offset says."""

import re
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from bidaf_keras.data.examples import Example


class Location(NamedTuple):
    start: int  # in code points
    end: int  # exclusive
    repair: str | None


class _Attempt(NamedTuple):
    pattern: str
    repair: str
    may_split_words: bool = False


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

    moved = "no offset, so the first occurrence was taken" if offset is None else "wrong offset"
    differs = "answer differs in case or spacing"
    attempts = (
        _Attempt(re.escape(text), moved, may_split_words=True),
        _Attempt(_any_case(text.split(), gap=r"\s+"), differs, may_split_words=True),
        # A tokeniser's output, such as "does n't" or "$ 40", has spaces where the context has none.
        _Attempt(_any_spacing(text), differs),
        _Attempt(_any_spacing(text.rstrip(".。") or text), "answer has an added full stop"),
    )
    for pattern, repair, may_split_words in attempts:
        spans = [match.span() for match in re.finditer(pattern, context)]
        # "cat" should not be found in "category" while it stands alone somewhere.
        whole_words = [span for span in spans if not any(_splits_word(context, edge) for edge in span)]
        if whole_words or (spans and may_split_words):
            start, end = min(whole_words or spans, key=lambda span: abs(span[0] - (offset or 0)))
            return Location(start, end, repair)
    return None


def _any_case(pieces: Iterable[str], gap: str) -> str:
    return "(?i)" + gap.join(map(re.escape, pieces))


def _any_spacing(text: str) -> str:
    return _any_case("".join(text.split()), gap=r"\s*+")


def _splits_word(text: str, offset: int) -> bool:
    """Whether `offset` lies within a number, or within a word of a script that has capitals, and so has spaces."""
    around = text[max(offset - 1, 0) : offset + 1]
    is_cased_word = around.isalpha() and around.lower() != around.upper()
    return len(around) == 2 and (around.isdigit() or is_cased_word)
