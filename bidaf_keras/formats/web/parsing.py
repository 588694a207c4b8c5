"""Parses HTML within limits. The parser follows the standard, whose worst cases take any time or memory."""
# ruff: noqa: SIM905  (long lists of names read best as text)

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from bidaf_keras.formats.isolation import TOO_DEEP
from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.limits import MAX_ELEMENTS, MAX_NESTING

BLOCKS = frozenset(
    """
    address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure footer
    form h1 h2 h3 h4 h5 h6 header hr legend li main ol p pre section summary table tbody td tfoot th thead tr ul
    """.split()
)
_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
_CLOSED_BY_NEXT = frozenset("a dd dt li option p td th tr".split())
_ROW_GROUPS = frozenset("colgroup tbody tfoot thead".split())

_FEW_TAGS = 5000  # parsed in a moment, however they nest
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*+)(?:[^<>]*+(?<=/)(>))?")
_SCRIPT = re.compile(r"<script\b.*?(?:</script|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE)
# A browser opens these again in every later paragraph if they are never closed, which can take any amount of memory.
# So they get names that the standard does not know, as in <x-strike>.
_STYLING_TAGS = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_STYLING = re.compile(rf"<(/?)({_STYLING_TAGS})(?=[\s/>])", re.IGNORECASE)
_XML = re.compile(r"\s*+<\?xml|[^\0]{0,1000}?<html[^>]{0,500}xmlns")
_SELF_CLOSED = re.compile(rf"<((?!(?:{'|'.join(sorted(_VOID))})\b)[a-z][\w:-]*+)([^<>]*+)(?<=/)>")


def parse(html: str, is_xml: bool = False) -> LexborHTMLParser:
    tags = html.count("<")
    if tags > MAX_ELEMENTS:
        raise Unreadable(f"has more than the limit of {MAX_ELEMENTS:,} tags.")
    if is_xml or _XML.match(html):  # to an HTML parser, <script/> would swallow the page
        html = _SELF_CLOSED.sub(r"<\1\2></\1>", html)
    renamed = _STYLING.sub(_renamed, html)
    left_open = renamed.count("<x-") - renamed.count("</x-")
    is_harmless = tags <= _FEW_TAGS and left_open < MAX_NESTING / 2  # its depth is then judged as it is read
    if not is_harmless and _is_too_deep(renamed):
        renamed = _STYLING.sub(r"<\1wbr", html)  # old pages leave hundreds of <font> open
        if _is_too_deep(renamed):
            raise Unreadable(TOO_DEEP)
    return LexborHTMLParser(renamed)


def _renamed(match: re.Match[str]) -> str:
    return f"<{match[1]}x-{match[2]}"


def _is_too_deep(html: str) -> bool:
    """Judged before parsing, whose time grows with the square of the depth."""
    stack: list[str] = []
    is_open: Counter[str] = Counter()
    for closes, tag, is_self_closed in _TAG.findall(_SCRIPT.sub("", html)):
        tag = tag.lower()
        if tag in _ROW_GROUPS:  # their ends may be left out, and they cannot nest without a table between
            continue
        if closes:
            while is_open[tag] and (tag in BLOCKS or stack[-1] not in BLOCKS):
                is_open[closed := stack.pop()] -= 1
                if closed == tag:
                    break
        elif tag not in _VOID and (tag in BLOCKS or not is_self_closed):
            while tag in _CLOSED_BY_NEXT and stack and (stack[-1] in _CLOSED_BY_NEXT or stack[-1] not in BLOCKS):
                is_open[stack.pop()] -= 1
            stack.append(tag)
            is_open[tag] += 1
            if len(stack) > MAX_NESTING:
                return True
    return False
