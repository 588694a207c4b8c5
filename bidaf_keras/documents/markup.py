"""Finds what is layout and not prose in Markdown, reStructuredText and plain manuals."""

import re
from typing import NamedTuple

# Stands in for each character of markup. It is no token, and no answer crosses it.
HIDDEN = "\x01"

BLANK_LINE = re.compile(r"(?>\r\n|[\n\r])[^\S\r\n]*+[\n\r]|[\f\u2029]")
_URL = re.compile(r"(?:https?://|ftp://|www\.)[^\s\0-\x1f<>\"`\u3000-\u303f\uff00-\uffef]+")

_MAY_HAVE_MARKUP = re.compile(r"[\n\r*_`<#|~\x1b]|\]\(|^\s*[->+]")
_LINE = re.compile(r"[^\r\n]*+(?:\r\n|[\r\n]|$)")
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,}+(?=\s*+\w*+\s*+$))")
_RULE = re.compile(r"\s*+(?:([-=~*_^#+])(?: ?\1){2,}+|(?=.*\|)(?=.*--)[-|:+= ]++)\s*$")
_HASH_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(?=\S)")
_LINE_MARKERS = re.compile(r"[ \t]*+(?:>[ \t]*+)*+(?:(?:[-*+•]|\d{1,2}[.)])[ \t]+(?:\[[ xX]\] )?|\[[^\]]{1,80}\]: )?")
_PLAIN_HEADING = re.compile(r"[^\W_][^,;]{0,70}(?<![,;])")
# Whatever matches is hidden, except the groups `code`, `link`, `address` and `stressed`.
_INLINE = re.compile(
    r"(?=[`!\[<*_~\x1b])(?:"
    r"(?P<ticks>`{1,2})(?P<code>[^`]{1,500})(?P=ticks)"
    r"|\[?!\[[^\[\]]{0,300}\]\([^()]{0,1000}\)(?:\]\([^()]{0,1000}\))?"
    r"|(?<!\w)\[(?P<link>[^\[\]]{1,300})\]\((?:[^()\s]|\([^()\s]{0,100}\)){1,1000}+(?: \"[^\"]{0,200}\")?\)"
    r"|<(?P<address>https?://[^<>\s]{1,1000}|[^<>\s@]{1,64}@[^<>\s]{1,200})>"
    r"|<!--[^<>]{0,2000}-->"
    r"|\x1b\[[0-9;]{0,40}[A-Za-z]"  # a terminal's colour code
    r"|</?(?:a|b|br|code|details|div|em|h[1-6]|hr|i|img|kbd|li|ol|p|pre|span|strong|su[bp]|summary|t[dhr]|table|ul)"
    r"(?:\s[^<>]{0,1000})?/?>"
    r"|(?<![\w*/])(?P<stress>\*{1,3}|_{1,3}|~~)(?P<stressed>[^\s*_~](?:[^*~]{0,300}?[^\s*~])??)(?P=stress)(?![\w*/]))"
)


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    is_marked: bool  # as opposed to a short line that only looks like one


def hide_markup(text: str) -> tuple[str, list[Heading]]:
    """The text with its markup replaced by HIDDEN, every offset unchanged, and its headings."""
    if not _MAY_HAVE_MARKUP.search(text):
        return text, []
    parts: list[str] = []
    prose: list[str] = []  # lines since the last code block, since inline markup may span lines
    headings: list[Heading] = []
    fence = ""
    opener: tuple[int, str] | None = None  # the previous line, if it began a paragraph
    after_gap = True
    for match in _LINE.finditer(text):
        start, line = match.start(), match.group().rstrip("\r\n")
        ending = match.group()[len(line) :]
        marker = _FENCE.match(line)
        if fence or marker:
            is_edge = bool(marker and marker[1].startswith(fence))
            parts += [_hide_inline("".join(prose)), _hidden(line) if is_edge else line, ending]
            fence = (marker[1] if marker and not fence else "") if is_edge else fence
            prose, opener, after_gap = [], None, True
            continue

        is_rule, hashes = _RULE.match(line), _HASH_HEADING.match(line)
        if opener and (heading := _heading_above(*opener, line, is_rule)):
            headings.append(heading)
        if is_rule:
            shown = _hidden(line)
        elif hashes:
            title = line[hashes.end() :].rstrip()
            title = title.rstrip("#").rstrip() if title.rstrip("#").endswith(" ") else title
            shown = (_hidden(hashes[0]) + title).ljust(len(line), HIDDEN)
            headings.append(Heading(start, start + len(line), len(hashes[1]), True))
        else:
            shown = _hide_line_markers(line)
        prose += [shown, ending]
        is_gap = bool(is_rule or hashes or not line.strip())
        opener = (start, line) if after_gap and not is_gap else None
        after_gap = is_gap
    return "".join(parts) + _hide_inline("".join(prose)), headings


def _hidden(text: str) -> str:
    return HIDDEN * len(text)


def _heading_above(start: int, title: str, below: str, rule: re.Match[str] | None) -> Heading | None:
    end = start + len(title)
    if rule and rule[1] and len(title) <= 100 and not title.rstrip().endswith("."):
        return Heading(start, end, 1 if rule[1] == "=" else 2, True)
    title = title.strip()
    stands_alone = not below.strip() or (title.isupper() and below[0] in " \t")
    is_sentence = title.endswith((".", "。", "!")) and not title[0].isdigit()
    if stands_alone and not is_sentence and _PLAIN_HEADING.fullmatch(title):
        return Heading(start, end, 7, False)
    return None


def _hide_line_markers(line: str) -> str:
    markers = _LINE_MARKERS.match(line)
    if markers and markers[0].strip():
        line = _hidden(markers[0]) + line[markers.end() :]
    is_table_row = line.lstrip().startswith("|") or " | " in line
    return line.replace("|", HIDDEN) if is_table_row else line


def _hide_inline(text: str) -> str:
    return _INLINE.sub(_hide_inline_match, text)


def _hide_inline_match(match: re.Match[str]) -> str:
    for group in ("code", "address", "link", "stressed"):
        if match[group] is not None:
            if BLANK_LINE.search(match[0]):  # two stray marks, not a pair
                return match[0]
            inner = match[group] if group in ("code", "address") else _hide_inline(match[group])
            return (HIDDEN * (match.start(group) - match.start()) + inner).ljust(len(match[0]), HIDDEN)
    return _hidden(match[0])


def url_spans(text: str) -> list[tuple[int, int]]:
    """Each URL's start and exclusive end, without the punctuation of the sentence around it."""
    spans = []
    for match in _URL.finditer(text) if "://" in text or "www." in text else ():
        url = match.group().rstrip(".,;:!?'’”]}")
        if url.endswith(")") and url.count(")") > url.count("("):
            url = url[:-1].rstrip(".,;:!?")
        spans.append((match.start(), match.start() + len(url)))
    return spans
