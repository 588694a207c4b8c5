"""Gathers a page's characters into lines, as a reader sees them. Unless a name says points, distances are in ems."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import pypdfium2

from bidaf_keras.formats.content import Script
from bidaf_keras.formats.notation import TICKED, UNTICKED, subscript, superscript
from bidaf_keras.formats.pdf.annotations import Annotations
from bidaf_keras.formats.pdf.characters import Characters, Type
from bidaf_keras.formats.pdf.drawings import Drawings
from bidaf_keras.formats.pdf.geometry import Box, View
from bidaf_keras.formats.pdf.lines import Phrase, PrintedLine
from bidaf_keras.formats.pdf.phrases import COLUMN_GAP, HYPHENS, Word, cut_into_phrases

_LINE = re.compile(rf"[^\r\n{HYPHENS}]+[{HYPHENS}]?")
_WORD = re.compile(r"(?:\. ){3,}+\.?(?<! )|[^\s\0\x01\x03-\x1f]+")  # a row of dots is measured as one
_HAS_DIGIT = re.compile(r"[0-9]").search
_DIGITS = re.compile(r"[0-9]+([A-Za-z]?)")

_SAME_LINE = 0.6  # between baselines
_WORD_GAP = 0.15
_SMALLER = 0.9  # a raised or lowered character, against its neighbour
_SHIFT_IF_SMALLER, _SHIFT_IF_AS_LARGE = 0.05, 0.25
_STRIKE_HEIGHTS = (0.15, 0.5)  # above the baseline
_FIELD_TYPE = Type(10, 0, is_bold=False, is_code=False)


class _Line:
    def __init__(self, words: list[Word], y: float, type: Type, has_field: bool = False) -> None:
        self.words, self.y, self.type, self.has_field = words, y, type, has_field
        self.is_joined = False  # from several of PDFium's lines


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
        self._struck = [self._view.box(edges) for edges in self._annotations.struck]

    def lines(self) -> list[PrintedLine]:
        lines: list[_Line] = []
        for line in self._listed_lines():
            if lines and _goes_on(lines[-1], line):
                _join(lines[-1], line)
            else:
                lines.append(line)
        for line in lines:
            self._respell(line)
        lines = [line for line in lines if line.words]
        for value, edges in self._annotations.values:
            self._add_field(lines, value, self._view.box(edges))
        cut = cut_into_phrases([(line.words, line.y, line.type.size) for line in lines])
        return [self._printed(line, phrases) for line, phrases in zip(lines, cut, strict=True)]

    def _listed_lines(self) -> Iterator[_Line]:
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
                yield _Line(words, y, Type(size, turns, is_bold, is_code))

    def _respell(self, line: _Line) -> None:
        """Leaves out struck characters, and writes raised and lowered ones as such. Few words need a close look."""
        strikes = self._strikes(line) if self._rules or self._struck else []
        if strikes or line.is_joined:
            suspects: Iterable[int] = range(len(line.words))
        elif not _HAS_DIGIT(self._characters.text, line.words[0][3], line.words[-1][3] + len(line.words[-1][0])):
            return
        else:
            suspects = [place for place, word in enumerate(line.words) if _HAS_DIGIT(word[0])]
        respelled = {}
        for place in suspects:
            _, left, right, _ = word = line.words[place]
            is_struck = strikes and any(start < right and left < end for start, end in strikes)
            if is_struck or self._leaves_the_baseline(word, line):
                respelled[place] = self._spelled(line, place, strikes)
        if not respelled and not line.is_joined:
            return
        words: list[Word] = []
        for place, (text, left, right, at) in enumerate(line.words):
            text = respelled.get(place, text)
            if words and left - words[-1][2] < _WORD_GAP * line.type.size and self._is_cut_before(at):
                words[-1] = (words[-1][0] + text, words[-1][1], right, words[-1][3])
            elif text:
                words.append((text, left, right, at))
        line.words = words

    def _is_cut_before(self, at: int) -> bool:
        """PDFium often begins a line at or after a raised character, even within a word."""
        return self._characters.text[at - 1] == "\n"

    def _strikes(self, line: _Line) -> list[tuple[float, float]]:
        """The stretches of a line that are struck out. A rule that runs on past its words is part of a drawing."""
        if line.type.turns != self._view.turns:
            return []
        size = line.type.size
        lowest, highest = (line.y - height * size for height in _STRIKE_HEIGHTS)
        first, last = (bisect_left(self._rules, y, key=itemgetter(0)) for y in (highest, lowest))
        if first == last and not self._struck:
            return []
        drawn = [box for _, box in self._rules[first:last] if _keeps_to_words(box, line)]
        marked = [box for box in self._struck if box.top < (lowest + highest) / 2 < box.bottom]
        return [(box.left, box.right) for box in drawn + marked]

    def _leaves_the_baseline(self, word: Word, line: _Line) -> bool:
        """Judged at each end of its numbers and just after them, since those are what must not change."""
        text, _, _, at = word
        places = [0] if line.is_joined and self._is_cut_before(at) else []
        for digits in _DIGITS.finditer(text):
            places += {digits.start(), digits.start(1) - 1, digits.end() - 1}
        if not places:
            return False
        view, reach = self._views[line.type.turns], _SHIFT_IF_SMALLER * line.type.size
        return any(abs(self._characters.baseline(at + place, view) - line.y) > reach for place in places)

    def _spelled(self, line: _Line, place: int, strikes: list[tuple[float, float]]) -> str:
        """A word, character by character."""
        characters, view = self._characters, self._views[line.type.turns]
        text, left, right, at = line.words[place]
        own = range(at, at + len(text))
        reach = COLUMN_GAP * line.type.size
        before = [word[3] + len(word[0]) - 1 for word in line.words[:place][-1:] if left - word[2] < reach]
        after = [word[3] for word in line.words[place + 1 : place + 2] if word[1] - right < reach]
        sizes = {one: round(characters.type(one).size, 1) for one in (*own, *before, *after)}
        largest = max(sizes, key=sizes.__getitem__)
        size, baseline = sizes[largest], characters.baseline(largest, view)

        def script_of(one: int) -> Script | None:
            rise = (baseline - characters.baseline(one, view)) / size
            if sizes[one] <= _SMALLER * size and abs(rise) > _SHIFT_IF_SMALLER:
                return superscript if rise > 0 else subscript
            return superscript if rise > _SHIFT_IF_AS_LARGE else None

        letters = characters.on_page([(one, one + 1) for one in own], view)
        middles = {one: (start + end) / 2 for _, start, end, one in letters}
        kept = [one for one, x in middles.items() if not any(start < x < end for start, end in strikes)]
        runs = [(script, "".join(characters.text[one] for one in run)) for script, run in groupby(kept, script_of)]
        return "".join(script(run) if script else run for script, run in runs)

    def _add_field(self, lines: list[_Line], value: str, box: Box) -> None:
        """Beside its label if that is on the same line, and otherwise after the nearest line above it."""
        if box.right < 0 or box.bottom < 0 or box.left > self._view.width or box.top > self._view.height:
            return
        word = (value, box.left, box.right, -1)

        def distance(line: _Line) -> float:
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
        lines.insert(nearest + 1, _Line([word], y, field_type._replace(turns=self._view.turns), has_field=True))

    def _printed(self, line: _Line, phrases: list[Phrase]) -> PrintedLine:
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


def _goes_on(line: _Line, part: _Line) -> bool:
    size = max(line.type.size, part.type.size)
    is_level = part.type.turns == line.type.turns and abs(part.y - line.y) < _SAME_LINE * size
    gap = part.words[0][1] - line.words[-1][2]
    return is_level and -size / 2 < gap < COLUMN_GAP * size


def _join(line: _Line, part: _Line) -> None:
    """The larger type is the line's own, since the smaller is raised or lowered."""
    if part.type.size > line.type.size:
        line.y, line.type = part.y, part.type
    line.words += part.words
    line.is_joined = True


def _keeps_to_words(rule: Box, line: _Line) -> bool:
    """Whether both of a rule's ends are at words."""
    reach = line.type.size / 2
    begins = any(left - reach < rule.left < right - reach / 2 for _, left, right, _ in line.words)
    return begins and any(left + reach / 2 < rule.right < right + reach for _, left, right, _ in line.words)
