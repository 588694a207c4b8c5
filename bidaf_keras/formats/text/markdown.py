"""Markdown's blocks, as markdown-it reads them."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from bidaf_keras.formats.layout import Block, Kind, Layout, Piece
from bidaf_keras.formats.notation import tick_box
from bidaf_keras.formats.tables import drawn_table_blocks
from bidaf_keras.formats.text.inline import NOTE_MARK, inline_pieces
from bidaf_keras.formats.text.lines import cell_spans
from bidaf_keras.formats.text.notes import with_notes_in_place

_LINE_BREAK = re.compile(r"\r\n?|\n")
_MAX_DEPTH = 40
_STEPS_A_LINE, _SPARE_STEPS = 20, 1000
_TASK_BOX = re.compile(r"\[[ xX]\](?= )")
_FRONT_MATTER = re.compile(
    r"(?:---|\+\+\+)[ \t]*+[\r\n]++"
    r"(?P<fields>[\w\"'-]++ ?[:=].{0,10000}?[\r\n])"
    r"(?:---|\+\+\+|\.\.\.)[ \t]*+(?![^\r\n])",
    re.DOTALL,
)
_FIELD_LINE = re.compile(r"[^\s][^\r\n]*+")
_NOT_LINE_BREAKS = re.compile(r"[^\r\n]")
_NOTE_LABEL = re.compile(rf"(?<![^\r\n])(?P<mark>{NOTE_MARK.pattern}):[ \t]*+")
_UNDERLINE = re.compile(r"[\r\n][> \t]*+(?:=++|-++)[ \t]*+(?![^\r\n])")
_LONGEST_TITLE = 100
_CONTENTS_ENTRY = re.compile(r"[\d. ]{0,12}\[[^\[\]]{1,200}\]\(#[^()]{0,300}\)")
_UNREAD_HTML = re.compile(r"\s*+<(?:!--|script|style)", re.IGNORECASE)


class _TooIntricate(Exception):
    """No person wrote this as Markdown."""


def markdown_layout(text: str) -> Layout | None:
    """None if the text is nested so deeply, or is so slow to parse, that it is better read as plain text."""
    reader = _Reader(text)
    try:
        return Layout(list(reader.blocks()))
    except _TooIntricate:
        return None


@cache
def _parser(has_underlines: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_DEPTH + 10}).enable("table").disable(["inline", "text_join"])
    parser.disable([] if has_underlines else ["lheading"])  # it reads every paragraph a second time
    parser.block.ruler.before("table", "budget", _spend, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    parser.parse("a", {"steps": 1})  # it lists its rules on first use, which threads must not do at once
    return parser


def _spend(state: StateBlock, line: int, last_line: int, silent: bool) -> bool:
    """A rule that never matches. markdown-it drops what is nested too deeply, and rereads some lines many times."""
    state.env["steps"] -= 1
    if state.env["steps"] < 0 or state.level > _MAX_DEPTH:
        raise _TooIntricate
    return False


class _Reader:
    def __init__(self, text: str) -> None:
        # NUL as the parser sees it. A no-break space after "#" or "-" is a slip of the keyboard, and looks right.
        self._text = text.replace("\0", "\ufffd").replace("\xa0", " ")
        breaks = [match.span() for match in _LINE_BREAK.finditer(text)]
        self._starts = [0, *(end for _, end in breaks)]
        self._ends = [*(start for start, _ in breaks), len(text)]
        self._env: dict = {"steps": _STEPS_A_LINE * len(self._starts) + _SPARE_STEPS, "references": {}}

    def blocks(self) -> Iterator[Block]:
        """Front matter and footnotes are beyond CommonMark, so they are hidden from the parser or disguised."""
        if front := _FRONT_MATTER.match(self._text):
            lines = _FIELD_LINE.finditer(self._text, *front.span("fields"))
            yield from (Block(Kind.ITEM, [Piece(*line.span())]) for line in lines)
            self._text = _NOT_LINE_BREAKS.sub(" ", front[0]) + self._text[front.end() :]
        labels = _NOTE_LABEL.finditer(self._text) if "[^" in self._text else ()
        notes = [(label.end(), label["mark"]) for label in labels]
        self._env["notes"] = {mark for _, mark in notes}
        if not notes:
            yield from self._parsed_blocks(self._text)
            return
        # As a list's item a footnote keeps its further lines, and is not taken for a link's definition.
        blocks = list(self._parsed_blocks(_NOTE_LABEL.sub("-   ", self._text)))
        marks = [mark for mark in NOTE_MARK.finditer(self._text) if not _NOTE_LABEL.match(self._text, mark.start())]
        yield from with_notes_in_place(blocks, notes, [(mark.start(), mark[0]) for mark in marks])

    def _parsed_blocks(self, source: str) -> Iterator[Block]:
        tokens = _parser(bool(_UNDERLINE.search(source))).parse(source, self._env)
        rows: list[list[list[Piece]]] = []
        for place, token in enumerate(tokens):
            first, last = token.map or (0, 0)
            if token.type == "paragraph_open":
                is_item = place > 0 and tokens[place - 1].type == "list_item_open"
                if not (is_item and _CONTENTS_ENTRY.fullmatch(tokens[place + 1].content)):
                    yield Block(Kind.ITEM if is_item else Kind.PARAGRAPH, self._inline(tokens[place + 1]))
            elif token.type == "heading_open":
                yield self._heading(token, tokens[place + 1])
            elif token.type in ("fence", "code_block"):
                spans = self._spans(token.content, first + (token.type == "fence"))
                yield Block(Kind.CODE, _lines(spans, lambda start, end: [Piece(start, end)]))
            elif token.type == "html_block" and not _UNREAD_HTML.match(token.content):
                yield Block(Kind.PARAGRAPH, self._inline(token))
            elif token.type == "html_block" and (rest := token.content.partition("-->")[2]).strip():
                yield Block(Kind.PARAGRAPH, self._pieces(self._spans(rest, last - 1)))
            elif token.type == "tr_open":
                rows.append(self._row(first))
            elif token.type == "table_close":
                yield from drawn_table_blocks(self._text, rows, declared=1)
                rows = []

    def _heading(self, opening: Token, title: Token) -> Block:
        # Dashes under a paragraph, or under front matter, were meant as a rule.
        is_underlined = opening.markup in "-="
        if is_underlined and (
            "\n" in title.content or title.content.endswith(".") or len(title.content) > _LONGEST_TITLE
        ):
            return Block(Kind.PARAGRAPH, self._inline(title))
        return Block(Kind.HEADING, self._inline(title), int(opening.tag[1]))

    def _row(self, line: int) -> list[list[Piece]]:
        written = self._text[self._starts[line] : self._ends[line]]
        start = self._starts[line] + len(written) - len(written.lstrip("> \t"))
        return [self._pieces([span]) for span in cell_spans(self._text, start, self._ends[line])]

    def _inline(self, token: Token) -> list[Piece]:
        spans = self._spans(token.content, (token.map or [0])[0])
        if spans and (box := _TASK_BOX.match(self._text, *spans[0])):
            spans[0] = (box.end(), spans[0][1])
            return [Piece(*box.span(), tick_box(box[0] != "[ ]")), *self._pieces(spans)]
        return self._pieces(spans)

    def _spans(self, content: str, first_line: int) -> list[tuple[int, int]]:
        """Where each line of a block's content lies, after the marks of the lists and quotations around it."""
        spans = []
        for line, written in enumerate(map(str.strip, content.split("\n")), first_line):
            if written and (start := self._text.rfind(written, self._starts[line], self._ends[line])) >= 0:
                spans.append((start, start + len(written)))
        return spans

    def _pieces(self, spans: list[tuple[int, int]]) -> list[Piece]:
        if not spans:
            return []
        start, end = spans[0][0], spans[-1][1]
        if not any(">" in self._text[above[1] : below[0]] for above, below in pairwise(spans)):
            return inline_pieces(self._text[start:end], start, self._env)
        return _lines(spans, lambda first, last: self._pieces([(first, last)]))


def _lines(spans: list[tuple[int, int]], pieces_of: Callable[[int, int], list[Piece]]) -> list[Piece]:
    """The pieces of each line, with whatever lies between two lines read as a line break."""
    pieces = pieces_of(*spans[0]) if spans else []
    for (_, above_end), (start, end) in pairwise(spans):
        pieces += [Piece(above_end, start, "\n"), *pieces_of(start, end)]
    return pieces
