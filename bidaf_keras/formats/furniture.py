"""What printing adds to a text: running headers and footers, and tables of contents. When in doubt, a line is kept."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise

# Dots that lead the eye from some words to a figure or a word or two.
LEADER = re.compile(r"(?<=[^\s.·…]) {0,3}(?:(?:[.·] ?){4,}+|(?:… ?){2,}+[. ]*+) *+(?=[^\s.][^\n]{0,24}$)")
CONTENTS_TITLE = re.compile(r"(?:table of |short |detailed )?contents:?|list of (?:tables|figures|examples)", re.I)

_NUMBER = re.compile(r"\d{1,6}")
_LONGEST_RUNNING_LINE = 200
_NUMBERS_TRIED = 8
_SHARE_OF_PAGES = 0.4  # a header may be on every other page
_ENOUGH_IN_STEP = 4  # pages
_MAX_PAGES_AHEAD = 50
_MIN_SENTENCE_WORDS = 4
_PAGE_NUMBER = re.compile(r"[\W_]*(?:page|p\.)?[\W_]*", re.IGNORECASE)

_ENTRY = re.compile(r"(?:[.·…_] ?){4} *(\d{1,4}|[ivxl]{1,7})$")
_ENDS_A_PAGE_NUMBER = "0123456789ivxl"
_ENTRY_END = 24  # characters
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_SECTION_WORD = re.compile(r"^(?:chapter|appendix|part|section)")
_LONGEST_TITLE = 150
_MIN_ENTRIES = 3
_SHARE_OF_LINES = 1 / 3  # a long title takes several lines
_SHARE_OF_FALLS = 0.1  # a list of figures begins again from the first page


def is_sentence(line: str) -> bool:
    return line.endswith((".", "!")) and line.count(" ") >= _MIN_SENTENCE_WORDS - 1


def running_lines(edges: Sequence[tuple[int, str]], pages: int) -> set[int]:
    """The places of those (page, line) that recur on many pages, unchanged or with the page's number.

    A sentence says something about its own page, even if every invoice has it.
    """
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for place, (page, line) in enumerate(edges):
        if len(line) <= _LONGEST_RUNNING_LINE and not is_sentence(line):
            for key in _keys(page, " ".join(line.split())):
                alike[key].append(place)
    many = max(2, pages * _SHARE_OF_PAGES)
    running = set()
    for key, places in alike.items():
        # A header that changes with the chapter is on few pages, but keeping step with their numbers gives it away.
        enough = many if isinstance(key, str) else min(many, _ENOUGH_IN_STEP)
        if len({edges[place][0] for place in places}) >= enough:
            running.update(places)
    return running


def _keys(page: int, line: str) -> Iterator[Hashable]:
    yield line
    for number in islice(_NUMBER.finditer(line), _NUMBERS_TRIED):
        before, after, ahead = line[: number.start()], line[number.end() :], int(number[0]) - page
        if ahead <= _MAX_PAGES_AHEAD or _PAGE_NUMBER.fullmatch(before):  # invoices count up from page to page, too
            yield before, after, ahead


class Contents:
    """Tells a table of contents from a price list, which has dots and numbers too."""

    def __init__(self, all_lines: Callable[[], Iterable[str]]) -> None:
        self._all_lines = all_lines
        self._is_announced = False

    def entries_among(self, lines: Sequence[str]) -> range:
        """The lines from the first entry to the last. Give it each page or paragraph in turn."""
        entries = {
            place: match
            for place, line in enumerate(lines)
            if line[-1] in _ENDS_A_PAGE_NUMBER and (match := _ENTRY.search(line[-_ENTRY_END:]))
        }
        was_announced = self._is_announced
        self._is_announced = bool(lines and CONTENTS_TITLE.fullmatch(lines[-1]))
        if len(entries) < (1 if was_announced else _MIN_ENTRIES):
            return range(0)
        first, last = min(entries), max(entries)
        numbers = [int(match[1]) for match in entries.values() if match[1].isdigit()]
        falls = sum(below < above for above, below in pairwise(numbers))
        if falls > len(numbers) * _SHARE_OF_FALLS or len(entries) <= (last - first) * _SHARE_OF_LINES:
            return range(0)
        is_announced = was_announced or any(CONTENTS_TITLE.fullmatch(line) for line in lines[:first])
        if not is_announced:
            found = sum(_letters(_ENTRY.sub("", lines[place])) in self._titles for place in entries)
            if found <= len(entries) / 2:
                return range(0)
        self._is_announced = last >= len(lines) - 2
        return range(first, last + 1)

    @cached_property
    def _titles(self) -> set[str]:
        """What an entry could stand for: the document's other short lines."""
        lines = (line for line in self._all_lines() if len(line) < _LONGEST_TITLE)
        return {_letters(line) for line in lines if not _ENTRY.search(line[-_ENTRY_END:])} - {""}


def _letters(title: str) -> str:
    return _SECTION_WORD.sub("", _NOT_LETTERS.sub("", title.lower()))
