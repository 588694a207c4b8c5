"""Writes the text that is extracted from a PDF, a Word file or a web page, and its layout with it."""

from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.layout import Block, Kind, Layout, Piece
from bidaf_keras.formats.limits import MAX_DOCUMENT_CHARACTERS, MAX_ELEMENTS
from bidaf_keras.formats.mending import plain_letters
from bidaf_keras.formats.tables import table_blocks

# Some words, and the page that they are on.
Run = tuple[str, int | None]


class TextWriter:
    """Paragraphs get a blank line between them, and a table a line for each row, with bars between its cells."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._parts: list[str] = []
        self._length = 0
        self._elements = 0
        self._blocks: list[Block | tuple[list[list[list[Piece]]], bool | None]] = []
        self._pages: list[tuple[int, int | None]] = []

    def block(self, kind: Kind, runs: list[Run], level: int = 0) -> None:
        if any(words.strip() for words, _ in runs):
            self._blocks.append(Block(kind, [self._runs(runs)], level))
            self._write("\n\n")

    def table(self, rows: list[list[list[Run]]], has_header: bool | None) -> None:
        written = []
        for row in rows:
            cells = []
            for place, cell in enumerate(row):
                self._write(" | " if place else "")
                cells.append([self._runs(cell)])
            self._write("\n")
            written.append(cells)
        self._write("\n")
        self._blocks.append((written, has_header))

    def finish(self) -> tuple[str, Layout]:
        text = "".join(self._parts)
        blocks: list[Block] = []
        for block in self._blocks:
            blocks += [block] if isinstance(block, Block) else table_blocks(text, *block)
        return text, Layout(blocks, self._pages)

    def _runs(self, runs: list[Run]) -> Piece:
        self._elements += 1
        if self._elements > MAX_ELEMENTS:
            raise BiDAFError(f"{self._name} has more than the limit of {MAX_ELEMENTS:,} paragraphs and cells.")
        start = self._length
        for words, page in runs:
            if page != (self._pages[-1][1] if self._pages else None):
                self._pages.append((self._length, page))
            self._write(plain_letters(words))
        return Piece(start, self._length)

    def _write(self, words: str) -> None:
        self._parts.append(words)
        self._length += len(words)
        if self._length > MAX_DOCUMENT_CHARACTERS:
            raise BiDAFError(f"{self._name} has more than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters.")
