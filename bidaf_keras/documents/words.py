"""The words that passages are searched by."""

import re
import sys
from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np

from bidaf_keras.text.stop_words import QUESTION_WORDS, STOP_WORDS
from bidaf_keras.text.tokens import normalize

FILLER_WORDS = STOP_WORDS | {"i", "me", "my", "you"}

_SHORT_OPTION = re.compile(r"-(?<![\w-]-)[A-Za-z](?![\w-])")
# In slices, because a million offsets as Python lists would take most of the memory.
_SLICE = 10_000


class Words(NamedTuple):
    """A text's words, without its punctuation and question words."""

    spellings: list[str]  # lower-case, each once
    ids: np.ndarray  # each word's place in `spellings`
    tokens: np.ndarray  # each word's place among the text's tokens


def find_words(text: str, offsets: np.ndarray) -> Words:
    """The words among the tokens at `offsets`. An option such as -a is a word of its own, and keeps its case."""
    written: dict[str, int] = defaultdict(count().__next__)
    ids = np.empty(len(offsets), np.int32)
    for first in range(0, len(offsets), _SLICE):
        spans = offsets[first : first + _SLICE].tolist()
        ids[first : first + _SLICE] = [written[text[start:end]] for start, end in spans]
    if options := [(match.start() + 1, written[match[0]]) for match in _SHORT_OPTION.finditer(text)]:
        letters, option_ids = np.array(options, np.int32).T
        ids[np.minimum(offsets[:, 0].searchsorted(letters), len(ids) - 1)] = option_ids

    spellings: dict[str, int] = defaultdict(count().__next__)
    folded = [spellings[word] if (word := _spelling(token)) else -1 for token in written]
    ids = np.array(folded, np.int32)[ids]
    kept = np.flatnonzero(ids >= 0)
    # The documents of a collection share most of their words.
    return Words(list(map(sys.intern, spellings)), ids[kept], kept)


def _spelling(token: str) -> str | None:
    if not token[0].isalnum():
        return token if token[0] == "-" and token[1:].isalpha() else None
    word = normalize(token).lower()
    return None if word in QUESTION_WORDS else word
