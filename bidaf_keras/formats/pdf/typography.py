"""What a PDF's type and spacing say: where a paragraph ends, and which are headings. Distances are in ems."""

import re
from collections import Counter
from itertools import pairwise

from bidaf_keras.formats.notation import TICKED, UNTICKED
from bidaf_keras.formats.pdf.lines import PrintedLine
from bidaf_keras.formats.sentences import ends_sentence

BULLET = re.compile(r"[•◦▪■‣·∙\uf0b7\uf0a7]\s*|[-–*]\s+")
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)[.)]?\s")
_COUNTER = re.compile(r"\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)] ")
_STATES_A_FIGURE = re.compile(r": \d|[$£€] ?\d")  # an invoice prints its total large

_LARGER = 1.1
_SMALL_PRINT = 0.9
_ROUNDING_POINTS = 0.2
_USUAL_SPACING, _CLOSEST_SPACING, _WIDEST_SPACING = 1.2, 0.8, 2.6
_PARAGRAPH_GAP = 1.2  # against the document's own spacing
_GAP_ABOVE_NOTES = 1.5
_SAME_LINE = 0.6
_INDENT = 0.8
_LONGEST_WORD = 8  # a line that ends further from the margin had room for the next word
_TAB_GAP = 3  # wider than justifying makes a space
_EVEN_GAPS = 1.5  # the widest against the narrowest
_WRAPPED_CHARACTERS = 30  # a shorter line may be a title or a cell
_MAX_HEADING_CHARACTERS = 250
_MARGIN_PERCENTILE = 0.9
# Headings in larger type take the levels up to the first, and bold numbered ones those from there to the second.
_LOWEST_LARGE_LEVEL, _LOWEST_LEVEL = 10, 16


class Typography:
    def __init__(self, lines: list[PrintedLine]) -> None:
        characters: Counter[float] = Counter()
        for line in lines:
            characters[line.size] += len(line.text)
        self._body_size = characters.most_common(1)[0][0]
        self._larger_sizes = sorted((size for size in characters if size > _LARGER * self._body_size), reverse=True)
        self._spacing = _line_spacing(lines, self._body_size)
        self.line_height = self._spacing * self._body_size
        rights = sorted(line.right for line in lines)
        self._right_margin = rights[int(len(rights) * _MARGIN_PERCENTILE)]

    def is_large(self, line: PrintedLine) -> bool:
        return line.size > _LARGER * self._body_size

    def is_code(self, lines: list[PrintedLine]) -> bool:
        """A whole document may be typewritten."""
        return all(line.is_code for line in lines) and lines[0].size != self._body_size

    def heading_level(self, lines: list[PrintedLine]) -> int:
        """0 if these lines are no heading."""
        first, title = lines[0], " ".join([line.text for line in lines])
        if len(title) > _MAX_HEADING_CHARACTERS or _STATES_A_FIGURE.search(title) or first.has_field:
            return 0
        if self.is_large(first) and (first.is_bold or not title.endswith(".")):
            return min(self._larger_sizes.index(first.size) + 1, _LOWEST_LARGE_LEVEL)
        number = _NUMBERED.match(title)
        if number and all(line.is_bold for line in lines) and not title.endswith("."):
            return min(_LOWEST_LARGE_LEVEL + 1 + number[1].count("."), _LOWEST_LEVEL)
        return 0

    def interrupts(self, above: PrintedLine, line: PrintedLine) -> bool:
        """Whether a line is small print at the foot of a page, in the middle of a sentence."""
        is_cut_off = above.size == self._body_size and not ends_sentence(above.text) and self._is_full(above)
        is_small_print = line.size < _SMALL_PRINT * above.size and not line.is_code
        is_beneath = line.page == above.page and line.y > above.y + _GAP_ABOVE_NOTES * above.size
        return is_cut_off and is_small_print and is_beneath

    def goes_on(self, paragraph: list[PrintedLine], line: PrintedLine) -> bool:
        """Whether a line belongs to the paragraph above it."""
        above = paragraph[-1]
        drop = (line.y - above.y) / line.size
        if line.page == above.page and abs(drop) < _SAME_LINE and line.left >= above.right - above.size:
            return True  # it stands beside the last one
        if _differ_in_size(above, line) or _stands_alone(above) or _stands_alone(line) or _begins_an_item(line):
            return False
        if line.page != above.page or drop < 0:
            return self._goes_on_in_next_column(above, line)
        if drop > _PARAGRAPH_GAP * self._spacing:
            return False
        if line.is_code and paragraph[0].is_code:
            return True
        if _COUNTER.match(line.text) and _COUNTER.match(paragraph[0].text) and not self._is_full(above):
            return False
        if (line.is_bold, line.is_code) != (above.is_bold, above.is_code):
            return not ends_sentence(above.text) and self._is_full(above)
        return not (ends_sentence(above.text) and _begins_a_paragraph(paragraph, line))

    def _goes_on_in_next_column(self, above: PrintedLine, line: PrintedLine) -> bool:
        if ends_sentence(above.text) or line.is_bold != above.is_bold:
            return False
        return self._is_full(above) or (line.text[0].islower() and not line.is_code)

    def _is_full(self, line: PrintedLine) -> bool:
        return line.right > self._right_margin - _LONGEST_WORD * line.size


def _differ_in_size(one: PrintedLine, other: PrintedLine) -> bool:
    return max(one.size, other.size) > _LARGER * min(one.size, other.size) + _ROUNDING_POINTS


def _begins_an_item(line: PrintedLine) -> bool:
    return bool(BULLET.match(line.text)) or line.text[0] in (TICKED, UNTICKED)


def _stands_alone(line: PrintedLine) -> bool:
    """A line of a form does, and so does a row that is in no table that we could make out."""
    if line.has_field:
        return True
    if len(line.phrases) < 2 or line.is_code:
        return False
    gaps = [(after.left - before.right) / line.size for before, after in pairwise(line.phrases)]
    is_justified = len(gaps) > 1 and max(gaps) < _EVEN_GAPS * min(gaps)
    is_tabbed = max(gaps) > _TAB_GAP and not is_justified
    return is_tabbed and all(len(phrase.text) < _WRAPPED_CHARACTERS for phrase in line.phrases)


def _begins_a_paragraph(paragraph: list[PrintedLine], line: PrintedLine) -> bool:
    """After a full stop, and with no gap."""
    above = paragraph[-1]
    is_hanging = len(paragraph) == 1 and (BULLET.match(above.text) or _NUMBERED.match(above.text))
    is_indented = line.left > above.left + _INDENT * line.size and not is_hanging
    follows_a_short_line = above.right < max(line.right, paragraph[0].right) - _LONGEST_WORD * line.size
    return is_indented or follows_a_short_line or bool(_NUMBERED.match(line.text))


def _line_spacing(lines: list[PrintedLine], body_size: float) -> float:
    """The commonest distance between the lines of a paragraph."""
    drops = Counter(
        round(below.y - above.y)
        for above, below in pairwise(lines)
        if above.size == below.size == body_size
        and _CLOSEST_SPACING < (below.y - above.y) / body_size < _WIDEST_SPACING
        if len(above.text) > _WRAPPED_CHARACTERS and not ends_sentence(above.text)
    )
    return drops.most_common(1)[0][0] / body_size if drops else _USUAL_SPACING
