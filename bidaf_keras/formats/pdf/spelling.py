"""Writes what a line shows by position: raised, lowered and struck characters, and fractions. Distances are in ems."""

import re
from bisect import bisect_left
from itertools import groupby
from operator import itemgetter

from bidaf_keras.formats.content import Script
from bidaf_keras.formats.notation import fraction, subscript, superscript
from bidaf_keras.formats.pdf.characters import Characters, Type
from bidaf_keras.formats.pdf.geometry import Box, View
from bidaf_keras.formats.pdf.phrases import COLUMN_GAP, Word

_HAS_DIGIT = re.compile(r"[0-9]").search
_DIGITS = re.compile(r"[0-9]+([A-Za-z]?)")

_WORD_GAP = 0.15
_SMALLER = 0.9  # a raised or lowered character, against its neighbour
_SHIFT_IF_SMALLER, _SHIFT_IF_AS_LARGE = 0.05, 0.25
_LOWERED_TOP = 0.33  # above the baseline. Even an old-style digit reaches higher.
_STRIKE_HEIGHTS = (0.15, 0.5)  # above the baseline
MADE = -1  # in place of where a word begins among the characters, for one that is made here


class Line:
    def __init__(self, words: list[Word], y: float, type: Type, has_field: bool = False) -> None:
        self.words, self.y, self.type, self.has_field = words, y, type, has_field
        self.is_joined = False  # from several of PDFium's lines


class Speller:
    """For the lines of one page.

    Args:
        views: The page at each quarter turn.
        rules: Its level lines from the top down, each after its height.
        struck: The boxes that annotations strike out.
    """

    def __init__(
        self, characters: Characters, views: list[View], rules: list[tuple[float, Box]], struck: list[Box]
    ) -> None:
        self._characters, self._rules, self._struck = characters, rules, struck
        self._views, self._view = views, views[characters.turns]

    def make_fraction(self, line: Line, part: Line) -> bool:
        """If a line ends with a numerator and the next begins with its denominator, makes one word of the two."""
        is_level = part.type.turns == line.type.turns == self._view.turns and abs(part.y - line.y) < line.type.size
        if not is_level or not line.words[0][2] < part.words[0][1] < line.words[-1][2]:
            return False
        for bar in self._rules_through(line):
            before, over = self._parted(line.words, bar.left)
            under, after = self._parted(part.words, bar.right)
            if not over or not under or not all(word[3] != MADE and _is_within(word, bar) for word in over + under):
                continue
            upper, lower = (self._characters.ink(words[0][3], self._view) for words in (over, under))
            if sum(upper) / 2 < bar.top < sum(lower) / 2:
                written = fraction(self._term(over), self._term(under)).strip()
                line.words, part.words = [*before, (written, bar.left, bar.right, MADE)], after
                return True
        return False

    def _parted(self, words: list[Word], x: float) -> tuple[list[Word], list[Word]]:
        """Those left and right of a place, which may be within a word, as it is in 3½."""
        halves: list[Word] = []
        for word in words:
            text, left, right, at = word
            letters = self._letters(word) if left < x < right else []
            count = sum(_middle(letter) < x for letter in letters)
            if 0 < count < len(letters) == len(text):
                halves += [(text[:count], left, x, at), (text[count:], x, right, at + count)]
            else:
                halves.append(word)
        return [word for word in halves if _middle(word) < x], [word for word in halves if _middle(word) >= x]

    def _letters(self, word: Word) -> list[Word]:
        text, _, _, at = word
        spans = [] if at == MADE else [(one, one + 1) for one in range(at, at + len(text))]
        return self._characters.on_page(spans, self._view)

    def _term(self, words: list[Word]) -> str:
        """A numerator or a denominator, which has a baseline of its own."""
        at = words[0][3]
        term = Line(words, self._characters.baseline(at, self._view), self._characters.type(at))
        term.is_joined = True
        self.respell(term)
        return " ".join(word[0] for word in term.words)

    def respell(self, line: Line) -> None:
        """Leaves out struck characters, and writes raised and lowered ones as such. Few words need a close look."""
        strikes = self._strikes(line) if self._rules or self._struck else []
        if strikes or line.is_joined:
            suspects = [place for place, word in enumerate(line.words) if word[3] != MADE]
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
        return at != MADE and self._characters.text[at - 1] == "\n"

    def _strikes(self, line: Line) -> list[tuple[float, float]]:
        """The stretches of a line that are struck out. A rule that runs on past its words is part of a drawing."""
        if line.type.turns != self._view.turns:
            return []
        drawn = [box for box in self._rules_through(line) if _keeps_to_words(box, line) and self._meets_ink(box, line)]
        middle = line.y - sum(_STRIKE_HEIGHTS) / 2 * line.type.size
        marked = [box for box in self._struck if box.top < middle < box.bottom]
        return [(box.left, box.right) for box in drawn + marked]

    def _rules_through(self, line: Line) -> list[Box]:
        """Those at the height of its small letters."""
        lowest, highest = _STRIKE_HEIGHTS
        first = bisect_left(self._rules, line.y - highest * line.type.size, key=itemgetter(0))
        last = bisect_left(self._rules, line.y - lowest * line.type.size, key=itemgetter(0))
        return [box for _, box in self._rules[first:last]]

    def _meets_ink(self, rule: Box, line: Line) -> bool:
        """A fraction's bar is at the same height as a strike, but passes between its characters."""
        words = [word for word in line.words if word[1] < rule.right and rule.left < word[2]]
        letters = [letter for word in words for letter in self._letters(word) if _is_within(letter, rule)]
        inks = (self._characters.ink(at, self._view) for _, _, _, at in letters)
        return any(top < (rule.top + rule.bottom) / 2 < bottom for top, bottom in inks)

    def _leaves_the_baseline(self, word: Word, line: Line) -> bool:
        """Judged at each end of its numbers and just after them, since those are what must not change."""
        text, _, _, at = word
        places = [0] if line.is_joined and self._is_cut_before(at) else []
        for digits in _DIGITS.finditer(text):
            places += {digits.start(), digits.start(1) - 1, digits.end() - 1}
            if self._script_of_shape(at + digits.start(1) - 1, line):
                return True
        if not places:
            return False
        view, reach = self._views[line.type.turns], _SHIFT_IF_SMALLER * line.type.size
        return any(abs(self._characters.baseline(at + place, view) - line.y) > reach for place in places)

    def _script_of_shape(self, at: int, line: Line) -> Script | None:
        """Many fonts have raised and lowered digits of their own, which are listed as ordinary ones on the baseline."""
        top, bottom = self._characters.ink(at, self._views[line.type.turns])
        height = bottom - top
        if 0 < height / 2 < line.y - bottom:
            return superscript
        return subscript if height > 0 and line.y - _LOWERED_TOP * line.type.size < top < line.y < bottom else None

    def _spelled(self, line: Line, place: int, strikes: list[tuple[float, float]]) -> str:
        """A word, character by character."""
        characters, view = self._characters, self._views[line.type.turns]
        text, left, right, at = line.words[place]
        own = range(at, at + len(text))
        reach = COLUMN_GAP * line.type.size
        previous = [word for word in line.words[:place][-1:] if word[3] != MADE]
        following = [word for word in line.words[place + 1 : place + 2] if word[3] != MADE]
        before = [word[3] + len(word[0]) - 1 for word in previous if left - word[2] < reach]
        after = [word[3] for word in following if word[1] - right < reach]
        sizes = {one: round(characters.type(one).size, 1) for one in (*own, *before, *after)}
        largest = max(sizes, key=sizes.__getitem__)
        size, baseline = sizes[largest], characters.baseline(largest, view)

        def script_of(one: int) -> Script | None:
            rise = (baseline - characters.baseline(one, view)) / size
            if sizes[one] <= _SMALLER * size and abs(rise) > _SHIFT_IF_SMALLER:
                return superscript if rise > 0 else subscript
            if rise > _SHIFT_IF_AS_LARGE:
                return superscript
            is_on_the_line = abs(characters.baseline(one, view) - line.y) < _SHIFT_IF_SMALLER * size
            return self._script_of_shape(one, line) if is_on_the_line and characters.text[one].isdigit() else None

        letters = characters.on_page([(one, one + 1) for one in own], view)
        middles = {one: (start + end) / 2 for _, start, end, one in letters}
        kept = [one for one, x in middles.items() if not any(start < x < end for start, end in strikes)]
        runs = [(script, "".join(characters.text[one] for one in run)) for script, run in groupby(kept, script_of)]
        return "".join(script(run) if script else run for script, run in runs)


def _middle(word: Word) -> float:
    return (word[1] + word[2]) / 2


def _is_within(word: Word, rule: Box) -> bool:
    return rule.left < _middle(word) < rule.right


def _keeps_to_words(rule: Box, line: Line) -> bool:
    """Whether both of a rule's ends are at words."""
    reach = line.type.size / 2
    begins = any(left - reach < rule.left < right - reach / 2 for _, left, right, _ in line.words)
    return begins and any(left + reach / 2 < rule.right < right + reach for _, left, right, _ in line.words)
