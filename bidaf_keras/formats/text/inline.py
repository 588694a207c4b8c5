"""Emphasis, code, links and tags within a paragraph, as markdown-it reads them."""
# ruff: noqa: SIM905  (long lists of names read best as text)

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from bidaf_keras.formats.layout import BARRIER, Piece
from bidaf_keras.formats.notation import subscript, superscript

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# A longer paragraph is parsed in parts, which keeps the parser's worst cases linear.
_PART = 4000
_MAY_HAVE_MARKUP = re.compile(r"[*_`\[<\\&~]")
_PLAIN_WORDS = re.compile(r"(?:[^*_`\[\]<\\&~!]++|!(?!\[)|(?<=[A-Za-z0-9])_(?=[A-Za-z0-9]))++")
_CODE_SPAN = re.compile(r"(?<!`)(`++).+?(?<!`)\1(?!`)", re.DOTALL)
_WITHIN_WORDS = frozenset("a abbr b code del em font i ins kbd mark s small span strike strong sub sup u".split())
_BETWEEN_WORDS = frozenset(
    """
    article blockquote body br caption center col colgroup dd details div dl dt figcaption figure h1 h2 h3 h4 h5 h6
    head hr html img li main meta nav ol p picture pre script section source style summary table tbody td tfoot th thead
    title tr ul
    """.split()
)
# Anything else in angle brackets is more likely a placeholder, such as <name>.
_TAG = re.compile(rf"<(?:!|(/?)({'|'.join(sorted(_WITHIN_WORDS | _BETWEEN_WORDS))})[\s/>])", re.IGNORECASE)
_UNREAD_TAGS = ("script", "style", "nav", "head", "del", "s", "strike")
_HIDING = re.compile(r"\shidden[\s>=]|display: ?none|line-through")
_SCRIPTS = {"sup": superscript, "superscript": superscript, "sub": subscript, "subscript": subscript}
_SPACE, _ROW_END = f"{BARRIER} ", f"{BARRIER}\n\n"
# In plain text, a star or an underscore is mostly just that. So it is parsed only where marks are clearly paired.
_PAIRED_MARKS = re.compile(
    r"[*_`<~](?:"
    r"(?<![\w*/].)(?<![`<])[*_~]{0,2}+\w[^*~]{0,300}?(?<=\S)[*_~](?![\w/])"
    r"|(?<=`)(?:[^`']{1,300}+`|(?<=``)[^`]{1,300}+``|(?<=:`)[^`]{1,300}+`|[^`]{1,300}+`_)"
    r"|(?<=<)(?:/(?:a|b|code|del|em|i|kbd|s|span|strike|strong|su[bp]|u)>|https?:|br\b))"
)
_IN_A_WORD = re.compile(r"(?<=[A-Za-z0-9)])\*{1,3}[A-Za-z0-9(]")
_SPECIAL_NAME = re.compile(r"__[a-z][a-z0-9_]*__")
NOTE_MARK = re.compile(r"\[\^[^\[\]\s]{1,100}\]")

RST_NOTE_MARK = re.compile(r"(?:\\? )?\[(?P<label>\d{1,3}|#[\w-]{0,40}|\*)\]_(?!\w)")
_ROLE = re.compile(r":(?:[a-z]{1,10}:)?(?P<name>[a-z][a-z_-]{0,20}):$")
_LONGEST_ROLE = 35
_UNSHOWN_PREFIX = re.compile(r"~(?:[\w.]*\.)?(?=\w)(?![\w.]*/)|!(?=\w)")
_LINK_END = re.compile(r"__?(?!\w)")
_TARGET = re.compile(r"\s<[^<>]{1,1000}>$")  # the address at the end of a link

Edit = tuple[int, int, str]  # a stretch of the source, and what it reads as


def inline_pieces(source: str, offset: int, markdown: dict | None = None) -> list[Piece]:
    """The pieces of a paragraph that begins at `offset` in its document.

    Args:
        markdown: A Markdown document's "references" and "notes". None for other text, which has no escapes or entities.
    """
    pieces: list[Piece] = []
    done = 0
    for start, end, reads in _markup(source, markdown):
        if done < start:
            pieces.append(Piece(offset + done, offset + start))
        if max(start, done) < end:
            pieces.append(Piece(offset + max(start, done), offset + end, reads))
            done = end
    return [*pieces, Piece(offset + done, offset + len(source))] if done < len(source) else pieces


def _markup(source: str, markdown: dict | None) -> Iterator[Edit]:
    is_markdown = markdown is not None
    start = 0
    while start < len(source):
        end = start + _PART
        if end < len(source):
            end = source.rfind(" ", start + _PART // 2, end) + 1 or end
        part = source[start:end]
        edits: list[Edit] = []
        if (_MAY_HAVE_MARKUP if is_markdown else _PAIRED_MARKS).search(part):
            edits += _parsed(part, markdown)
        if markdown and markdown["notes"]:
            edits += [(*mark.span(), BARRIER) for mark in NOTE_MARK.finditer(part) if mark[0] in markdown["notes"]]
        elif not is_markdown and "]_" in part:
            edits += [(*mark.span(), BARRIER) for mark in RST_NOTE_MARK.finditer(part)]
        # Markup within a stretch that is left out comes after it, and is then passed over.
        edits.sort(key=lambda edit: (edit[0], -edit[1]))
        yield from ((start + first, start + last, reads) for first, last, reads in edits)
        start = end


def _parsed(source: str, markdown: dict | None) -> Iterator[Edit]:
    if _PLAIN_WORDS.fullmatch(_CODE_SPAN.sub(" ", source)):  # most of a manual's paragraphs need no parser
        for code in _CODE_SPAN.finditer(source):
            yield from _code_marks(source, *code.span(), len(code[1]))
        return
    is_markdown = markdown is not None
    parser = _parser(is_markdown)
    tokens = parser.inline.parse(source, parser, {"references": markdown["references"] if markdown else {}}, [])
    yield from _located(source, tokens, is_markdown)


def _located(source: str, tokens: "list[Token]", is_markdown: bool) -> Iterator[Edit]:
    """The markup among the tokens. They have no offsets, but each one's length in the source is known."""
    position = 0
    open_marks: list[tuple[int, int]] = []
    open_tags: dict[str, tuple[int, int]] = {}  # those whose content is not read as it is
    in_autolink = False
    for token in tokens:
        start = position
        position = token.meta.get("end") or start + _length(token)
        if token.type == "text":
            continue
        if token.type == "html_inline":
            if is_markdown or _is_surely_a_tag(source, start):
                yield from _tag(source, start, position, open_tags)
        elif token.type in ("em_open", "strong_open", "s_open"):
            open_marks.append((start, position))
        elif token.type in ("em_close", "strong_close", "s_close"):
            yield from _emphasis(source, open_marks.pop(), (start, position))
        elif token.type == "text_special":
            yield start, position, token.content
        elif token.type == "code_inline":
            yield from _code_marks(source, start, position, len(token.markup))
        elif token.type == "link_close" and in_autolink:
            yield position - 1, position, BARRIER
        else:
            yield start, position, BARRIER
        in_autolink = token.markup == "autolink" if token.type == "link_open" else in_autolink


def _length(token: "Token") -> int:
    if token.type in ("text", "html_inline"):
        return len(token.content)
    return 1 if token.type == "link_open" else len(token.markup)


def _emphasis(source: str, opening: tuple[int, int], closing: tuple[int, int]) -> Iterator[Edit]:
    """CommonMark finds emphasis in 20*30*40 and in __init__.py, where no writer meant any."""
    (start, inside), (outside, end) = opening, closing
    if source[start] == "~":
        yield start, end, BARRIER
        return
    opens_in_a_word, closes_in_a_word = _IN_A_WORD.match(source, start), _IN_A_WORD.match(source, outside)
    if not (opens_in_a_word or closes_in_a_word or _SPECIAL_NAME.fullmatch(source, start, end)):
        yield start, inside, BARRIER
        yield outside, end, BARRIER


def _is_surely_a_tag(source: str, start: int) -> bool:
    """Plain text may speak of "the <head> section"."""
    tag = _TAG.match(source, start)
    name = (tag[2] or "").lower() if tag else ""
    return name in ("", "br", "hr", "img") or f"</{name}" in source.lower()


def _tag(source: str, start: int, end: int, open_tags: dict[str, tuple[int, int]]) -> Iterator[Edit]:
    tag = _TAG.match(source, start)
    if not tag:
        return
    closes, name = tag[1], (tag[2] or "").lower()
    if closes and name in open_tags:
        opening, inside = open_tags.pop(name)
        words = source[inside:start]
        if name not in _SCRIPTS:
            yield opening, end, BARRIER
        elif "<" not in words and "](" not in words:
            yield opening, end, _SCRIPTS[name](words)
        else:
            yield opening, inside, _SPACE
    elif not closes and (name in _UNREAD_TAGS or name in _SCRIPTS or _HIDING.search(source, start, end)):
        open_tags[name] = start, end
    is_unspaced = name in _WITHIN_WORDS or not name
    yield start, end, BARRIER if is_unspaced else _ROW_END if closes and name == "tr" else _SPACE


def _code_marks(source: str, start: int, end: int, ticks: int) -> Iterator[Edit]:
    """Backticks are also reStructuredText's, for roles such as :class:`~jobs.Receipt` and for links."""
    role = _ROLE.search(source, max(0, start - _LONGEST_ROLE), start) if ticks == 1 else None
    inside, outside = start + ticks, end - ticks
    if role and role["name"] in _SCRIPTS:
        first = role.start() - 2 if source.endswith("\\ ", 0, role.start()) else role.start()
        last = end + 2 if source.startswith("\\ ", end) else end  # an escaped space is none
        yield first, last, _SCRIPTS[role["name"]](source[inside:outside])
        return
    if role and (unshown := _UNSHOWN_PREFIX.match(source, inside, outside)):
        inside = unshown.end()
    underscores = _LINK_END.match(source, end) if ticks == 1 else None
    target = _TARGET.search(source, inside, outside) if role or underscores else None
    name = role["name"] if role else ""
    yield role.start() if role else start, inside, f"{BARRIER}{name.upper()} " if name in ("pep", "rfc") else BARRIER
    yield target.start() if target else outside, underscores.end() if underscores else end, BARRIER


@cache
def _parser(is_markdown: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt, rules_inline

    # Without the rule for line breaks, text tokens are the source's own characters.
    parser = MarkdownIt("commonmark").enable("strikethrough").disable("newline")
    rules = {
        "backticks": rules_inline.backtick,
        "link": rules_inline.link,
        "image": rules_inline.image,
        "autolink": rules_inline.autolink,
        "escape": rules_inline.escape,
    }
    for name, rule in rules.items():
        parser.inline.ruler.at(name, _noting_its_end(rule))
    parser.inline.ruler.at("text", _plain_words)
    parser.disable([] if is_markdown else ["escape", "entity"])
    parser.parseInline("a")  # it lists its rules on first use, which threads must not do at once
    return parser


def _plain_words(state: "StateInline", silent: bool) -> bool:
    """In place of markdown-it's rule, which stops at every dash and colon for the sake of plugins."""
    words = _PLAIN_WORDS.match(state.src, state.pos, state.posMax)
    if words:
        state.pos = words.end()
        if not silent:
            state.pending += words[0]
    return bool(words)


def _noting_its_end(rule: "Callable[[StateInline, bool], bool]") -> "Callable[[StateInline, bool], bool]":
    """For the constructs whose tokens do not show how long they were."""

    def noted(state: "StateInline", silent: bool) -> bool:
        count = len(state.tokens)
        has_matched = rule(state, silent)
        if has_matched and len(state.tokens) > count:
            state.tokens[-1].meta["end"] = state.pos
        return has_matched

    return noted
