"""What the page shows of an answer and of a document. Texts are cut here: JavaScript does not count code points."""

import zlib
from collections.abc import Sequence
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


class Cards:
    """For the served documents, or for those that a request brought, whose ids are their positions."""

    def __init__(self, documents: Served | Sequence[Document]) -> None:
        self._documents = documents
        self.revision = documents.revision if isinstance(documents, Served) else None

    def card(self, answer: Answer, whole_steps: bool) -> dict[str, Any]:
        document = self._document(answer.document or 0)
        return self._place(answer) | {
            "answer": answer.answer,
            "score": answer.score,
            "quotation": list(map(asdict, quote_around(document, answer.start, answer.end, whole_steps))),
            "also_in": list(map(self._place, answer.also_in)),
        }

    def part(self, reading: Reading) -> dict[str, Any]:
        """A part of a document: around a span, or the one before or after a position."""
        position = self._documents.position_of(reading.id) if isinstance(self._documents, Served) else 0
        document = self._document(position)
        if reading.version not in (None, version_of(document)):
            raise HTTPException(409, CHANGED)
        if not reading.start <= reading.end <= min(len(document.text), reading.start + _READ_ON_CHARACTERS):
            raise HTTPException(422, "start and end are not those of an answer in this document.")
        before, after = {"around": (0.25, 1), "before": (1, 0), "after": (0, 1)}[reading.direction]
        span = reading.start, reading.end
        start, end = widened(document, span, int(before * _READ_ON_CHARACTERS), after * _READ_ON_CHARACTERS)
        return {
            "version": version_of(document),
            "blocks": list(map(asdict, quote(document, (start, end), mark=span))),
            "start": start,
            "end": end,
            "length": len(document.text),
            "has_original": isinstance(self._documents, Served) and self._documents.has_original(position),
        }

    def name_of(self, position: int) -> str | None:
        served = self._documents
        return served.names[position] if isinstance(served, Served) else served[position].source

    def id_of(self, position: int) -> str:
        return self._documents.ids[position] if isinstance(self._documents, Served) else str(position)

    def _document(self, position: int) -> Document:
        served = self._documents
        return served.document(position) if isinstance(served, Served) else served[position]

    def _place(self, found: Answer | Mention) -> dict[str, Any]:
        position = found.document or 0
        document = self._document(position)
        return {
            "id": self.id_of(position),
            "name": self.name_of(position),
            "version": version_of(document),
            "start": found.start,
            "end": found.end,
            "page": found.page,
            "headings": document.places.headings_above(found.start, found.end),
        }


def version_of(document: Document) -> int:
    """Offsets hold only for the text that they were found in."""
    return zlib.crc32(document.text.encode(errors="surrogatepass"))
