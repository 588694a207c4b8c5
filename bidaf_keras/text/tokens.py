"""The tokeniser. `graphs/graph_text.py` is its twin inside the served graph."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from bidaf_keras.config import BYTES_PER_TOKEN

_LETTER = r"[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}]"
# A run of letters, a run of digits, or one other visible character. RE2 syntax.
TOKEN_PATTERN = rf"{_LETTER}(?:{_LETTER}|\p{{M}})*|\p{{N}}+\p{{M}}*|[^\p{{Z}}\p{{Cc}}\p{{Cf}}]\p{{M}}*"
# NFC sorts a run of combining marks in quadratic time, so only the group is kept. No writing needs more than 30 marks
# in a row (Unicode's stream-safe format), and the model sees only a token's first 16 bytes.
_MAX_MARKS = 30
LONG_MARK_RUN_PATTERN = rf"(\p{{M}}{{{_MAX_MARKS}}})\p{{M}}+"

# RE2's Python binding costs microseconds a match, so ASCII stretches take this equivalent pattern.
_ASCII_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+|[!-~]")
# No token crosses an ASCII space or control character, so the text can be cut at any of them.
_NON_ASCII_CHUNK = re.compile(r"(?<![^\0- ])[!-\x7f]*+[^\0-\x7f][^\0- ]*")
_SURROGATE = re.compile(r"[\ud800-\udfff]")

# Capitals that Unicode 16 added. TensorFlow lower-cases them, and Python does only from 3.14 on.
_NEW_CAPITALS = {0x1C89: 0x1C8A, 0xA7CB: 0x0264, 0xA7CC: 0xA7CD, 0xA7DA: 0xA7DB, 0xA7DC: 0x019B} | {
    capital: capital + 0x20 for capital in range(0x10D50, 0x10D66)
}
_NEW_CAPITAL = re.compile(f"[{''.join(map(chr, _NEW_CAPITALS))}]")


@cache
def _re2(pattern: str) -> Any:
    import re2

    return re2.compile(pattern)


def replace_surrogates(text: str) -> str:
    """Make any Python string encodable, keeping every offset."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    if text.isascii():
        return map(re.Match.span, _ASCII_TOKEN.finditer(text))
    return chain.from_iterable(_stretches(text))


def _stretches(text: str) -> Iterator[Iterator[tuple[int, int]]]:
    """The spans of each stretch in turn: ASCII words, then one word with other characters, and so on."""
    position = 0
    for chunk in _NON_ASCII_CHUNK.finditer(text):
        offset = chunk.start()
        yield map(re.Match.span, _ASCII_TOKEN.finditer(text, position, offset))
        tokens = _re2(TOKEN_PATTERN).finditer(replace_surrogates(chunk.group()))
        yield ((offset + token.start(), offset + token.end()) for token in tokens)
        position = chunk.end()
    yield map(re.Match.span, _ASCII_TOKEN.finditer(text, position))


def token_offsets(text: str) -> np.ndarray:
    """Each token's start and exclusive end in code points, as a (tokens, 2) array."""
    return np.fromiter(chain.from_iterable(_spans(text)), np.int32).reshape(-1, 2)


def has_more_tokens(text: str, limit: int) -> bool:
    """Answers without tokenising more of the text than it must."""
    return len(text) > limit and next(islice(_spans(text), limit, None), None) is not None


def is_blank(text: str) -> bool:
    return not _ASCII_TOKEN.search(text) and not has_more_tokens(text, 0)


def lower(token: str) -> str:
    if not token.isascii() and _NEW_CAPITAL.search(token):
        token = token.translate(_NEW_CAPITALS)
    return token.lower()


def lower_all(tokens: list[str]) -> list[str]:
    """`lower` for each token, in one pass. No token holds a space."""
    return lower(" ".join(tokens)).split(" ") if tokens else []


def normalize(token: str) -> str:
    if token.isascii():
        return token
    token = replace_surrogates(token)
    if len(token) > _MAX_MARKS:
        token = _re2(LONG_MARK_RUN_PATTERN).sub(r"\1", token)
    return unicodedata.normalize("NFC", token)


def _is_all_capitals(text: str) -> bool:
    if text.isascii():
        return text.isupper()
    if re.search("[a-z]", text):
        return False
    text = replace_surrogates(text)
    return not _re2(r"\p{Ll}").search(text) and bool(_re2(r"\p{Lu}").search(text))


def tokenize(text: str) -> tuple[list[str], np.ndarray]:
    """The tokens as the model sees them, and a (tokens, 2) array of their starts and exclusive ends in `text`.

    Every label and logit is about one of these tokens. Offsets count code points.

    >>> tokens, offsets = tokenize("Ann won $5.")
    >>> tokens, offsets[1].tolist()
    (['Ann', 'won', '$', '5', '.'], [4, 7])
    """
    offsets = token_offsets(text)
    tokens = [text[start:end] for start, end in offsets.tolist()]
    if not text.isascii():
        tokens = [token if token.isascii() else normalize(token) for token in tokens]
    # The model takes capitals as a sign of names, so a text of nothing else misleads it.
    if _is_all_capitals(text):
        tokens = lower_all(tokens)
    return tokens, offsets


class Tokenized(NamedTuple):
    text: str
    tokens: list[str]
    offsets: np.ndarray

    @classmethod
    def of(cls, text: str) -> "Tokenized":
        return cls(text, *tokenize(text))


def char_ids(tokens: list[str]) -> np.ndarray:
    """Each token's first UTF-8 bytes, padded with zeros: (tokens, 16) uint8."""
    fixed_width = np.array(list(map(str.encode, tokens)), dtype=f"S{BYTES_PER_TOKEN}")
    return fixed_width.view(np.uint8).reshape(-1, BYTES_PER_TOKEN)
