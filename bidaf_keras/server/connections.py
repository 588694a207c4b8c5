"""Limits on connections, which uvicorn would keep for ever for a client that never finishes its headers."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MAX_HEADER_BYTES = 1 << 20  # far above real headers, since what arrives with them counts too


def limited_protocol(timeout: float) -> type[asyncio.Protocol]:
    """A connection is dropped unless a request's headers are complete `timeout` seconds after its last reply."""

    class LimitedProtocol(HttpToolsProtocol):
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
