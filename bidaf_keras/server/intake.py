"""From a request's bytes to a checked query, within limits of size and time."""

import asyncio
import json
from typing import TypeVar

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request

from bidaf_keras.server.schemas import MAX_TEXTS, Body, PageBody
from bidaf_keras.server.settings import ServiceSettings

Parsed = TypeVar("Parsed", bound=Body)

_MOST_CHARACTERS_QUOTED = 40


class Intake:
    """A request takes a place in the queue only once it has arrived whole, so a slow sender delays nobody."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._limit = settings.max_body_bytes
        self._timeout = settings.client_timeout
        self._room = settings.max_queue * settings.max_body_bytes  # for all unfinished bodies together

    async def read(self, request: Request, model: type[Parsed]) -> tuple[Parsed, bytes]:
        """The query, and the file that the page sent after it, if any."""
        self._check_size(int(request.headers.get("content-length", 0)))
        if request.headers.get("content-encoding", "identity").lower() != "identity":
            raise HTTPException(415, "A compressed body is not accepted. Send plain JSON.")
        try:
            async with asyncio.timeout(self._timeout):
                body = await self._receive(request)
        except TimeoutError:
            cause = f"The body did not arrive within {self._timeout:g} s."
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        file = b""
        if issubclass(model, PageBody):
            body, _, file = body.partition(b"\n")
        return parse_query(body, model), file

    async def _receive(self, request: Request) -> bytes:
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                self._room -= len(chunk)
                self._check_size(len(body))  # a chunked body states no length beforehand
                if self._room < 0:
                    raise HTTPException(503, "The service is receiving too much at once. Try again shortly.")
            return bytes(body)
        finally:
            self._room += len(body)

    def _check_size(self, size: int) -> None:
        if size > self._limit:
            raise HTTPException(413, f"The body is larger than the limit of {self._limit:,} bytes (--max-body-mb).")


def parse_query(body: bytes, model: type[Parsed]) -> Parsed:
    """The Content-Type is not consulted, since `curl --data` calls everything a form."""
    try:
        fields = json.loads(body, strict=False)  # a pasted text often has raw line breaks
    except UnicodeDecodeError as error:
        raise HTTPException(400, f"The body is not UTF-8: see byte {error.start:,}.") from None
    except json.JSONDecodeError as error:
        raise HTTPException(400, f"The body is not JSON: {error}.") from None
    except (ValueError, RecursionError):
        raise HTTPException(400, "The body holds a number that is too long, or is nested too deeply.") from None

    if not isinstance(fields, dict):
        raise HTTPException(422, 'The body must be a JSON object, such as {"question": "...", "context": "..."}.')
    # Before validation, which would describe every one of a huge number of unknown fields.
    for name in fields:
        if name not in model.model_fields:
            known = ", ".join(model.model_fields)
            raise HTTPException(422, f"Unknown field {name[:_MOST_CHARACTERS_QUOTED]!r}. Choose from: {known}.")
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"][0] == "context":
            raise HTTPException(422, f"context must be a text, or a list of 1 to {MAX_TEXTS:,} texts.") from None
        raise HTTPException(422, f"{first['loc'][0]}: {first['msg']}.") from None
