"""What printing adds to a text: running headers and footers, and tables of contents."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, pairwise

_NUMBER = re.compile(r"\d{1,6}")
_LONGEST_RUNNING_LINE = 200
_LEADER = re.compile(r"(?:[.·…_] ?){4} *(\d{1,4}|[ivxl]{1,7})$")
_MIN_ENTRIES = 3


def running_lines(edges: Sequence[tuple[int, str]], pages: int) -> set[int]:
    """The places of those (page, line) that recur on many pages, unchanged or with the page's number."""
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for place, (page, line) in enumerate(edges):
        if len(line) <= _LONGEST_RUNNING_LINE:
            for key in _keys(page, " ".join(line.split())):
                alike[key].append(place)
    running = set()
    for key, places in alike.items():
        # A header that changes with the chapter is on few pages, but keeping step with their numbers gives it away.
        enough = max(2, pages * 0.4) if isinstance(key, str) else min(max(2, pages * 0.4), 4)
        if len({edges[place][0] for place in places}) >= enough:
            running.update(places)
    return running


def _keys(page: int, line: str) -> Iterator[Hashable]:
    yield line
    for number in islice(_NUMBER.finditer(line), 8):
        if not line.endswith(".") or len(line) < 10:  # a sentence is no footer
            yield line[: number.start()], line[number.end() :], int(number[0]) - page


def contents_lines(lines: Sequence[str]) -> range:
    """The run of lines from the first to the last entry of a table of contents, where dots lead to page numbers."""
    entries = [(place, match[1]) for place, line in enumerate(lines) if (match := _LEADER.search(line[-24:]))]
    if len(entries) < _MIN_ENTRIES:
        return range(0)
    first, last = entries[0][0], entries[-1][0]
    numbers = [int(number) for _, number in entries if number.isdigit()]
    falls = sum(below < above for above, below in pairwise(numbers))  # a price list has many
    is_contents = falls <= len(numbers) / 10 and len(entries) > (last - first) / 3
    return range(first, last + 1) if is_contents else range(0)
