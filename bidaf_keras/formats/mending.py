"""Undoes what typesetting and terminals do to words."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from bidaf_keras.formats.layout import BARRIER
from bidaf_keras.text.lexicon import word_rows

# What each character reads as.
_REPLACEMENTS = {"\xad": "", "\u2060": "", "\u2010": "-", "\u2011": "-"} | {
    ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"
}
_TRANSLATION = str.maketrans(_REPLACEMENTS)
DAMAGED_CHARACTERS = "".join(_REPLACEMENTS) + "\x08\x1b"

_DAMAGE = re.compile(
    rf"[-{DAMAGED_CHARACTERS}](?:"
    r"(?<=[^\W\d_][-\xad\u2010])(?P<wrap>[ \t]*+[\r\n\f]\s*+)(?=[^\W\d_])"
    r"|(?<=\x1b)(?P<colour>\[[0-9;]{0,40}[A-Za-z])"
    r"|(?<![-\x1b]))"
)
_LONGEST_WORD = 40
_LETTERS = re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")


def plain_letters(text: str) -> str:
    """The text without soft hyphens and ligatures. Offsets change."""
    return text if text.isascii() else text.translate(_TRANSLATION)


class Mender:
    """Mends the parts of one document, whose own words are the best guide to its spelling."""

    def __init__(self, document: str) -> None:
        self._document = document

    @cached_property
    def _words(self) -> set[str]:
        return {match[0].lower() for match in _WORD.finditer(plain_letters(self._document))}

    def edits(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Each damaged stretch of `text`, in order, and what it should read as."""
        done = 0
        for match in _DAMAGE.finditer(text):
            start, end = match.span()
            if match["wrap"]:
                before, after = text[max(0, start - _LONGEST_WORD) : start], text[end : end + _LONGEST_WORD]
                yield start, end, "" if text[start] == "\xad" else self.hyphen_between(before, after)
            elif match["colour"]:
                yield start, end, BARRIER
            elif match[0] == "\x08":  # manual pages print a bold letter, a backspace and the letter again
                yield max(done, start - 1), end, ""
            else:
                yield start, end, _REPLACEMENTS[match[0]]
            done = end

    def hyphen_between(self, before: str, after: str) -> str:
        """What a hyphen at a line's end reads as: nothing in "of-fice", and itself in "well-known"."""
        backwards = _LETTERS.match(plain_letters(before[-_LONGEST_WORD:])[::-1])
        forwards = _LETTERS.match(plain_letters(after[:_LONGEST_WORD]))
        if not backwards or not forwards:
            return "-"
        head, tail = backwards[0][::-1].lower(), forwards[0].lower()
        if head + tail in self._words:
            return ""
        starts_a_name = forwards[0][0].isupper() and not backwards[0].isupper()
        if starts_a_name or f"{head}-{tail}" in self._words:
            return "-"
        known = word_rows()
        if head + tail in known:
            return ""
        if tail in ("and", "or"):  # "first- and second-class"
            return "- "
        are_words = head in known and tail in known and len(tail) > 2
        return "-" if are_words else ""
