"""The blocks of plain text: manuals, manual pages, reStructuredText, and text extracted from other formats."""

from collections.abc import Iterator
from itertools import groupby, pairwise, zip_longest
from operator import attrgetter

from bidaf_keras.formats.furniture import CONTENTS_TITLE, LEADER, Contents
from bidaf_keras.formats.layout import LABEL_LEVEL, Block, Kind, Layout, Piece, added
from bidaf_keras.formats.tables import drawn_table_blocks
from bidaf_keras.formats.text import signs
from bidaf_keras.formats.text.directives import Known, ListTable, footnotes, without_markup
from bidaf_keras.formats.text.drawn_tables import drawn_table
from bidaf_keras.formats.text.inline import inline_pieces
from bidaf_keras.formats.text.lines import Line, read_lines, without_start
from bidaf_keras.formats.text.notes import with_notes_in_place

Run = list[Line]  # lines with no blank one among them

_MIN_ENTRIES = 3


def plain_layout(text: str, is_rst: bool = False) -> Layout:
    lines = read_lines(text)
    pages = [(next(page).start, number) for number, page in groupby(lines, attrgetter("page"))]
    reader = _Reader(text)
    runs = _runs(without_markup(lines) if is_rst else iter(lines))
    items = list(_without_contents(runs, Contents(lambda: (line.text for line in lines))))
    for item, following in zip_longest(items, items[1:]):
        if isinstance(item, Known):
            reader.add(item.kind, item.lines, lead=item.lead)
        elif isinstance(item, ListTable):
            reader.add_list_table(item)
        else:
            reader.read(item, _first_line(following))
    blocks = with_notes_in_place(reader.blocks, *footnotes(text)) if is_rst and ".. [" in text else reader.blocks
    return Layout(blocks, pages if len(pages) > 1 else ())


def _first_line(item: Run | Known | ListTable | None) -> Line | None:
    lines = item.lines if isinstance(item, Known) else item if isinstance(item, list) else []
    return lines[0] if lines else None


def _runs(items: Iterator[Line | Known | ListTable]) -> Iterator[Run | Known | ListTable]:
    run: Run = []
    for item in items:
        if run and (not isinstance(item, Line) or item.gap):
            yield run
            run = []
        if isinstance(item, Line):
            run.append(item)
        else:
            yield item
    if run:
        yield run


def _without_contents(runs: Iterator[Run | Known | ListTable], contents: Contents) -> Iterator[Run | Known | ListTable]:
    """Leaves out numbered lines under a title such as "Contents", and lines whose dots lead to page numbers."""
    is_announced = False
    for run in runs:
        if not isinstance(run, list):
            yield run
            continue
        has_title = bool(CONTENTS_TITLE.fullmatch(run[0].text))
        if (is_announced or has_title) and _is_numbered_list(run):
            is_announced = True
            continue
        is_announced = has_title and len(run) == 1
        dotted = contents.entries_among([line.text for line in run])
        if run := run[: dotted.start] + run[dotted.stop :]:
            yield run


def _is_numbered_list(run: Run) -> bool:
    entries = sum(bool(signs.SECTION.match(line.text)) and not line.text.endswith(".") for line in run)
    return len(run) >= _MIN_ENTRIES and entries > len(run) / 2


class _Reader:
    def __init__(self, text: str) -> None:
        self.blocks: list[Block] = []
        self._text = text
        self._underlines: list[str] = []  # in the order that they first appear, which gives their levels
        self._is_announced = False  # whether the last block ended as one before a command does

    def read(self, run: Run, following: Line | None) -> None:
        if table := drawn_table(self._text, run):
            before, rows, after = table
            self._read_text(before, run[len(before)])
            self.blocks += rows
            self._read_text(after, following)
        else:
            self._read_text(run, following)

    def _read_text(self, run: Run, following: Line | None) -> None:
        start = 0
        for place, line in enumerate(run):
            if signs.RULE.fullmatch(line.text):
                self._read_above_rule(run[start:place], line.text[0])
                start = place + 1
        self._read_paragraphs(run[start:], following)

    def _read_above_rule(self, lines: Run, character: str) -> None:
        if not signs.is_underlined_title(lines):
            self._read_paragraphs(lines, None)
            return
        if character not in self._underlines:
            self._underlines.append(character)
        self.add(Kind.HEADING, lines, level=self._underlines.index(character) + 1)

    def _read_paragraphs(self, run: Run, following: Line | None) -> None:
        if not run:
            return
        first = run[0]
        if level := signs.section_level(run, following):
            self.add(Kind.HEADING, run, level=level)
        elif len(run) == 1 and signs.is_clause_title(first) and not self._is_in_list(following):
            self.add(Kind.LABEL, run, level=LABEL_LEVEL)
        elif signs.PROMPT.match(first.text) or (self._is_announced and signs.may_be_command(run)):
            self.add(Kind.CODE, run)
        elif len(run) > 1 and all(signs.FIELD.match(line.text) for line in run):
            for line in run:
                self.add(Kind.PARAGRAPH if line.text.endswith("?") else Kind.ITEM, [line])
        elif len(run) > 1 and LEADER.search(run[-1].text):
            self._read_dotted(run)
        else:
            if signs.opens_with_capitals(run):
                self.add(Kind.HEADING if signs.is_short(first) else Kind.PARAGRAPH, [first], level=1)
                run = run[1:]
            for entry in signs.entries(run):
                self._read_entry(entry)

    def _is_in_list(self, following: Line | None) -> bool:
        follows_an_item = bool(self.blocks) and self.blocks[-1].kind is Kind.ITEM
        return following is None or follows_an_item or bool(signs.BULLET.match(following.text))

    def _read_dotted(self, run: Run) -> None:
        """A price list, say. The dots only lead the eye."""
        for is_dotted, lines in groupby(run, lambda line: bool(LEADER.search(line.text))):
            if is_dotted:
                self.blocks += drawn_table_blocks(self._text, [self._dotted_cells(line) for line in lines], 0)
            else:
                self.add(Kind.PARAGRAPH, list(lines))

    def _dotted_cells(self, line: Line) -> list[list[Piece]]:
        start, end = next(LEADER.finditer(line.text)).span()
        return [inline_pieces(line.text[:start], line.start), inline_pieces(line.text[end:], line.start + end)]

    def _read_entry(self, lines: Run) -> None:
        first = lines[0]
        if bullet := signs.BULLET.match(first.text):
            self.add(Kind.ITEM, without_start(lines, bullet.end()))
        elif length := signs.term_length(lines):
            self.add(Kind.TERM, [first._replace(text=first.text[:length])])
            self.add(Kind.PARAGRAPH, without_start(lines, length))
        else:
            self.add(Kind.PARAGRAPH, lines)

    def add(self, kind: Kind, lines: Run, level: int = 0, lead: str = "") -> None:
        if lines:
            pieces = self._pieces(kind, lines)
            self.blocks.append(Block(kind, [added(lead, lines[0].start), *pieces] if lead else pieces, level))
            self._is_announced = kind in (Kind.PARAGRAPH, Kind.ITEM) and signs.announces(lines[-1])

    def add_list_table(self, table: ListTable) -> None:
        rows = [[self._pieces(Kind.ROW, lines) if lines else [] for lines in row] for row in table.rows]
        self.blocks += drawn_table_blocks(self._text, rows, table.header_rows or None)

    def _pieces(self, kind: Kind, lines: Run) -> list[Piece]:
        pieces: list[Piece] = []
        start = lines[0].start
        for above, below in pairwise(lines):
            between = self._text[above.end : below.start]
            if len(between) > 1 and len(f"{between}x".splitlines()) > 2:  # a page's end, or double spacing
                pieces += [*self._stretch(kind, start, above.end), Piece(above.end, below.start, "\n")]
                start = below.start
        return pieces + self._stretch(kind, start, lines[-1].end)

    def _stretch(self, kind: Kind, start: int, end: int) -> list[Piece]:
        return [Piece(start, end)] if kind is Kind.CODE else inline_pieces(self._text[start:end], start)
