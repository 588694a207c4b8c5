"""Every format that is read, how it is known, and which module loads it. A module is imported when it is needed."""

import io
import re
import zipfile
from pathlib import PurePath
from typing import NamedTuple

from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.limits import MAX_DOCUMENT_BYTES, MAX_ILLUSTRATED_BYTES

ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HEAD_BYTES = 1024
_MAIL_HEAD_BYTES = 20_000  # servers put many lines before the sender's


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    module: str  # within this package. It has `load(source)`, which gives `Loaded`, unless it is a converter.
    is_converter: bool = False  # see isolation.py
    part: str = ""  # how the name of a member begins that only a zip of this format has
    max_bytes: int = MAX_ILLUSTRATED_BYTES


PDF = Format("a PDF", (".pdf",), "pdf.reading")
WORD = Format("a Word file", (".docx", ".docm", ".dotx"), "office.word", True, "word/document")
SLIDES = Format("a PowerPoint file", (".pptx", ".pptm", ".ppsx"), "office.slides", True, "ppt/presentation")
EXCEL = Format("an Excel workbook", (".xlsx", ".xlsm", ".xltx"), "office.excel", True, "xl/workbook.xml")
BINARY_EXCEL = Format("an Excel workbook", (".xls", ".xlsb"), "office.binary_excel", True, "xl/workbook.bin")
OPEN_DOCUMENT = Format("an OpenDocument file", (".odt", ".ods", ".odp"), "office.opendocument", True, "content.xml")
EPUB = Format("an e-book", (".epub",), "web.epub", True, "META-INF/container.xml")
MAIL = Format("e-mail", (".eml", ".mbox"), "mail.reading")
HTML = Format("a web page", (".html", ".htm", ".xhtml"), "web.page", max_bytes=MAX_DOCUMENT_BYTES)
DELIMITED = Format("a table", (".csv", ".tsv"), "text.delimited", max_bytes=MAX_DOCUMENT_BYTES)
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
_TEXT_SUFFIXES = (*MARKDOWN_SUFFIXES, ".txt", ".text", ".rst", ".adoc", ".org", ".log")
TEXT = Format("text", _TEXT_SUFFIXES, "text.reading", max_bytes=MAX_DOCUMENT_BYTES)

FORMATS = (PDF, WORD, SLIDES, EXCEL, BINARY_EXCEL, OPEN_DOCUMENT, EPUB, MAIL, HTML, DELIMITED, TEXT)
BY_SUFFIX = {suffix: one for one in FORMATS for suffix in one.suffixes}

# What each is, and what to save it as.
REFUSED = {
    ".doc": ("in Word's old format", ".docx"),
    ".ppt": ("in PowerPoint's old format", ".pptx"),
    ".pps": ("in PowerPoint's old format", ".pptx"),
    ".rtf": ("an RTF document", ".docx"),
    ".wpd": ("a WordPerfect document", ".docx"),
    ".pages": ("a Pages document", ".docx"),
    ".numbers": ("a Numbers spreadsheet", ".xlsx"),
    ".fodt": ("a flat OpenDocument file", ".odt"),
    ".fods": ("a flat OpenDocument file", ".ods"),
    ".fodp": ("a flat OpenDocument file", ".odp"),
    ".msg": ("an Outlook message", ".eml"),
    ".pst": ("an Outlook mailbox", ".mbox"),
    ".one": ("a OneNote notebook", ".pdf"),
    ".xps": ("an XPS document", ".pdf"),
    ".ps": ("a PostScript file", ".pdf"),
    ".djvu": ("a DjVu document", ".pdf"),
    ".mht": ("a web archive", ".html"),
    ".mhtml": ("a web archive", ".html"),
    ".mobi": ("a Kindle book", ".epub"),
    ".azw3": ("a Kindle book", ".epub"),
}

_MAIL_HEADER = re.compile(rb"(?:From [^\n]*+\n)?(?:[!-9;-~]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+)++")
_SENDER = re.compile(rb"^from:", re.IGNORECASE | re.MULTILINE)
_WRITTEN_BY_A_MAILER = re.compile(rb"^(?:mime-version|message-id|received):", re.IGNORECASE | re.MULTILINE)
_HTML_START = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--[^>]*+>\s*+)*+<(?:!doctype html|html)[\s>]", re.IGNORECASE)


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def format_of(data: bytes, suffix: str) -> Format:
    """Content decides, and the name only between kinds of text."""
    named = BY_SUFFIX.get(suffix)
    if data.startswith(b"%PDF-") or (named is PDF and b"%PDF-" in data[:_HEAD_BYTES]):
        return PDF
    if data.startswith(ZIP) and (zipped := _zipped_format(data)):
        return zipped
    if data.startswith(OLD_OFFICE) and suffix not in REFUSED:
        return _old_office_format(data)
    if _begins_as_html(data):
        return HTML
    if suffix in REFUSED:
        what, instead = REFUSED[suffix]
        raise Unreadable(f"is {what}, which cannot be read. Save it as {instead}.")
    if named is None:
        return MAIL if _begins_as_mail(data) else TEXT
    if named is PDF or named.is_converter:
        raise Unreadable(f"is not {named.name}, or is a damaged one.")
    return named


def _zipped_format(data: bytes) -> Format | None:
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Unreadable("is a damaged or incomplete archive.") from None
    return next((one for one in FORMATS if one.part and any(name.startswith(one.part) for name in members)), None)


def _old_office_format(data: bytes) -> Format:
    """Office also wraps a new file in its old container, to lock it. The names of the streams inside tell."""

    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in data

    if has_stream("Workbook") and not has_stream("WordDocument") and not has_stream("PowerPoint Document"):
        return BINARY_EXCEL
    raise Unreadable("is locked with a password, or is in an old Office format. Save it as a plain .docx or the like.")


def _begins_as_html(data: bytes) -> bool:
    head = data[:_HEAD_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")  # whichever UTF it is in
    return bool(_HTML_START.match(head.decode("latin-1")))


def _begins_as_mail(data: bytes) -> bool:
    header = _MAIL_HEADER.match(data[:_MAIL_HEAD_BYTES])
    return bool(header and _SENDER.search(header[0]) and _WRITTEN_BY_A_MAILER.search(header[0]))
