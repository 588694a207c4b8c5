"""What every request passes through, on its way in and out."""

import asyncio
import time
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bidaf_keras.server.access import Access
from bidaf_keras.server.metrics import Metrics
from bidaf_keras.server.replies import error_reply, fault_reply

# The attention view is a frame that inherits this policy, and its colours are inline styles. A PDF that the page
# opens inherits it too, and is a blob.
_POLICY = (
    b"default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    b"object-src blob:; frame-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Gate:
    """ASGI middleware that refuses strangers, counts every request, and keeps faults' messages out of the log."""

    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics, routes: Collection[str]) -> None:
        self._app = app
        self._access = access
        self._metrics = metrics
        self._routes = routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, path, status = time.perf_counter(), scope["path"], 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            responder = self._access.refusal(path, Headers(scope=scope)) or self._app
            await responder(scope, receive, send_with_headers)
        except asyncio.CancelledError:  # the time to finish in has run out; uvicorn would send a plain-text 500
            if not status:
                await error_reply(503, "The service is stopping. Try again shortly.")(scope, receive, send_with_headers)
        except Exception as error:
            reply = fault_reply(error)
            if not status:
                await reply(scope, receive, send_with_headers)
        self._metrics.record(path if path in self._routes else "other", status, time.perf_counter() - started)
