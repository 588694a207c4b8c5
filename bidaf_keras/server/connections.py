"""Mends uvicorn's handling of connections.

It would keep one for ever for a client that never finishes its headers, and drop the body of a request that offers an
upgrade, as `curl --http2` and Java's client do.
"""

import asyncio
import json
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MAX_HEADER_BYTES = 1 << 20  # far above real headers, since what arrives with them counts too


class _PlainProtocol(HttpToolsProtocol):
    """Stays with HTTP/1.1. The parser stops at an offer to upgrade, so it is fed the request again without it."""

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data:
            try:
                self.parser.feed_data(data)
                return
            except httptools.HttpParserError:
                self.send_400_response("The request is not valid HTTP/1.1.")
                return
            except httptools.HttpParserUpgrade as upgrade:
                if not self._offers_upgrade():  # CONNECT, which has had its refusal
                    return
                data = self._head_without_upgrade() + data[upgrade.args[0] :]
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn does

    def on_headers_complete(self) -> None:
        if not self._offers_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._offers_upgrade():
            super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        body = json.dumps({"error": msg}).encode()
        head = b"HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\nconnection: close\r\n"
        self.transport.write(b"%bcontent-length: %d\r\n\r\n%b" % (head, len(body), body))
        self.transport.close()

    def _offers_upgrade(self) -> bool:
        return self.parser.should_upgrade() and self.parser.get_method() != b"CONNECT"

    def _head_without_upgrade(self) -> bytes:
        first_line = b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
        headers = [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([first_line, *headers, b"", b""])


def limited_protocol(timeout: float) -> type[asyncio.Protocol]:
    """A connection is dropped unless a request's headers are complete `timeout` seconds after its last reply."""

    class LimitedProtocol(_PlainProtocol):
        _drop_timer: asyncio.TimerHandle | None = None
        _header_bytes: int | None = None  # None unless headers are arriving

        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            self._start_drop_timer()

        def connection_lost(self, exc: Exception | None) -> None:
            self._stop_drop_timer()
            super().connection_lost(exc)

        def data_received(self, data: bytes) -> None:
            super().data_received(data)
            if self._header_bytes is not None:
                self._header_bytes += len(data)
                if self._header_bytes > _MAX_HEADER_BYTES:
                    self.transport.abort()

        def on_message_begin(self) -> None:
            super().on_message_begin()
            self._header_bytes = 0

        def on_headers_complete(self) -> None:
            self._header_bytes = None
            self._stop_drop_timer()
            super().on_headers_complete()

        def on_response_complete(self) -> None:
            self._start_drop_timer()
            super().on_response_complete()

        def _start_drop_timer(self) -> None:
            self._stop_drop_timer()
            self._drop_timer = self.loop.call_later(timeout, self.transport.abort)

        def _stop_drop_timer(self) -> None:
            if self._drop_timer:
                self._drop_timer.cancel()

    return LimitedProtocol
