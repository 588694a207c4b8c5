"""Unpacks messages into their headers, bodies and attachments. Runs in its own process."""

import base64
import email.policy
import quopri
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import Any, NamedTuple

from bidaf_keras.formats.registry import BY_SUFFIX, suffix_of

_NEXT_MESSAGE = re.compile(rb"^From \S* +\w{3},? [^\n]*\d\d:\d\d[^\n]*\n", re.MULTILINE)  # with the sender and the time
_QUOTED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_PADDED_WRAP = re.compile(rb"=[ \t]++(?=\r?\n)")
_SHOWN_HEADERS = ("From", "To", "Cc", "Date")
_SUFFIXES = {"text/plain": ".txt", "text/html": ".html", "text/csv": ".csv", "application/pdf": ".pdf"} | {
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
}
_SUFFIX = re.compile(r"\.[a-z][a-z0-9]*")
_NOT_WORDS = re.compile(rb"<head\b.*?(?:</head>|\Z)|<[^<>]*+>", re.DOTALL | re.IGNORECASE)
_SOFT_BREAK = re.compile(r"(?<!^--) \r?\n(?=\S)(?:>+ ?)?", re.MULTILINE)


class Part(NamedTuple):
    name: str  # empty for a message's own words
    suffix: str
    encoding: str | None
    data: str  # in base64


class Message(NamedTuple):
    subject: str
    headers: list[str]
    parts: list[Part]


def convert(data: bytes) -> list[Message]:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    if not data.startswith(b"From "):
        return list(_messages(_parsed(data)))
    stored = _NEXT_MESSAGE.split(data.partition(b"\n")[2])
    return [message for one in stored for message in _messages(_parsed(_QUOTED_FROM.sub(rb"\1", one)))]


def _parsed(data: bytes) -> Any:
    return email.message_from_bytes(data, policy=email.policy.default)


def _messages(message: Any) -> Iterator[Message]:
    """A message, and then those that are attached to it."""
    parts, attached = [], []
    for leaf in _leaves(message):
        if leaf.get_content_type() == "message/rfc822":
            attached += leaf.get_payload()
        elif suffix_of(leaf.get_filename("")) == ".eml":
            attached.append(_parsed(leaf.get_payload(decode=True)))
        elif part := _part(leaf):
            parts.append(part)
    headers = [f"{name}: {_header(message, name)}" for name in _SHOWN_HEADERS if name in message]
    yield Message(_header(message, "Subject"), headers, parts)
    for inner in attached:
        yield from _messages(inner)


def _header(message: EmailMessage, name: str) -> str:
    try:
        value = str(message.get(name, ""))
    except (IndexError, ValueError, AttributeError):  # the parser of addresses fails on some that are malformed
        value = next(raw for key, raw in message.raw_items() if key.lower() == name.lower())
    return " ".join(value.encode(errors="surrogateescape").decode(errors="replace").split())


def _leaves(part: Any) -> Iterator[Any]:
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    inner = part.get_payload()
    if part.get_content_subtype() == "alternative":
        # They say the same, but only HTML shows tables and what is struck out.
        rich = [one for one in inner if one.get_content_type() == "text/html" or one.is_multipart()]
        inner = [one for one in rich if not _is_wordless_page(one)][-1:] or inner[:1]
    for one in inner:
        yield from _leaves(one)


def _is_wordless_page(part: Any) -> bool:
    """Some senders' HTML is empty, or is one picture."""
    page = part.get_body(("html",))
    return page is not None and not _NOT_WORDS.sub(b"", page.get_payload(decode=True) or b"").strip()


def _part(leaf: Any) -> Part | None:
    kind, name = leaf.get_content_type(), leaf.get_filename("")
    data = _decoded(leaf)
    is_decoration = leaf.get_content_maintype() == "image" and not leaf.is_attachment()
    if is_decoration or kind.endswith("-signature") or not data.strip():
        return None
    suffix = suffix_of(name)
    if not _SUFFIX.fullmatch(suffix):  # as in "Invoice no. 12"
        suffix = _SUFFIXES.get(kind, "")
    if not name and suffix not in (".txt", ".html"):
        name = kind
    if suffix not in BY_SUFFIX:  # it will not be read, and films and photographs are most of a mailbox
        data = b""
    encoding = _usable_charset(leaf, data)
    if str(leaf.get_param("format")).lower() == "flowed" and encoding:
        joint = "" if str(leaf.get_param("delsp")).lower() == "yes" else " "
        data, encoding = _SOFT_BREAK.sub(joint, data.decode(encoding)).encode(), "utf-8"
    return Part(" ".join(name.split()), suffix, encoding, base64.b64encode(data).decode())


def _decoded(leaf: Any) -> bytes:
    if str(leaf.get("Content-Transfer-Encoding")).strip().lower() != "quoted-printable":
        return leaf.get_payload(decode=True) or b""
    del leaf["Content-Transfer-Encoding"]
    # Servers may pad a line with spaces, which Python's decoder does not expect after the "=" that wraps it.
    return quopri.decodestring(_PADDED_WRAP.sub(b"=", leaf.get_payload(decode=True) or b""))


def _usable_charset(leaf: EmailMessage, data: bytes) -> str | None:
    """The declared one, unless the bytes show it to be wrong. Mailers say Latin-1 for Windows-1252."""
    charset = leaf.get_content_charset("")
    charset = "cp1252" if charset in ("iso-8859-1", "latin1") else charset
    try:
        data.decode(charset)
    except (LookupError, ValueError):
        return None
    return charset
