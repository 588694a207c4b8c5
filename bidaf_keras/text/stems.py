"""Stems, by which a question's words are matched with a text's."""

from collections.abc import Iterable
from functools import lru_cache

from Stemmer import Stemmer

from bidaf_keras.text.stop_words import QUESTION_WORDS, STOP_WORDS

# Snowball's rules are English. Cutting a stem short joins the forms of a long word in other languages too.
_ASCII_LETTERS = 8
_OTHER_LETTERS = 6
_REMEMBERED_WORDS = 10_000


def stem_words(words: Iterable[str]) -> list[str]:
    """The stem of each lower-case word. Numbers and options stay as they are."""
    return list(map(_stem, words))


@lru_cache(_REMEMBERED_WORDS)
def _stem(word: str) -> str:
    if not word[0].isalpha():
        return word
    stem = Stemmer("english", 0).stemWord(word)  # threads may not share one, and it is quick to make
    return stem[: _ASCII_LETTERS if stem[:_OTHER_LETTERS].isascii() else _OTHER_LETTERS]


def stem(token: str) -> str | None:
    """What a token is matched by, or None for punctuation and question words."""
    word = token.lower()
    return _stem(word) if word[0].isalnum() and word not in QUESTION_WORDS else None


def coverage(question: list[str], passage: list[str]) -> float:
    """The share of the question's telling stems that occur in the passage."""
    wanted = {term for token in question if token.lower() not in STOP_WORDS and (term := stem(token))}
    if not wanted:
        return 1.0
    # Stemming keeps a word's first letter, so most of the passage's words need none.
    initials = {term[0] for term in wanted}
    words = {word for word in map(str.lower, passage) if word[0] in initials}
    return len(wanted.intersection(stem_words(words))) / len(wanted)
