"""Cuts a page's lines where a gap may lie between columns. Thresholds are in ems."""

import re
from collections import defaultdict
from itertools import pairwise
from math import ceil, floor

from bidaf_keras.formats.notation import TICKED, UNTICKED
from bidaf_keras.formats.pdf.lines import Phrase

# Its text, left and right, and where it begins among the page's characters (-1 for a fraction or a field's value).
Word = tuple[str, float, float, int]

# PDFium joins two lines where the first ends with a hyphen, and puts one of these in its place.
HYPHENS = "\ufffe\x02"
COLUMN_GAP = 0.95
_NARROW_GAP = 0.4  # wider than a space, and enough where other rows begin a cell at the same place
_NEARBY = 8

# What belongs to the words after it, however far off they are.
_LEADS_IN = re.compile(rf"[$£€¥•◦▪■‣·∙\uf0b7\uf0a7{TICKED}{UNTICKED}]")
_LIST_MARKER = re.compile(r"[-–*o]|\(?\w{1,3}[.)]|\d{1,2}(?:\.\d{1,2})+\.?")


def cut_into_phrases(lines: list[tuple[list[Word], float, float]]) -> list[list[Phrase]]:
    """The phrases of each (words, baseline, size)."""
    gaps = [_gaps(words, size) for words, _, size in lines]
    cuts = [_sure_cuts(words, line_gaps) for (words, _, _), line_gaps in zip(lines, gaps, strict=True)]
    cell_starts: dict[int, list[float]] = defaultdict(list)  # the baselines of those that begin at each half point
    for (words, y, _), line_gaps, places in zip(lines, gaps, cuts, strict=True):
        for place in line_gaps if places else ():  # any gap of a line that may be a row
            for near in {floor(2 * words[place][1]), ceil(2 * words[place][1])}:
                cell_starts[near].append(y)

    def begins_a_cell(left: float, y: float, size: float) -> bool:
        return any(0 < abs(other - y) < _NEARBY * size for other in cell_starts.get(round(2 * left), ()))

    phrases = []
    for (words, y, size), line_gaps, places in zip(lines, gaps, cuts, strict=True):
        if cell_starts and len(places) < len(line_gaps):
            places = [place for place in line_gaps if place in places or begins_a_cell(words[place][1], y, size)]
        phrases.append([_phrase(words[start:end]) for start, end in pairwise([0, *places, len(words)])])
    return phrases


def _gaps(words: list[Word], size: float) -> dict[int, float]:
    """Those that are wider than a space, by the word that follows."""
    narrow = _NARROW_GAP * size
    return {
        place: (word[1] - before[2]) / size
        for place, (before, word) in enumerate(pairwise(words), 1)
        if word[1] - before[2] >= narrow and not _LEADS_IN.fullmatch(before[0])
    }


def _sure_cuts(words: list[Word], gaps: dict[int, float]) -> list[int]:
    cuts = [place for place, gap in gaps.items() if gap >= COLUMN_GAP]
    is_list_item = cuts == [1] and _LIST_MARKER.fullmatch(words[0][0]) and not words[1][0][0].isdigit()
    return [] if is_list_item else cuts


def _phrase(words: list[Word]) -> Phrase:
    """With its hyphen, and with the halves of a character beyond 16 bits joined."""
    text = " ".join([word[0] for word in words])
    if text[-1] in HYPHENS:
        text = text[:-1] + "-"
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Phrase(text, round(words[0][1], 1), round(words[-1][2], 1))
