"""What the page shows of an answer and of a document. Texts are cut here: JavaScript does not count code points."""

import zlib
from dataclasses import asdict
from typing import Any

from starlette.exceptions import HTTPException

from bidaf_keras.answering.answers import Answer, Mention
from bidaf_keras.documents.document import Document
from bidaf_keras.documents.quoting import quote, quote_around, widened
from bidaf_keras.server.schemas import Reading
from bidaf_keras.server.served import Served

CHANGED = "The document has changed since this answer was given. Ask again."

_READ_ON_CHARACTERS = 20_000
# How much is sent above and below a span
_REACHES = {
    "around": (_READ_ON_CHARACTERS // 4, _READ_ON_CHARACTERS),
    "before": (_READ_ON_CHARACTERS, 0),
    "after": (0, _READ_ON_CHARACTERS),
}


class Brought:
    """The text or file that came with a request. It stands in for the served documents."""

    revision = None

    def __init__(self, document: Document) -> None:
        self.collection = [document]
        self.ids = ["0"]
        self.names = [document.source]

    def position_of(self, id_: str) -> int:
        return 0

    def document(self, position: int) -> Document:
        return self.collection[position]

    def has_original(self, position: int) -> bool:
        return False


AskedDocuments = Served | Brought


def card(documents: AskedDocuments, answer: Answer, whole_steps: bool) -> dict[str, Any]:
    document = documents.document(answer.document or 0)
    return _place(documents, answer) | {
        "answer": answer.answer,
        "score": answer.score,
        "quotation": list(map(asdict, quote_around(document, answer.start, answer.end, whole_steps))),
        "also_in": [_place(documents, mention) for mention in answer.also_in],
    }


def part(documents: AskedDocuments, reading: Reading) -> dict[str, Any]:
    """A part of a document: around a span, or the one before or after a position."""
    position = documents.position_of(reading.id)
    document = documents.document(position)
    if reading.version not in (None, version_of(document)):
        raise HTTPException(409, CHANGED)
    if not reading.start <= reading.end <= min(len(document.text), reading.start + _READ_ON_CHARACTERS):
        raise HTTPException(422, "start and end are not those of an answer in this document.")
    span = reading.start, reading.end
    start, end = widened(document, span, *_REACHES[reading.direction])
    return {
        "version": version_of(document),
        "blocks": list(map(asdict, quote(document, (start, end), mark=span))),
        "start": start,
        "end": end,
        "length": len(document.text),
        "has_original": documents.has_original(position),
    }


def _place(documents: AskedDocuments, found: Answer | Mention) -> dict[str, Any]:
    position = found.document or 0
    document = documents.document(position)
    return {
        "id": documents.ids[position],
        "name": documents.names[position],
        "version": version_of(document),
        "start": found.start,
        "end": found.end,
        "page": found.page,
        "headings": document.places.headings_above(found.start, found.end),
    }


def version_of(document: Document) -> int:
    """Offsets hold only for the text that they were found in."""
    return zlib.crc32(document.text.encode(errors="surrogatepass"))
