"""The text of e-mail. A subject is a heading, and an attachment is read as its own file would be."""

import base64
import time

from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.content import Content
from bidaf_keras.formats.isolation import PAST_LIMITS, convert_apart
from bidaf_keras.formats.layout import Kind, Loaded, Source, Unreadable
from bidaf_keras.formats.limits import MAX_CONVERSION_SECONDS
from bidaf_keras.formats.loading import load_source
from bidaf_keras.formats.registry import BY_SUFFIX, MAIL, REFUSED
from bidaf_keras.formats.writing import TextWriter, warn_of_unread

_SUBJECT_LEVEL, _ATTACHMENT_LEVEL = 1, 2


def load(source: Source) -> Loaded:
    deadline = time.monotonic() + MAX_CONVERSION_SECONDS
    writer = TextWriter()
    unread: list[str] = []
    for subject, headers, parts in convert_apart(f"{__package__}.converter", source.data):
        if parts and not subject and not headers:
            unread.append("a message's header, which is missing or damaged, so its words may be undecoded")
        # Without a heading of its own, a message would seem to be part of the one before.
        writer.add(_heading(subject or ("(no subject)" if headers else ""), _SUBJECT_LEVEL, headers))
        for name, suffix, encoding, data in parts:
            if time.monotonic() > deadline:
                raise Unreadable(PAST_LIMITS)
            label = f"its attachment {name}" if name else f"its message {subject!r}"
            if BY_SUFFIX.get(suffix, MAIL) is MAIL and suffix not in REFUSED:
                unread.append(label)
                continue
            try:
                part = Source(base64.b64decode(data), f"{source.name}, {label},", suffix, encoding or source.encoding)
                loaded = load_source(part)
            except BiDAFError as error:
                reason = str(error).removeprefix(part.name).strip(" .")
                unread.append(f"{label}, which {reason}")
                continue
            writer.add(_heading(name, _ATTACHMENT_LEVEL, []))
            writer.include(loaded, _ATTACHMENT_LEVEL)
    warn_of_unread(unread, source.name)
    return writer.finish()


def _heading(title: str, level: int, lines: list[str]) -> Content:
    content = Content()
    content.add(Kind.HEADING, title, level)
    for line in lines:
        content.add(Kind.ITEM, line)
    return content
