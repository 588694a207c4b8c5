"""Chooses how much of the text around an answer a person needs in order to judge it."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice, takewhile

from bidaf_keras.documents.outline import NOT_A_ROW, Outline, Span
from bidaf_keras.formats.layout import Kind

# In characters: what fits on a card, and what a list of steps or a block of code may take.
_REACH = 300
_LONG_REACH = 1500
_SHORTEST_LINE = 70  # what a block takes of that room, however few its words
_FURTHEST_LEAD = 200  # stretches above the answer, among which its list's lead-in or its label is looked for
_LINE_BREAK = re.compile(r"[\r\n\f]+")
_AFTER_SENTENCE = re.compile(r"(?<=[.!?])\s+")
_SPACE = re.compile(r"\s+")


def surroundings(text: str, outline: Outline, start: int, end: int, whole_steps: bool) -> list[Span]:
    """The spans of the text to show, in order. With `whole_steps`, the answer's list or commands are all among them."""
    around = _Around(text, outline)
    first, last = outline.number_at(start), outline.number_at(end - 1)
    chosen = {number: around.end_of(number) for number in around.leads(first)}
    followers = around.steps(first, last) if whole_steps else around.completion(last)
    chosen |= {number: around.beginning_of(number) for number in followers}
    chosen |= around.sequel(max([last, *followers]), end)

    reach = _LONG_REACH if whole_steps or around.kind(first) in (Kind.CODE, Kind.ROW) else _REACH
    for number in range(first, last + 1):
        stretch = outline.stretch(number)
        low, high = min(stretch.start, start), max(stretch.end, end)
        low = stretch.start if number > first else cut_before(text, low, start, reach)
        chosen[number] = low, stretch.end if number < last else cut_after(text, end, high, reach)
    return [chosen[number] for number in sorted(chosen)]


def cut_before(text: str, low: int, high: int, reach: int) -> int:
    """Where to begin, to show at most `reach` of text[low:high]'s last characters."""
    if high - low <= reach:
        return low
    low, middle = high - reach, high - reach // 2
    found = _best_breaks(text, low, middle)
    return found[0].end() if found else low


def cut_after(text: str, low: int, high: int, reach: int) -> int:
    """Where to end, to show at most `reach` of its first characters."""
    if high - low <= reach:
        return high
    middle, high = low + reach // 2, low + reach
    found = _best_breaks(text, middle, high)
    return found[-1].start() if found else high


def _best_breaks(text: str, low: int, high: int) -> list[re.Match[str]]:
    """Those between lines, or else between sentences, or else between words."""
    for pattern in (_LINE_BREAK, _AFTER_SENTENCE, _SPACE):
        if found := list(pattern.finditer(text, low, high)):
            return found
    return []


class _Around:
    """Stretches go by their numbers in the outline."""

    def __init__(self, text: str, outline: Outline) -> None:
        self._text = text
        self._outline = outline

    def kind(self, number: int) -> Kind | None:
        return self._outline.stretch(number).kind if 0 <= number < self._outline.size else None

    def end_of(self, number: int) -> Span:
        start, end, *_ = self._outline.stretch(number)
        return cut_before(self._text, start, end, _REACH), end

    def beginning_of(self, number: int) -> Span:
        start, end, *_ = self._outline.stretch(number)
        return start, cut_after(self._text, start, end, _LONG_REACH)

    def leads(self, number: int) -> Iterator[int]:
        """What above a stretch may change its meaning: the one before, a lead-in, its terms, and a label."""
        table = self._outline.stretch(number).table
        if self.kind(number) is Kind.HEADING:
            return
        top = self._list_start(number) if table == NOT_A_ROW else table
        if top > 0 and self.kind(top - 1) not in (Kind.HEADING, Kind.ROW) and not self._is_term(top):
            yield top - 1
        if table == NOT_A_ROW and top < number:
            yield number - 1
            yield from self._outer_items(top, number)
        yield from self._terms(top)
        yield from islice(filter(self._is_label, self._section_above(top)), 1)

    def sequel(self, number: int, end: int) -> dict[int, Span]:
        """What follows an answer may qualify it. It gets the room that is left after this stretch."""
        spans = {}
        room = _REACH - max(0, self._outline.stretch(number).end - end)
        while room >= _SHORTEST_LINE and self._goes_on(number + 1):
            number += 1
            low, high, *_ = self._outline.stretch(number)
            spans[number] = low, cut_after(self._text, low, high, room)
            room -= max(high - low, _SHORTEST_LINE)
        return spans

    def completion(self, number: int) -> list[int]:
        """The next stretch, if this one says little without it. A term's other names come between."""
        if not self._is_unfinished(number):
            return []
        below = range(number + 1, min(self._outline.size, number + _FURTHEST_LEAD))
        names = list(takewhile(self._is_term, below)) if self._is_term(number) else []
        return list(self._within_reach(below[: len(names) + 1]))

    def steps(self, first: int, last: int) -> list[int]:
        """The list that the stretches are in, or else the list or the commands that they lead to."""
        below = self.completion(last)
        is_step = self._is_in_list(first)
        for number in range(last + len(below) + 1, min(self._outline.size, last + _FURTHEST_LEAD)):
            if not (self._is_in_list(number) or self.kind(number) is Kind.CODE):
                break
            below.append(number)
        above = range(first - 1, self._list_start(first) - 1, -1) if is_step else ()
        return [*self._within_reach(above), *self._within_reach(below)]

    def _within_reach(self, numbers: Iterable[int]) -> Iterator[int]:
        length = 0
        for number in numbers:
            if length > _LONG_REACH:
                return
            yield number
            start, end = self.beginning_of(number)
            length += end - start

    def _terms(self, number: int) -> Iterator[int]:
        """The names of the entry that a stretch is in, such as both -k and --keep."""
        earliest = self._outline.stretch(number).start - _LONG_REACH
        near = takewhile(lambda one: self._outline.stretch(one).start >= earliest, self._section_above(number))
        if self._is_term(number):
            return takewhile(self._is_term, near)
        above_description = dropwhile(lambda one: not (self._is_term(one) or self._is_label(one)), near)
        return takewhile(self._is_term, above_description)

    def _is_term(self, number: int) -> bool:
        return self.kind(number) is Kind.TERM

    def _is_label(self, number: int) -> bool:
        """Whether it heads what follows, which neither "Default: off" nor a term's short description does."""
        start, end, kind, *_ = self._outline.stretch(number)
        return kind is Kind.LABEL and ": " not in self._text[start:end] and not self._is_term(number - 1)

    def _goes_on(self, number: int) -> bool:
        """Whether a stretch continues the subject of the one above."""
        if self.kind(number) is Kind.LABEL:
            return not self._is_label(number)
        return self.kind(number) in (Kind.PARAGRAPH, Kind.CODE) and not self._is_unfinished(number)

    def _is_unfinished(self, number: int) -> bool:
        stretch = self._outline.stretch(number)
        if stretch.kind is Kind.ROW:
            return stretch.is_header
        ending = self._text[max(stretch.start, stretch.end - 10) : stretch.end].rstrip("*_ \t")
        return stretch.kind in (Kind.HEADING, Kind.LABEL, Kind.TERM) or ending.endswith((":", "："))

    def _is_in_list(self, number: int) -> bool:
        """An item, or what belongs to the item above it: its code, or a paragraph that is indented under it."""
        for above in range(number, max(-1, number - _FURTHEST_LEAD), -1):
            kind = self.kind(above)
            if kind is Kind.ITEM:
                return above == number or self._belongs(number, above)
            if kind is not Kind.CODE and not (kind is Kind.PARAGRAPH and self._indent(above)):
                break
        return False

    def _belongs(self, number: int, item: int) -> bool:
        return self.kind(number) is Kind.CODE or self._indent(number) > self._indent(item)

    def _list_start(self, number: int) -> int:
        """The first item of a stretch's list, or the stretch itself if it is in none."""
        if not self._is_in_list(number):
            return number
        return min(takewhile(self._is_in_list, self._section_above(number)), default=number)

    def _outer_items(self, top: int, number: int) -> Iterator[int]:
        indent = self._indent(number)
        for above in range(number - 1, top - 1, -1):
            if self.kind(above) is Kind.ITEM and self._indent(above) < indent:
                indent = self._indent(above)
                yield above

    def _section_above(self, number: int) -> Iterator[int]:
        above = range(number - 1, max(-1, number - _FURTHEST_LEAD), -1)
        return takewhile(lambda one: self.kind(one) is not Kind.HEADING, above)

    def _indent(self, number: int) -> int:
        start, end, *_ = self._outline.stretch(number)
        beginning = self._text[start : min(end, start + _REACH)]
        return len(beginning) - len(beginning.lstrip(" \t"))
