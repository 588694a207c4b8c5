"""The text of a PDF: its lines, without furniture, in columns, as tables and paragraphs."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter

from bidaf_keras.formats.content import NEW_PAGE, Content
from bidaf_keras.formats.furniture import LEADER
from bidaf_keras.formats.grid import Cell
from bidaf_keras.formats.isolation import convert_apart
from bidaf_keras.formats.layout import Kind, Loaded, Source, Unreadable
from bidaf_keras.formats.mending import Mender
from bidaf_keras.formats.pdf.columns import columns_of
from bidaf_keras.formats.pdf.footnotes import MARK, take_notes
from bidaf_keras.formats.pdf.furniture import without_furniture
from bidaf_keras.formats.pdf.lines import Phrase, PrintedLine
from bidaf_keras.formats.pdf.tables import PrintedCell, PrintedTable, with_tables
from bidaf_keras.formats.pdf.typography import BULLET, Typography
from bidaf_keras.formats.writing import written

_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")  # Chinese and Japanese


def load(source: Source) -> Loaded:
    listed, unread = convert_apart(f"{__package__}.converter", source.data)
    lines = [PrintedLine(text, [Phrase(*phrase) for phrase in phrases], *rest) for text, phrases, *rest in listed]
    if not lines:
        raise Unreadable("has no text, so it is probably scanned. Run it through OCR first.")
    content = _Reader(lines).read()
    content.unread += unread
    return written(content, source.name)


class _Reader:
    def __init__(self, lines: list[PrintedLine]) -> None:
        self._content = Content()
        self._mender = Mender("\n".join([line.text for line in lines]))
        self._typography = Typography(lines)
        self._pages = [list(page) for _, page in groupby(lines, attrgetter("page"))]
        self._notes: dict[int, dict[str, list[PrintedLine]]] = {}  # by page and mark

    def read(self) -> Content:
        paragraph: list[PrintedLine] = []
        small_print: list[PrintedLine] = []
        for item in self._lines_and_tables():
            if isinstance(item, PrintedLine) and paragraph and not _is_dotted(item):
                if self._typography.interrupts(paragraph[-1], item):
                    small_print.append(item)
                    continue
                if self._typography.goes_on(paragraph, item):
                    paragraph.append(item)
                    continue
            self._paragraph(paragraph)
            self._paragraph(small_print)
            paragraph, small_print = [], []
            if isinstance(item, PrintedTable):
                self._content.add_table([[self._cell(cell, item) for cell in row] for row in item.rows])
            elif _is_dotted(item):
                self._dotted_line(item)
            else:
                paragraph.append(item)
        self._paragraph(paragraph)
        self._paragraph(small_print)
        # A note is not lost where its mark was, as in code or in another note.
        for note in [note for notes in self._notes.values() for note in notes.values()]:
            self._paragraph(note)
        return self._content

    def _lines_and_tables(self) -> list[PrintedLine | PrintedTable]:
        items: list[PrintedLine | PrintedTable] = []
        for page in without_furniture(self._pages, self._typography):
            body, self._notes[page[0].page] = take_notes(page)
            for column in columns_of(body):
                above = items[-1] if items and isinstance(items[-1], PrintedTable) else None
                items += with_tables(column, above)
        return items

    def _paragraph(self, lines: list[PrintedLine]) -> None:
        if not lines:
            return
        first = lines[0]
        self._content.page = first.page
        kind, level = Kind.PARAGRAPH, self._typography.heading_level(lines)
        if level:
            kind = Kind.HEADING
        elif self._typography.is_code(lines):
            kind = Kind.CODE
        elif bullet := BULLET.match(first.text):
            kind, lines = Kind.ITEM, [first._replace(text=first.text[bullet.end() :]), *lines[1:]]
        self._write(self._content, lines, is_code=kind is Kind.CODE)
        self._content.end(kind, level)

    def _cell(self, cell: PrintedCell, table: PrintedTable) -> Cell:
        lines = [item.line._replace(text=item.phrase.text) for item in cell.lines]
        is_bold = bool(lines) and all(line.is_bold for line in lines)
        return Cell(self._joined(lines), 1, cell.columns, is_bold, lines[0].page if lines else table.page)

    def _dotted_line(self, line: PrintedLine) -> None:
        """One of a price list, say. The dots only lead the eye."""
        cells = [Cell(self._joined([line._replace(text=words)]), page=line.page) for words in LEADER.split(line.text)]
        self._content.add_table([cells], header_rows=0)

    def _joined(self, lines: list[PrintedLine]) -> str:
        inner = Content()
        self._write(inner, lines)
        return inner.as_line()

    def _write(self, content: Content, lines: list[PrintedLine], is_code: bool = False) -> None:
        for line, words in self._with_joints(lines, is_code):
            notes = self._notes.get(line.page)
            for part in MARK.split(words) if notes else [words]:
                if notes and part in notes:
                    content.note(self._joined(notes.pop(part)))
                else:
                    content.write(part)

    def _with_joints(self, lines: list[PrintedLine], is_code: bool) -> Iterator[tuple[PrintedLine, str]]:
        """Each line's words, with what joins them to the next line's."""
        for line, below in pairwise(lines):
            words = line.text
            if is_code:
                words += "\n"
            elif words.endswith("\xad"):
                words = words[:-1]
            elif words.endswith(("-", "\u2010")) and words[-2:-1].strip():
                words = words[:-1] + self._mender.hyphen_between(words[:-1], below.text)
            elif not _is_broken_unspaced(words, below.text):
                words += " "
            yield line, words + NEW_PAGE * (below.page - line.page)
        if lines:
            yield lines[-1], lines[-1].text


def _is_dotted(line: PrintedLine) -> bool:
    has_dots = ".." in line.text or ". ." in line.text or "…" in line.text
    return has_dots and not line.is_code and bool(LEADER.search(line.text))


def _is_broken_unspaced(above: str, below: str) -> bool:
    """Whether the line was broken where the text has no space: in Chinese or Japanese, at a dash, or in a path."""
    is_after_mark = above.endswith(("/", "–", "—")) and above[-2:-1].strip() != ""
    return is_after_mark or bool(_UNSPACED.match(above[-1:]) and _UNSPACED.match(below))
