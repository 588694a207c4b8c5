"""Chooses the reader for a file or a string. Content decides, and the name only between kinds of text."""

import re
from pathlib import Path
from typing import NamedTuple

from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.layout import Layout
from bidaf_keras.formats.limits import (
    MAX_DOCUMENT_BYTES,
    MAX_DOCUMENT_CHARACTERS,
    MAX_ELEMENTS,
    MAX_ILLUSTRATED_BYTES,
)
from bidaf_keras.formats.mending import DAMAGED_CHARACTERS
from bidaf_keras.support.files import MEGABYTE, decode, read_bytes

_HTML = (".html", ".htm", ".xhtml")
_MARKDOWN = (".md", ".markdown", ".mdx")
_PLAIN = (".txt", ".text", ".rst", ".adoc", ".org", ".log")
_KNOWN = frozenset([".pdf", ".docx", *_HTML, *_MARKDOWN, *_PLAIN, ""])

_PDF, _ZIP, _OLD_OFFICE = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HEAD_BYTES = 1024
_HTML_START = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--[^>]*+>\s*+)*+<(?:!doctype html|html)[\s>]", re.IGNORECASE)

# One class of characters is searched much faster than alternatives are.
_MAY_NEED_WORK = re.compile(rf"[\n\r\f*_`<#|~\u2029{DAMAGED_CHARACTERS}]")
_LIST_START = re.compile(r"\s*+[->+•] ")
_MARKDOWN_SIGN = re.compile(
    r"\]\([^\s()]{1,1000}+[ )]|</(?:p|div|li|td|h[1-6])>|<!--"
    r"|\n(?: {0,3}(?:```|> )|#{2,6} \S|# [A-Z][^\n]{0,100}\n\s?\n|\|? ?:?-{3,}+:? ?\| ?:?-|\[[^\]\n]{1,80}\]: \S)"
)
_MARKDOWN_START = re.compile(r"\s*+(?:#{1,6} |> |```)")
_SAMPLE = 100_000
_CHARACTERS_A_SIGN = 3000


class Loaded(NamedTuple):
    text: str
    layout: Layout | None  # None where the text can be read as it is


def is_known_kind(name: str) -> bool:
    """Whether a file in a folder is worth opening."""
    return _suffix(name) in _KNOWN or name.upper().startswith(("README", "LICENSE", "LICENCE"))


def _suffix(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def load_file(path: Path, encoding: str | None = None) -> Loaded:
    limit = MAX_ILLUSTRATED_BYTES if path.suffix.lower() in (".pdf", ".docx") else MAX_DOCUMENT_BYTES
    return load_bytes(read_bytes(path, limit), str(path), encoding)


def load_bytes(data: bytes, name: str, encoding: str | None = None) -> Loaded:
    suffix = _suffix(name)
    if data.startswith(_PDF) or (suffix == ".pdf" and _PDF in data[:_HEAD_BYTES]):
        from bidaf_keras.formats.pdf import read_pdf

        return Loaded(*read_pdf(data, name))
    if data.startswith(_ZIP) and (suffix == ".docx" or b"word/document" in data):
        from bidaf_keras.formats.word import read_word

        return Loaded(*read_word(data, name))
    if data.startswith(_OLD_OFFICE) and suffix in (".doc", ".docx"):
        raise BiDAFError(f"{name} is locked with a password, or is in Word's old format. Save it as a plain .docx.")
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BiDAFError(
            f"{name} is no PDF or Word file, and is over the limit of {MAX_DOCUMENT_BYTES // MEGABYTE} MB."
        )

    text = decode(data, name, encoding)
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise BiDAFError(f"{name} has {len(text):,} characters; the limit is {MAX_DOCUMENT_CHARACTERS:,}.")
    if suffix in _HTML or _HTML_START.match(text[:_HEAD_BYTES]):
        from bidaf_keras.formats.html import read_html

        return Loaded(*read_html(text, name))
    return Loaded(text, text_layout(text, suffix))


def text_layout(text: str, suffix: str = "") -> Layout | None:
    """The layout of plain text, reStructuredText or Markdown. None if it has none, or too much to hold."""
    if not (_MAY_NEED_WORK.search(text) or "](" in text or _LIST_START.match(text)):
        return None
    if len(text) > MAX_ELEMENTS and _elements(text) > MAX_ELEMENTS:
        return None
    if suffix in _MARKDOWN or (suffix != ".rst" and _looks_like_markdown(text)):
        from bidaf_keras.formats.markdown import markdown_layout

        if layout := markdown_layout(text):
            return layout
    from bidaf_keras.formats.plain import plain_layout

    return plain_layout(text)


def _elements(text: str) -> int:
    return max(text.count("\n"), text.count("\r")) + sum(map(text.count, f"\f\u2029|*`[<&\\{DAMAGED_CHARACTERS}"))


def _looks_like_markdown(text: str) -> bool:
    """Any long text has a few of the signs by chance, so they must be frequent."""
    sample = text[:_SAMPLE]
    return bool(_MARKDOWN_START.match(sample)) or len(_MARKDOWN_SIGN.findall(sample)) > len(sample) / _CHARACTERS_A_SIGN
