"""Writes extracted content as a text, and its layout with it."""

import logging
from collections import Counter

from bidaf_keras.formats.content import NEW_PAGE, Content, Paragraph, Table
from bidaf_keras.formats.grid import lay_on_grid
from bidaf_keras.formats.layout import Block, Kind, Layout, Loaded, Piece, Unreadable
from bidaf_keras.formats.limits import MAX_DOCUMENT_CHARACTERS, MAX_ELEMENTS
from bidaf_keras.formats.mending import plain_letters
from bidaf_keras.formats.tables import table_blocks

_log = logging.getLogger(__name__)

_NAMED_IN_WARNING = 5


def written(content: Content, name: str) -> Loaded:
    writer = TextWriter()
    writer.add(content)
    warn_of_unread(content.unread, name)
    return writer.finish()


def warn_of_unread(unread: list[str], name: str) -> None:
    kinds = [kind if count == 1 else f"{kind} ({count:,} times)" for kind, count in Counter(unread).items()]
    if len(kinds) > _NAMED_IN_WARNING:
        kinds[_NAMED_IN_WARNING:] = [f"{len(kinds) - _NAMED_IN_WARNING:,} more"]
    if kinds:
        _log.warning("%s was read without %s.", name, "; ".join(kinds))


class TextWriter:
    """Paragraphs get a blank line between them, and a table a line for each row, with bars between its cells."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._elements = 0
        self._blocks: list[Block] = []
        self._pages: list[tuple[int, int | None]] = []
        self._page: int | None = None

    def add(self, content: Content) -> None:
        for block in content.blocks:
            if isinstance(block, Table):
                self._table(block)
            else:
                self._paragraph(block)

    def include(self, loaded: Loaded, below_level: int) -> None:
        """Adds a whole document, such as an attachment, with its headings below those of this level."""
        start = self._length
        layout = loaded.layout or Layout([Block(Kind.PARAGRAPH, [Piece(0, len(loaded.text))])])

        def moved(pieces: list[Piece]) -> list[Piece]:
            return [Piece(piece.start + start, piece.end + start, piece.reads) for piece in pieces]

        for kind, pieces, level, row in layout.blocks:
            self._count(len(pieces))
            row = row and row._replace(cells=list(map(moved, row.cells)))
            self._blocks.append(Block(kind, moved(pieces), level + below_level if kind is Kind.HEADING else level, row))
        self._pages += [(offset + start, page) for offset, page in layout.pages]
        self._page = self._pages[-1][1] if self._pages else None
        self._write(loaded.text + "\n" * (2 - loaded.text[-2:].count("\n")))

    def finish(self) -> Loaded:
        return Loaded("".join(self._parts), Layout(self._blocks, self._pages))

    def _paragraph(self, paragraph: Paragraph) -> None:
        if paragraph.marker:
            self._write(f"{paragraph.marker} ")
        self._blocks.append(Block(paragraph.kind, [self._piece(paragraph.text, paragraph.page)], paragraph.level))
        self._write("\n\n")

    def _table(self, table: Table) -> None:
        grid = lay_on_grid(table.rows)
        pieces = []
        for row in grid:
            cells = []
            for place, slot in enumerate(row):
                if place:
                    self._write(" | ")
                cells.append([self._piece(slot.cell.text, slot.cell.page)])
                if NEW_PAGE in slot.cell.text:
                    row[place] = slot._replace(cell=slot.cell._replace(text=slot.cell.text.replace(NEW_PAGE, "")))
            self._write("\n")
            pieces.append(cells)
        self._write("\n")
        self._blocks += table_blocks(grid, pieces, table.header_rows)

    def _piece(self, text: str, page: int | None) -> Piece:
        self._count(1)
        start = self._length
        for words in text.split(NEW_PAGE):
            if page != self._page:
                self._pages.append((self._length, page))
                self._page = page
            self._write(plain_letters(words))
            page = page and page + 1
        return Piece(start, self._length)

    def _count(self, elements: int) -> None:
        self._elements += elements
        if self._elements > MAX_ELEMENTS:
            raise Unreadable(f"has more than the limit of {MAX_ELEMENTS:,} paragraphs and cells.")

    def _write(self, words: str) -> None:
        self._parts.append(words)
        self._length += len(words)
        if self._length > MAX_DOCUMENT_CHARACTERS:
            raise Unreadable(f"has more than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters.")
