"""Gathers a page's characters into lines, as a reader sees them. Unless a name says points, distances are in ems."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import pypdfium2

from bidaf_keras.formats.notation import TICKED, UNTICKED
from bidaf_keras.formats.pdf.annotations import Annotations
from bidaf_keras.formats.pdf.characters import Characters, Type
from bidaf_keras.formats.pdf.drawings import Drawings
from bidaf_keras.formats.pdf.geometry import Box, View
from bidaf_keras.formats.pdf.lines import Phrase, PrintedLine
from bidaf_keras.formats.pdf.phrases import COLUMN_GAP, HYPHENS, cut_into_phrases
from bidaf_keras.formats.pdf.spelling import MADE, Line, Speller

_LINE = re.compile(rf"[^\r\n{HYPHENS}]+[{HYPHENS}]?")
_WORD = re.compile(r"(?:\. ){3,}+\.?(?<! )|[^\s\0\x01\x03-\x1f]+")  # a row of dots is measured as one

_SAME_LINE = 0.6  # between baselines
_FIELD_TYPE = Type(10, 0, is_bold=False, is_code=False)


class Page:
    def __init__(self, page: pypdfium2.PdfPage, number: int, form: Any) -> None:
        self._number = number
        drawings, self._annotations = Drawings(page), Annotations(page, form)
        self._characters = Characters(page)
        self._views = [View(page.get_bbox(), turns) for turns in range(4)]
        self._view = self._views[self._characters.turns]
        self.length = len(self._characters.text)
        self.has_pictures = drawings.has_pictures
        boxes = map(self._view.box, drawings.lines)
        rules = [((box.top + box.bottom) / 2, box) for box in boxes if box.right - box.left > box.bottom - box.top]
        self._rules = sorted(rules, key=itemgetter(0))
        struck = [self._view.box(edges) for edges in self._annotations.struck]
        self._speller = Speller(self._characters, self._views, self._rules, struck)

    def lines(self) -> list[PrintedLine]:
        lines: list[Line] = []
        for line in self._listed_lines():
            if lines and (self._speller.make_fraction(lines[-1], line) or _goes_on(lines[-1], line)):
                _join(lines[-1], line)
            else:
                lines.append(line)
        for line in lines:
            self._speller.respell(line)
        lines = [line for line in lines if line.words]
        for value, edges in self._annotations.values:
            self._add_field(lines, value, self._view.box(edges))
        cut = cut_into_phrases([(line.words, line.y, line.type.size) for line in lines])
        return [self._printed(line, phrases) for line, phrases in zip(lines, cut, strict=True)]

    def _listed_lines(self) -> Iterator[Line]:
        characters, text = self._characters, self._characters.text
        for listed in _LINE.finditer(text):
            spans = [word.span() for word in _WORD.finditer(text, *listed.span())]
            if not spans:
                continue
            # The middle of three, since a line may begin with a bullet and end with a footnote's number.
            samples = dict.fromkeys((spans[0][0], spans[len(spans) // 2][0], spans[-1][0]))
            types = sorted((characters.type(at), at) for at in samples)
            (size, turns, _, _), at = types[len(types) // 2]
            view = self._views[turns]
            y = characters.baseline(at, view)
            words = characters.on_page(spans, view)
            if words and 0 < y < view.height + size / 2:
                is_bold, is_code = all(one.is_bold for one, _ in types), all(one.is_code for one, _ in types)
                yield Line(words, y, Type(size, turns, is_bold, is_code))

    def _add_field(self, lines: list[Line], value: str, box: Box) -> None:
        """Beside its label if that is on the same line, and otherwise after the nearest line above it."""
        if box.right < 0 or box.bottom < 0 or box.left > self._view.width or box.top > self._view.height:
            return
        word = (value, box.left, box.right, MADE)

        def distance(line: Line) -> float:
            return max(box.left - line.words[-1][2], line.words[0][1] - box.right, 0)

        if beside := [line for line in lines if box.top < line.y - line.type.size / 3 < box.bottom]:
            is_label_after = value in (TICKED, UNTICKED)
            before = [line for line in beside if line.words[0][1] < box.left and not is_label_after]
            line = min(before or beside, key=distance)
            line.words = sorted([*line.words, word], key=itemgetter(1))
            line.has_field = True
            return
        above = [place for place, line in enumerate(lines) if line.y < box.bottom]
        nearest = min(above, key=lambda place: box.top - lines[place].y + distance(lines[place]), default=-1)
        field_type = (
            _FIELD_TYPE._replace(size=min(lines[nearest].type.size, _FIELD_TYPE.size)) if lines else _FIELD_TYPE
        )
        y = min(box.bottom, box.top + field_type.size)
        lines.insert(nearest + 1, Line([word], y, field_type._replace(turns=self._view.turns), has_field=True))

    def _printed(self, line: Line, phrases: list[Phrase]) -> PrintedLine:
        size, turns, is_bold, is_code = line.type
        height = self._views[turns].height
        return PrintedLine(
            text=" ".join([phrase.text for phrase in phrases]),
            phrases=phrases,
            page=self._number,
            y=round(line.y, 1),
            size=round(size, 1),
            is_bold=is_bold,
            is_code=is_code,
            has_field=line.has_field,
            margin=round(min(line.y, height - line.y) / height, 3),
            rule_above=self._rule_above(line.y - size / 2, phrases[0]),
        )

    def _rule_above(self, y: float, phrase: Phrase) -> float:
        for place in reversed(range(bisect_left(self._rules, y, key=itemgetter(0)))):
            rule_y, box = self._rules[place]
            if box.left < phrase.right and phrase.left < box.right:
                return round(rule_y, 1)
        return 0


def _goes_on(line: Line, part: Line) -> bool:
    size = max(line.type.size, part.type.size)
    is_level = part.type.turns == line.type.turns and abs(part.y - line.y) < _SAME_LINE * size
    gap = part.words[0][1] - line.words[-1][2]
    return is_level and -size / 2 < gap < COLUMN_GAP * size


def _join(line: Line, part: Line) -> None:
    """The larger type is the line's own, since the smaller is raised or lowered."""
    if part.words and part.type.size > line.type.size:
        line.y, line.type = part.y, part.type
    line.words += part.words
    line.is_joined = True
