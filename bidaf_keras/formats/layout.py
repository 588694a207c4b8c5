"""What every loader gives: the blocks of a text, as pieces that point into it."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

# Stands in the prose where an answer must stop, as at markup. It is no token.
BARRIER = "\x01"
LABEL_LEVEL = 21  # below any heading


class Kind(Enum):
    # Saved indexes hold these numbers, so a new kind goes last.
    PARAGRAPH = auto()
    ITEM = auto()  # of a list
    CODE = auto()
    ROW = auto()  # of a table
    TERM = auto()  # an option or a defined word; the next block describes it
    HEADING = auto()  # never an answer
    LABEL = auto()  # a short line that only looks like a heading, so it may be an answer


class Piece(NamedTuple):
    """A stretch of the text. One that is empty but reads as something is our own addition, and never an answer."""

    start: int
    end: int
    reads: str | None = None  # None: as it is written

    def read(self, text: str) -> str:
        return text[self.start : self.end] if self.reads is None else self.reads


class TableRow(NamedTuple):
    """What it takes to show a row as a table's."""

    number: int  # within its table
    cells: list[list[Piece]]
    columns: list[tuple[int, int]]  # each cell's first column, and the one after its last
    is_header: bool


class Block(NamedTuple):
    kind: Kind
    pieces: list[Piece]
    level: int = 0  # of a heading; 1 is the highest
    row: TableRow | None = None


class Layout(NamedTuple):
    blocks: list[Block]
    pages: Sequence[tuple[int, int | None]] = ()  # (offset, the page that the text is on from there)


class Loaded(NamedTuple):
    text: str
    layout: Layout | None  # None where the text can be read as it is


class Source(NamedTuple):
    """What a loader is given."""

    data: bytes
    name: str  # for messages
    suffix: str
    encoding: str | None = None  # None: it is detected


class Unreadable(Exception):
    """A loader refuses a file. The message follows the file's name, as in "is locked with a password."."""


def read(text: str, pieces: list[Piece]) -> str:
    return "".join([piece.read(text) for piece in pieces])


def added(words: str, at: int) -> Piece:
    return Piece(at, at, words)


def one_line(prose: str) -> str:
    return " ".join(prose.replace(BARRIER, "").split())
