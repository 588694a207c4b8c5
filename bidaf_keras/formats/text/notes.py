"""Footnotes in Markdown and reStructuredText, which are written at the end and belong where they are cited."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from bidaf_keras.formats.layout import Block, Kind

Marked = tuple[int, str]  # a place in the text, and a footnote's label


def with_notes_in_place(blocks: list[Block], notes: Iterable[Marked], citations: Iterable[Marked]) -> list[Block]:
    """The blocks, which are in the text's order, with each note after the one that first cites it.

    Args:
        notes: Where the words of each note begin.
        citations: Where each is cited.
    """
    blocks = [block for block in blocks if block.pieces]
    ends = [block.pieces[-1].end for block in blocks]
    unit_ends = _ends_of_units(blocks)
    first_cited = {label: offset for offset, label in reversed(list(citations))}
    followers: dict[int, list[int]] = {}
    for offset, label in notes:
        note = bisect_left(ends, offset + 1)
        if label in first_cited and note < len(blocks) and blocks[note].pieces[0].start >= offset:
            cited_in = min(note, bisect_left(ends, first_cited[label]))
            citing = unit_ends[bisect_left(unit_ends, cited_in)]
            if citing < note:
                followers.setdefault(citing, []).append(note)
    moved = {note for cited in followers.values() for note in cited}
    ordered = []
    waiting = [place for place in reversed(range(len(blocks))) if place not in moved]
    while waiting:
        place = waiting.pop()
        ordered.append(blocks[place])
        waiting += reversed(followers.get(place, []))
    return ordered


def _ends_of_units(blocks: list[Block]) -> list[int]:
    """The blocks that a note may follow. It must not cut a table, a term's description or announced code off."""
    is_parted = [
        not (block.kind is Kind.TERM or below.kind is Kind.CODE or block.kind is below.kind is Kind.ROW)
        for block, below in pairwise(blocks)
    ]
    return [place for place, may_follow in enumerate([*is_parted, True]) if may_follow]
