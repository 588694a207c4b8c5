"""Matches a question's misspelt words to a document's own."""

from collections.abc import Iterator
from string import ascii_lowercase

from bidaf_keras.retrieval.index import Index
from bidaf_keras.text.lexicon import word_rows
from bidaf_keras.text.tokens import Tokenized

_LETTERS = range(4, 25)  # a shorter word is one slip away from too many others
# The table comes from the web, so its rarer words include common misspellings.
_SURELY_WORDS = 40_000


def respell(question: Tokenized, index: Index) -> tuple[Tokenized, dict[str, str]]:
    """The question, with each unknown word replaced by the documents' commonest word that is one slip away."""
    text = question.text
    respelt = {}
    for token, (start, end) in zip(question.tokens[::-1], question.offsets[::-1].tolist(), strict=True):
        word = token.lower()
        if len(word) not in _LETTERS or not word.isalpha():
            continue
        if word_rows().get(word, _SURELY_WORDS) < _SURELY_WORDS or index.word_counts([word]):
            continue
        slips = list(_slips(word))
        if counts := index.word_counts(slips):
            meant = respelt[word] = max(slips, key=lambda slip: counts.get(slip, -1))
            text = text[:start] + (meant.capitalize() if text[start:end].istitle() else meant) + text[end:]
    return Tokenized.of(text) if respelt else question, respelt


def _slips(word: str) -> Iterator[str]:
    """The word with one letter dropped, swapped with the next, added or changed."""
    for place in range(len(word) + 1):
        head, tail = word[:place], word[place:]
        rest = tail[1:]
        yield head + rest
        yield head + rest[:1] + tail[:1] + rest[1:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + rest
