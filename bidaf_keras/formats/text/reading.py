"""Chooses between Markdown and plain text."""

import re

from bidaf_keras.formats.layout import Layout, Loaded, Source, Unreadable
from bidaf_keras.formats.limits import MAX_DOCUMENT_CHARACTERS, MAX_ELEMENTS
from bidaf_keras.formats.mending import DAMAGED_CHARACTERS
from bidaf_keras.formats.registry import MARKDOWN_SUFFIXES
from bidaf_keras.support.files import decode

# One class of characters is searched much faster than alternatives are.
_MAY_NEED_WORK = re.compile(rf"[\n\r\f*_`<#|~\u2029☐☑☒{DAMAGED_CHARACTERS}]")
_LIST_START = re.compile(r"\s*+[->+•] ")
_MARKDOWN_SIGN = re.compile(
    r"\]\([^\s()]{1,1000}+[ )]|</(?:p|div|li|td|h[1-6])>|<!--"
    r"|\n(?: {0,3}(?:```|> )|#{2,6} \S|# [A-Z][^\n]{0,100}\n\s?\n|\|? ?:?-{3,}+:? ?\| ?:?-|\[[^\]\n]{1,80}\]: \S)"
)
_MARKDOWN_START = re.compile(r"\s*+(?:#{1,6} |> |```)")
_DIRECTIVE = re.compile(r"\.\. (?<![^\s]...)(?:[\w:-]{1,40}::(?!\S)|_[\w -]{1,80}:(?!\S)|\[[#\d]\w{0,40}\] )")
_SAMPLE = 100_000
_CHARACTERS_A_SIGN = 3000


def load(source: Source) -> Loaded:
    text = decoded(source)
    return Loaded(text, text_layout(text, source.suffix))


def decoded(source: Source) -> str:
    text = decode(source.data, source.name, source.encoding)
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise Unreadable(f"has {len(text):,} characters; the limit is {MAX_DOCUMENT_CHARACTERS:,}.")
    return text


def text_layout(text: str, suffix: str = "") -> Layout | None:
    """The layout of plain text, reStructuredText or Markdown. None if it has none, or too much to hold."""
    if not (_MAY_NEED_WORK.search(text) or "](" in text or _LIST_START.match(text)):
        return None
    if len(text) > MAX_ELEMENTS and _elements(text) > MAX_ELEMENTS:
        return None
    is_rst = suffix == ".rst" or (suffix not in MARKDOWN_SUFFIXES and _has_directives(text))
    if suffix in MARKDOWN_SUFFIXES or (not is_rst and _looks_like_markdown(text)):
        from bidaf_keras.formats.text.markdown import markdown_layout

        if layout := markdown_layout(text):
            return layout
    from bidaf_keras.formats.text.plain import plain_layout

    return plain_layout(text, is_rst)


def _elements(text: str) -> int:
    return max(text.count("\n"), text.count("\r")) + sum(map(text.count, f"\f\u2029|*`[<&\\☐☑☒{DAMAGED_CHARACTERS}"))


def _has_directives(text: str) -> bool:
    """One in a fence is Markdown that shows some reStructuredText."""
    return bool(_DIRECTIVE.search(text, 0, _SAMPLE)) and "\n```" not in text[:_SAMPLE]


def _looks_like_markdown(text: str) -> bool:
    """Any long text has a few of the signs by chance, so they must be frequent."""
    sample = text[:_SAMPLE]
    return bool(_MARKDOWN_START.match(sample)) or len(_MARKDOWN_SIGN.findall(sample)) > len(sample) / _CHARACTERS_A_SIGN
