"""The one model of blocks that loaders fill as they extract a file's text."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bidaf_keras.formats.grid import Cell
from bidaf_keras.formats.layout import Kind

# Stands in a paragraph or cell where the next page begins. It is a noncharacter, which no text has.
NEW_PAGE = "\ufdd0"
# A longer footnote would part the halves of its sentence too far, so it follows the paragraph instead.
_LONGEST_INLINE_NOTE = 80

Script = Callable[[str], str]  # notation.superscript or notation.subscript


class Paragraph(NamedTuple):
    kind: Kind
    text: str
    level: int = 0
    page: int | None = None  # where it begins
    marker: str = ""  # a list's counter, which is shown but is no part of the sentence


class Table(NamedTuple):
    rows: list[list[Cell]]
    header_rows: int | None = None  # None where the format does not say


class Content:
    """Words are written as a loader meets them, and become a block when it ends one.

    Attributes:
        page: The current page, or None in a format that has none.
        unread: What the loader met and could not read. Each becomes a warning.
    """

    def __init__(self, page: int | None = None) -> None:
        self.blocks: list[Paragraph | Table] = []
        self.page = page
        self.unread: list[str] = []
        self._words: list[str] = []
        self._notes: dict[int, str] = {}  # by their place among the words
        # Notes must not come between a term and its description, or a sentence and the code that it announces.
        self._waiting_notes = 0  # how many of the last blocks are notes
        self._is_unfinished = False  # the block above them
        self._last_script: tuple[int, Script, str] | None = None  # where it ended, and its words as they came

    def inner(self) -> "Content":
        """For what a cell, a note or a text box holds."""
        inner = Content(self.page)
        inner.unread = self.unread
        return inner

    def write(self, words: str) -> None:
        self._words.append(words)

    def write_script(self, words: str, script: Script | None) -> None:
        """Writes words that may be raised or lowered. An exponent may come in several runs."""
        if script:
            if self._last_script and self._last_script[:2] == (len(self._words), script):
                self._words.pop()
                words = self._last_script[2] + words
            self._last_script = (len(self._words) + 1, script, words)
        self._words.append(script(words) if script else words)

    def note(self, words: str) -> None:
        """A footnote, in place of its mark."""
        if words:
            self._notes[len(self._words)] = words
            self._words.append("")

    def end(self, kind: Kind = Kind.PARAGRAPH, level: int = 0, marker: str = "", label: str = "") -> None:
        """Makes a block of the words since the last one.

        Args:
            marker: A list's counter, which is shown but not read.
            label: An automatic number that people cite, such as a clause's, which is read too.
        """
        if not self._notes and not "".join(self._words).strip():  # as between most tags
            self._words, self._last_script = [], None
            return
        notes_below = []
        for place, note in self._notes.items():
            if len(note) > _LONGEST_INLINE_NOTE or kind in (Kind.HEADING, Kind.CODE):
                notes_below.append(note)
            else:
                self._words[place] = f" ({note})"
        lines = "".join(self._words).split("\n")
        self._words, self._notes, self._last_script = [], {}, None

        tidy = str.rstrip if kind is Kind.CODE else _single_spaced
        # Two line breaks in a row are how many people end a paragraph.
        for paragraph in "\n".join(map(tidy, lines)).split("\n\n"):
            if self.add(kind, _labelled(paragraph.strip("\n"), label), level, marker):
                marker = label = ""
        if notes_below:
            self.blocks += [Paragraph(Kind.PARAGRAPH, note, page=self.page) for note in notes_below]
            self._waiting_notes += len(notes_below)
            self._is_unfinished = kind is Kind.TERM or lines[-1].rstrip().endswith(":")

    def add(self, kind: Kind, text: str, level: int = 0, marker: str = "") -> bool:
        """Adds a whole block as it is. False if it was blank."""
        has_words = bool(text.replace(NEW_PAGE, "").strip())
        if has_words:
            if kind is Kind.HEADING or not (kind is Kind.CODE or self._is_unfinished):
                self._waiting_notes = 0
            self.blocks.insert(len(self.blocks) - self._waiting_notes, Paragraph(kind, text, level, self.page, marker))
            self._is_unfinished = False
        if self.page:
            self.page += text.count(NEW_PAGE)
        return has_words

    def add_table(self, rows: list[list[Cell]], header_rows: int | None = None) -> None:
        """A lone cell across the top is the table's title."""
        if len(rows) > 1 and len(rows[0]) == 1 and rows[0][0].rows == 1:
            self.blocks.append(Paragraph(Kind.PARAGRAPH, rows[0][0].text, page=rows[0][0].page))
            rows, header_rows = rows[1:], (header_rows or 1) - 1 or None
        self.blocks.append(Table(rows, header_rows))
        self._waiting_notes = 0

    def add_boxes(self, rows: list[list[tuple["Content", Cell]]], header_rows: int | None = None) -> None:
        """Adds a table whose cells hold blocks. One with headings or tables inside only arranges the page."""
        blocks = [block for row in rows for inner, _ in row for block in inner.blocks]
        has_structure = any(isinstance(block, Table) or block.kind is Kind.HEADING for block in blocks)
        if has_structure or max(map(len, rows), default=0) < 2:
            self.blocks += blocks
            self._waiting_notes = 0
        else:
            self.add_table([[inner.as_cell(cell) for inner, cell in row] for row in rows], header_rows)

    def as_cell(self, cell: Cell) -> Cell:
        first = self.blocks[0] if self.blocks else None
        return cell._replace(text=self.as_line(), page=first.page if isinstance(first, Paragraph) else self.page)

    def as_line(self) -> str:
        """All that was written, on one line."""
        self.end()
        words = []
        for block in self.blocks:
            words += [cell.text for row in block.rows for cell in row] if isinstance(block, Table) else [block.text]
        return _single_spaced(" ".join(words))

    def to_json(self) -> dict[str, Any]:
        blocks = [block if isinstance(block, Table) else (block.kind.name, *block[1:]) for block in self.blocks]
        return {"blocks": blocks, "unread": self.unread}

    @classmethod
    def from_json(cls, listed: dict[str, Any]) -> "Content":
        content = cls()
        content.unread = listed["unread"]
        for first, *rest in listed["blocks"]:
            if isinstance(first, str):
                content.blocks.append(Paragraph(Kind[first], *rest))
            else:
                content.blocks.append(Table([[Cell(*cell) for cell in row] for row in first], *rest))
        return content


def _labelled(text: str, label: str) -> str:
    """The label is on the page of the first word."""
    words = text.lstrip(f"{NEW_PAGE} \n") if label else ""
    return f"{NEW_PAGE * text.removesuffix(words).count(NEW_PAGE)}{label.strip()} {words}" if words else text


def _single_spaced(line: str) -> str:
    return " ".join(line.split())
