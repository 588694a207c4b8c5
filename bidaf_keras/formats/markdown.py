"""Markdown's blocks, as markdown-it reads them."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from bidaf_keras.formats.inline import inline_pieces
from bidaf_keras.formats.layout import Block, Kind, Layout, Piece
from bidaf_keras.formats.lines import cell_spans
from bidaf_keras.formats.tables import table_blocks

_LINE_BREAK = re.compile(r"\r\n?|\n")
_MAX_DEPTH = 40
_STEPS_A_LINE = 20
_TASK_BOX = re.compile(r"\[[ xX]\] ")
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
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_DEPTH + 10}).enable("table").disable(["inline", "text_join"])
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
        self._env: dict = {"steps": _STEPS_A_LINE * len(self._starts) + 1000, "references": {}}

    def blocks(self) -> Iterator[Block]:
        tokens = _parser().parse(self._text, self._env)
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
                yield from table_blocks(self._text, rows, has_header=True)
                rows = []

    def _heading(self, opening: Token, title: Token) -> Block:
        # Dashes under a paragraph, or under front matter, were meant as a rule.
        is_underlined = opening.markup in "-="
        if is_underlined and ("\n" in title.content or title.content.endswith(".") or len(title.content) > 100):
            return Block(Kind.PARAGRAPH, self._inline(title))
        return Block(Kind.HEADING, self._inline(title), int(opening.tag[1]))

    def _row(self, line: int) -> list[list[Piece]]:
        written = self._text[self._starts[line] : self._ends[line]]
        start = self._starts[line] + len(written) - len(written.lstrip("> \t"))
        return [self._pieces([span]) for span in cell_spans(self._text, start, self._ends[line])]

    def _inline(self, token: Token) -> list[Piece]:
        box = _TASK_BOX.match(token.content)
        return self._pieces(self._spans(token.content[box.end() if box else 0 :], (token.map or [0])[0]))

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
            return inline_pieces(self._text[start:end], start, self._env["references"])
        return _lines(spans, lambda first, last: self._pieces([(first, last)]))


def _lines(spans: list[tuple[int, int]], pieces_of: Callable[[int, int], list[Piece]]) -> list[Piece]:
    """The pieces of each line, with whatever lies between two lines read as a line break."""
    pieces = pieces_of(*spans[0]) if spans else []
    for (_, above_end), (start, end) in pairwise(spans):
        pieces += [Piece(above_end, start, "\n"), *pieces_of(start, end)]
    return pieces
