"""Pairs the notes at the foot of a page with their raised marks."""

import re
from collections import Counter

from bidaf_keras.formats.pdf.lines import PrintedLine

# Raised digits, unless they follow a sign or a unit.
MARK = re.compile(r"(?<![⁻⁺⁰¹²³⁴-⁹])(?<![\s\d/][ms])(?<![\s\d/](?:[ckm]m|ft))([⁰¹²³⁴-⁹]+)")
_NOTE_START = re.compile(r"(?P<mark>[⁰¹²³⁴-⁹]+(?=.)|[0-9]{1,3}(?![0-9]))\.? ?")
_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = str.maketrans("0123456789", _RAISED_DIGITS)
_SMALLER = 0.95
_MAX_LINE_GAP = 1.6  # ems


def take_notes(page: list[PrintedLine]) -> tuple[list[PrintedLine], dict[str, list[PrintedLine]]]:
    """The page's other lines, and each note by its mark.

    A note stays where it is unless the page has its mark exactly once, since the 2 of x² looks the same.
    """
    may_cite = [line for line in page if not line.text.isascii()]
    cited = [(mark, line) for line in may_cite for mark in MARK.findall(line.text.lstrip(_RAISED_DIGITS))]
    if not cited:
        return page, {}
    counts = Counter(mark for mark, _ in cited)
    citing = {mark: line for mark, line in cited if counts[mark] == 1}
    body: list[PrintedLine] = []
    notes: dict[str, list[PrintedLine]] = {}
    note: list[PrintedLine] = []
    for line in page:
        start = _NOTE_START.match(line.text)
        mark = start["mark"].translate(_RAISED) if start else ""
        if start and mark in citing and _is_below(line, citing[mark], page):
            del citing[mark]
            note = notes[mark] = [line._replace(text=line.text[start.end() :])]
        elif note and not MARK.match(line.text) and _goes_on(note[-1], line):
            note.append(line)
        else:
            note = []
            body.append(line)
    return body, notes


def _is_below(line: PrintedLine, citing: PrintedLine, page: list[PrintedLine]) -> bool:
    """A note whose own number is not raised must be small print, with nothing larger beneath it."""
    if line.y <= citing.y:
        return False
    if MARK.match(line.text):
        return True
    beneath = (other for other in page if other.y > line.y and other.left < line.right and line.left < other.right)
    return line.size < _SMALLER * citing.size and all(other.size <= line.size for other in beneath)


def _goes_on(above: PrintedLine, line: PrintedLine) -> bool:
    return line.size == above.size and 0 < line.y - above.y < _MAX_LINE_GAP * line.size
