"""Prose: the text as the model and the ranking read it, without markup and with its words mended."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from bidaf_keras.documents.offsets import MapWriter, OffsetMap
from bidaf_keras.documents.outline import Outline, outline_of
from bidaf_keras.documents.structure import with_headings
from bidaf_keras.documents.tick_boxes import is_one_choice, options_in
from bidaf_keras.formats.layout import BARRIER, Block, Kind, Layout, Piece, added, one_line, read
from bidaf_keras.formats.mending import Mender
from bidaf_keras.text.tokens import is_blank

# In a block of several lines only one that follows a prompt is surely a command.
_PROMPTED = re.compile(r"^[ \t\xa0]*+[$#] ([^\0-\x1f]{0,100}[^\0- ])[ \t\r]*$", re.MULTILINE)
_LONE_LINE = re.compile(r"\A\s*+(?:[$#] )?+([^\0-\x1f]{0,100}[^\0- ])\s*\Z")
_LONGEST_VALUE = 20  # characters
_MAY_BE_A_BOX = ("☐", "☑", "☒", "[ ]", "[x]", "[X]")


class Part(NamedTuple):
    """Blocks that belong together, such as an option and its description, by their place in the prose."""

    start: int
    end: int
    kind: Kind
    level: int = 0


class Prose(NamedTuple):
    text: str
    offsets: OffsetMap | None  # None where the prose is the document's text itself
    parts: Sequence[Part]
    commands: Sequence[tuple[int, int]] = ()  # an answer takes one whole or not at all
    outline: Outline | None = None  # of the text, for quotations

    @classmethod
    def unchanged(cls, text: str) -> "Prose":
        return cls(text, None, [Part(0, len(text), Kind.PARAGRAPH)])


def write_prose(text: str, layout: Layout) -> Prose:
    mender = Mender(text)
    mended = (block._replace(pieces=_mended(text, block.pieces, mender)) for block in layout.blocks)
    if any(sign in text for sign in _MAY_BE_A_BOX):
        mended = (block if block.kind is Kind.CODE else _with_boxes_in_words(text, block) for block in mended)
    blocks = with_headings(text, [block for block in mended if not is_blank(read(text, block.pieces))])
    if not blocks:  # nothing but markup, which may then be what the question is about
        return Prose.unchanged(text)

    writer = MapWriter(text)
    parts: list[Part] = []
    commands: list[tuple[int, int]] = []
    for above, block in zip([None, *blocks], blocks, strict=False):
        link = _link(text, above, block) if above else None
        if above and not link and parts[-1].kind is block.kind is Kind.TERM and _is_bare_value(text, above):
            writer.write([added(".", above.pieces[-1].end)])  # or the model takes the list for one sentence
            parts[-1] = parts[-1]._replace(end=writer.length)
        if above:
            writer.write([added(link or "\n\n", block.pieces[0].start)])
        start = writer.length
        writer.write(block.pieces)
        if link:
            parts[-1] = parts[-1]._replace(end=writer.length)
        else:
            parts.append(Part(start, writer.length, block.kind, block.level))
        if block.kind is Kind.CODE:
            code = read(text, block.pieces)
            matches = list(_LONE_LINE.finditer(code)) or _PROMPTED.finditer(code)
            commands += [(start + match.start(1), start + match.end(1)) for match in matches]
    return Prose(*writer.finish(), parts, commands, outline_of(text, blocks))


def _link(text: str, above: Block, block: Block) -> str | None:
    """What joins two blocks into one sentence, if they are one."""
    if block.kind is Kind.HEADING or above.kind not in (Kind.TERM, Kind.PARAGRAPH, Kind.ITEM):
        return None
    if above.kind is not Kind.TERM and block.kind is not Kind.CODE:
        return None
    is_punctuated = one_line(read(text, above.pieces)).endswith((":", ".", ","))
    return f"{BARRIER} " if is_punctuated else f"{BARRIER}: "


def _is_bare_value(text: str, description: Block) -> bool:
    """As "46 cm" is, after "Height"."""
    words = one_line(read(text, description.pieces))
    return description.kind is not Kind.CODE and len(words) <= _LONGEST_VALUE and words[-1:].isalnum()


def _mended(text: str, pieces: list[Piece], mender: Mender) -> list[Piece]:
    prose = read(text, pieces)
    edits = list(mender.edits(prose))
    if not edits:
        return pieces
    starts = [0, *accumulate(len(piece.read(text)) for piece in pieces)]
    mended: list[Piece] = []
    done = 0
    for start, end, reads in edits:
        damaged = list(_between(pieces, starts, start, end))
        mended += _between(pieces, starts, done, start)
        if any(piece.reads and BARRIER in piece.reads for piece in damaged):
            mended += damaged
        else:
            mended.append(Piece(damaged[0].start, damaged[-1].end, reads))
        done = end
    return [*mended, *_between(pieces, starts, done, len(prose))]


def _with_boxes_in_words(text: str, block: Block) -> Block:
    """ "Delivery: ☐ Post ☒ Collection" reads "Delivery: Collection (ticked). Not ticked: Post"."""
    prose = read(text, block.pieces)
    options = options_in(prose)
    if not options:
        return block
    starts = [0, *accumulate(len(piece.read(text)) for piece in block.pieces)]
    pieces: list[Piece] = []

    def copy(start: int, end: int) -> None:
        pieces.extend(_between(block.pieces, starts, start, end))

    def say(words: str) -> None:
        pieces.append(added(words, pieces[-1].end if pieces else block.pieces[0].start))

    copy(0, options[0].box)
    if block.kind is Kind.ROW or not is_one_choice(prose, options):
        for option, end in zip(options, [*(one.box for one in options[1:]), len(prose)], strict=True):
            [box] = _between(block.pieces, starts, option.box, option.box + 1)
            pieces.append(box._replace(reads=f"{BARRIER}({'ticked' if option.is_ticked else 'not ticked'}){BARRIER}"))
            copy(option.box + 1, end)
        return block._replace(pieces=pieces)
    ticked, unticked = [one for one in options if one.is_ticked], [one for one in options if not one.is_ticked]
    for place, option in enumerate(ticked):
        say(", " if place else "")
        copy(option.start, option.end)
        say(f"{BARRIER} (ticked)")
    for place, option in enumerate(unticked):
        say(f"{BARRIER}, " if place else f". {BARRIER}Not ticked: " if ticked else f"{BARRIER}Not ticked: ")
        copy(option.start, option.end)
    return block._replace(pieces=pieces)


def _between(pieces: list[Piece], starts: list[int], low: int, high: int) -> Iterator[Piece]:
    """The pieces that read as characters `low` to `high` of their block."""
    index = bisect_right(starts, low) - 1
    while low < high and starts[index] < high:
        piece = pieces[index]
        first, last = max(low, starts[index]) - starts[index], min(high, starts[index + 1]) - starts[index]
        if piece.reads is None:
            yield Piece(piece.start + first, piece.start + last)
        else:
            yield piece._replace(reads=piece.reads[first:last])
        index += 1
