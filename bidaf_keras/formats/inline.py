"""Emphasis, code, links and tags within a paragraph, as markdown-it reads them."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from bidaf_keras.formats.layout import BARRIER, Piece

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# A longer paragraph is parsed in parts, which keeps the parser's worst cases linear.
_PART = 4000
_MAY_HAVE_MARKUP = re.compile(r"[*_`\[<\\&~]")
_TAGS = (
    "a|article|b|blockquote|body|br|center|code|dd|details|div|dl|dt|em|font|h[1-6]|head|hr|html|i|img|kbd|li|main|meta|"
    "nav|ol|p|picture|pre|script|section|source|span|strong|style|su[bp]|summary|t[dhr]|table|tbody|thead|title|u|ul"
)
# Anything else in angle brackets is more likely a placeholder, such as <name>.
_TAG = re.compile(rf"<(?:!|(/?)({_TAGS})[\s/>])", re.IGNORECASE)
_UNREAD_TAGS = ("script", "style", "nav", "head")
# In plain text, a star or an underscore is mostly just that. So it is parsed only where marks are clearly paired.
_PAIRED_MARKS = re.compile(
    r"[*_`<~](?:"
    r"(?<![\w*/].)(?<![`<])[*_~]{0,2}+\w[^*~]{0,300}?(?<=\S)[*_~](?![\w/])"
    r"|(?<=`)[^`']{1,300}+`"
    r"|(?<=<)(?:/(?:a|b|code|em|i|kbd|span|strong|su[bp]|u)>|https?:|br\b))"
)
_ROLE = re.compile(r":[a-z:]{1,20}:$")  # reStructuredText's, before a backtick
_TARGET = re.compile(r"\s<[^<>\s]{1,1000}>$")  # and the address at the end of its link


def inline_pieces(source: str, offset: int, references: dict | None = None) -> list[Piece]:
    """The pieces of a paragraph that begins at `offset` in its document.

    Args:
        references: A Markdown document's link definitions. None for other text, which has no escapes or entities.
    """
    pieces: list[Piece] = []
    done = 0
    for start, end, reads in _markup(source, references):
        if done < start:
            pieces.append(Piece(offset + done, offset + start))
        if max(start, done) < end:
            pieces.append(Piece(offset + max(start, done), offset + end, reads))
            done = end
    return [*pieces, Piece(offset + done, offset + len(source))] if done < len(source) else pieces


def _markup(source: str, references: dict | None) -> Iterator[tuple[int, int, str]]:
    is_markdown = references is not None
    start = 0
    while start < len(source):
        end = start + _PART
        if end < len(source):
            end = source.rfind(" ", start + _PART // 2, end) + 1 or end
        part = source[start:end]
        if (_MAY_HAVE_MARKUP if is_markdown else _PAIRED_MARKS).search(part):
            parser = _parser(is_markdown)
            tokens = parser.inline.parse(part, parser, {"references": references or {}}, [])
            yield from ((start + first, start + last, reads) for first, last, reads in _located(part, tokens))
        start = end


def _located(source: str, tokens: "list[Token]") -> Iterator[tuple[int, int, str]]:
    """The markup among the tokens. They have no offsets, but each one's length in the source is known."""
    position = 0
    unread: tuple[str, int] | None = None  # the tag whose content is being passed over, and where it began
    in_autolink = False
    for token in tokens:
        start = position
        position = token.meta.get("end") or start + _length(token)
        tag = _TAG.match(token.content) if token.type == "html_inline" else None
        name = (tag[2] or "").lower() if tag else ""
        if unread:
            if tag and tag[1] and name == unread[0]:
                yield unread[1], position, BARRIER
                unread = None
        elif tag and not tag[1] and name in _UNREAD_TAGS:
            unread = name, start
        elif token.type == "text_special":
            yield start, position, token.content
        elif token.type == "code_inline":
            yield from _code_marks(source, start, position, len(token.markup))
        elif token.type == "link_close" and in_autolink:
            yield position - 1, position, BARRIER
        elif tag or token.type not in ("text", "html_inline"):
            yield start, position, BARRIER
        in_autolink = token.markup == "autolink" if token.type == "link_open" else in_autolink


def _length(token: "Token") -> int:
    if token.type in ("text", "html_inline"):
        return len(token.content)
    return 1 if token.type == "link_open" else len(token.markup)


def _code_marks(source: str, start: int, end: int, ticks: int) -> Iterator[tuple[int, int, str]]:
    role = _ROLE.search(source, max(0, start - 22), start)
    is_link = source.startswith("_", end)
    target = _TARGET.search(source, start, end - ticks) if role or is_link else None
    yield role.start() if role else start, start + ticks, BARRIER
    yield target.start() if target else end - ticks, end + is_link + source.startswith("__", end), BARRIER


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
    parser.disable([] if is_markdown else ["escape", "entity"])
    parser.parseInline("a")  # it lists its rules on first use, which threads must not do at once
    return parser


def _noting_its_end(rule: "Callable[[StateInline, bool], bool]") -> "Callable[[StateInline, bool], bool]":
    """For the constructs whose tokens do not show how long they were."""

    def noted(state: "StateInline", silent: bool) -> bool:
        count = len(state.tokens)
        has_matched = rule(state, silent)
        if has_matched and len(state.tokens) > count:
            state.tokens[-1].meta["end"] = state.pos
        return has_matched

    return noted
