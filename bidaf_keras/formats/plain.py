"""The blocks of plain text: manuals, manual pages, reStructuredText, and text extracted from other formats."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter

from bidaf_keras.formats.furniture import contents_lines
from bidaf_keras.formats.inline import inline_pieces
from bidaf_keras.formats.layout import LABEL_LEVEL, Block, Kind, Layout, Piece
from bidaf_keras.formats.lines import Line, ends_sentence, read_lines
from bidaf_keras.formats.plain_tables import drawn_table

_RULE = re.compile(r"([-=~*_^#+\"`─])(?: ?\1){2,}+")
_BULLET = re.compile(r"(?:[-*+•·◦▪]|o(?= [A-Z])|(?P<number>\d{1,2}[.)]))\s+(?=\S)")
_SECTION = re.compile(
    r"(?:(?:Chapter|Appendix|Part|Article|Section)\s[\dA-Z]{1,4}[.:]|(?P<number>(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2}){0,5})"
    r"(?:\.|(?=\s+[A-Z])))\s+(?=\S)"
)
_OPTION = re.compile(r"--?[A-Za-z0-9?][^\s]*+(?:,? [^\s]++)*+")
_FIELD = re.compile(r":?[A-Z][\w -]{0,30}:\s+\S")
_PROMPT = re.compile(r"(?:[$#]|>>>) \S")
_DIRECTIVE = re.compile(r"\.\. (?:(?P<name>[\w:-]{1,40})::\s*|(?=[_|]))")
_UNREAD_DIRECTIVES = (None, "image", "figure", "contents", "toctree", "code", "code-block", "sourcecode", "highlight")
_SPEAKER = re.compile(r"[QA]\d{0,3}: ")
_CONTENTS_TITLE = re.compile(r"(?:table of )?contents:?|list of (?:tables|figures|examples)", re.IGNORECASE)
_MAX_HEADING = 100


def plain_layout(text: str) -> Layout:
    lines = read_lines(text)
    pages = [(next(page).start, number) for number, page in groupby(lines, attrgetter("page"))]
    reader = _Reader(text)
    runs = _without_contents(_runs(lines))
    for run, following in pairwise([*runs, []]):
        reader.read(run, following[0] if following else None)
    return Layout(reader.blocks, pages if len(pages) > 1 else ())


def _runs(lines: list[Line]) -> list[list[Line]]:
    starts = [0, *(place for place, line in enumerate(lines) if line.gap and place), len(lines)]
    return [lines[start:end] for start, end in pairwise(starts) if start < end]


def _without_contents(runs: list[list[Line]]) -> Iterator[list[Line]]:
    """Leaves out numbered lines under a title such as "Contents", and lines whose dots lead to page numbers."""
    is_announced = False
    for run in runs:
        is_announced = is_announced or bool(_CONTENTS_TITLE.fullmatch(run[0].text))
        if len(run) > 2:
            entries = sum(bool(_SECTION.match(line.text)) and not line.text.endswith(".") for line in run)
            if is_announced and entries > len(run) / 2:
                continue
            dotted = contents_lines([line.text for line in run])
            run = run[: dotted.start] + run[dotted.stop :]
        if run:
            is_announced = len(run) == 1 and bool(_CONTENTS_TITLE.fullmatch(run[0].text))
            yield run


class _Reader:
    def __init__(self, text: str) -> None:
        self.blocks: list[Block] = []
        self._text = text
        self._underlines: list[str] = []  # in the order that they first appear, which gives their levels
        self._announces = False  # whether the last block ended without a full stop, as one before a command does

    def read(self, run: list[Line], following: Line | None) -> None:
        """Adds the blocks of some lines that have no blank one among them."""
        if table := drawn_table(self._text, run):
            before, rows, after = table
            self._read_text(before, run[len(before)])
            self.blocks += rows
            self._read_text(after, following)
        else:
            self._read_text(run, following)

    def _read_text(self, run: list[Line], following: Line | None) -> None:
        start = 0
        for place, line in enumerate(run):
            if _RULE.fullmatch(line.text):
                title = run[start:place]
                if len(title) == 1 and len(title[0].text) <= _MAX_HEADING and not title[0].text.endswith("."):
                    self._underlines += [line.text[0]] * (line.text[0] not in self._underlines)
                    self._add(Kind.HEADING, title, level=self._underlines.index(line.text[0]) + 1)
                else:
                    self._read_paragraphs(title, None)
                start = place + 1
        self._read_paragraphs(run[start:], following)

    def _read_paragraphs(self, run: list[Line], following: Line | None) -> None:
        if not run:
            return
        first = run[0]
        if level := _section_level(run, following):
            self._add(Kind.HEADING, run, level=level)
        elif len(run) == 1 and self._is_clause_title(first, following):
            self._add(Kind.LABEL, run, level=LABEL_LEVEL)
        elif _PROMPT.match(first.text) or (self._announces and _may_be_command(run)):
            self._add(Kind.CODE, run)
        elif len(run) > 1 and all(_FIELD.match(line.text) for line in run):
            for line in run:
                self._add(Kind.ITEM if not line.text.endswith("?") else Kind.PARAGRAPH, [line])
        else:
            if (
                len(run) > 1 and first.text.isupper() and first.indent < min(4, run[1].indent)
            ):  # a manual page's section
                self._add(Kind.HEADING if len(first.text) < 40 else Kind.PARAGRAPH, run[:1], level=1)
                run = run[1:]
            for entry in _entries(run):
                self._read_entry(entry)

    def _is_clause_title(self, line: Line, following: Line | None) -> bool:
        """As in a licence: "4. Conveying Verbatim Copies.", with no other item just above or below."""
        is_in_list = (
            not following or _BULLET.match(following.text) or (self.blocks and self.blocks[-1].kind is Kind.ITEM)
        )
        is_capitalised = all(word[0].isupper() for word in line.text.split()[1:] if len(word) > 4)
        return not is_in_list and bool(_SECTION.match(line.text)) and len(line.text) < 60 and is_capitalised

    def _read_entry(self, lines: list[Line]) -> None:
        first = lines[0]
        if bullet := _BULLET.match(first.text):
            self._add(Kind.ITEM, _without(lines, bullet.end()))
        elif directive := _DIRECTIVE.match(first.text):
            self._add(
                Kind.PARAGRAPH,
                lines[1:] if directive["name"] in _UNREAD_DIRECTIVES else _without(lines, directive.end()),
            )
        elif length := _term_length(lines):
            self._add(Kind.TERM, [first._replace(text=first.text[:length])])
            self._add(Kind.PARAGRAPH, _without(lines, length))
        else:
            self._add(Kind.PARAGRAPH, lines)

    def _add(self, kind: Kind, lines: list[Line], level: int = 0) -> None:
        if not lines:
            return
        pieces: list[Piece] = []
        start = lines[0].start
        for above, below in pairwise(lines):
            if len(self._text[above.end : below.start + 1].splitlines()) > 2:  # a page's end, or double spacing
                pieces += [*self._pieces(kind, start, above.end), Piece(above.end, below.start, "\n")]
                start = below.start
        self.blocks.append(Block(kind, pieces + self._pieces(kind, start, lines[-1].end), level))
        last = lines[-1].text
        self._announces = kind in (Kind.PARAGRAPH, Kind.ITEM) and (
            last.endswith(":") or (len(last) > 30 and last[-1].isalpha())
        )

    def _pieces(self, kind: Kind, start: int, end: int) -> list[Piece]:
        return [Piece(start, end)] if kind is Kind.CODE else inline_pieces(self._text[start:end], start)


def _section_level(run: list[Line], following: Line | None) -> int:
    """The level of a numbered heading, or 0. A list's items and a contract's clauses are numbered too."""
    section = _SECTION.match(run[0].text)
    if not section or following is None or len(run) > 4 or any(_SECTION.match(line.text) for line in run[1:]):
        return 0
    title = " ".join(line.text for line in run)[section.end() :]
    depth = (section["number"] or "").count(".") + 1
    is_outdented = following.indent > max(line.indent for line in run)
    if title.rstrip("!\"')").endswith("?") or (is_outdented and depth > 1):
        return depth
    is_title = len(run) == 1 and len(title) <= 80 and not ends_sentence(title) and not title.endswith((",", ";"))
    is_list_item = section["number"] and depth == 1 and not (is_outdented and run[0].indent == 0)
    return depth if is_title and not is_list_item else 0


def _may_be_command(run: list[Line]) -> bool:
    line = run[0].text
    return len(run) == 1 and len(line) < 70 and line[0].islower() and not ends_sentence(line) and line.count(" ") < 8


def _entries(run: list[Line]) -> Iterator[list[Line]]:
    """Splits where a list's item, an option or an answer begins."""
    start = 0
    for place, (above, line) in enumerate(pairwise(run), 1):
        first = run[start]
        follows_question = above is first and above.text.endswith("?") and above.text[0].isupper()
        is_next_option = (
            first.text[0] == line.text[0] == "-"
            and line.indent == first.indent
            and _term_length(run[start : min(place, start + 2)]) > 0
        )
        if follows_question or is_next_option or _SPEAKER.match(line.text) or _opens_item(first, above, line):
            yield run[start:place]
            start = place
    yield run[start:]


def _opens_item(first: Line, above: Line, line: Line) -> bool:
    """A wrapped sentence may happen to put "67." or a dash at the start of a line."""
    bullet = _BULLET.match(line.text)
    if not bullet:
        return False
    if _BULLET.match(first.text) and (line.indent <= first.indent or not bullet["number"]):
        return True
    is_wrapped = len(above.text) > 50 and not ends_sentence(above.text)
    return above.text.endswith(":") or (not is_wrapped and bullet["number"] in (None, "1.", "1)"))


def _term_length(lines: list[Line]) -> int:
    """How much of the first line is an option or a word that the rest describes."""
    first = lines[0]
    is_described_below = len(lines) > 1 and lines[1].indent >= first.indent + 3
    if option := _OPTION.match(first.text):
        is_described_beside = option.end() < len(first.text) and option.end() < 60
        return option.end() if is_described_below or is_described_beside else 0
    is_term = is_described_below and len(first.text) < 40 and "  " not in first.text and not first.text.endswith(".")
    return len(first.text) if is_term else 0


def _without(lines: list[Line], characters: int) -> list[Line]:
    """The lines without the start of the first."""
    first = lines[0]
    rest = first.text[characters:].lstrip()
    return [first._replace(text=rest, start=first.end - len(rest)), *lines[1:]] if rest else lines[1:]
