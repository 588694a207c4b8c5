"""Who may use the service: checks of the Host, Origin and Authorization headers."""

import ipaddress
import re
import secrets

from starlette.datastructures import Headers
from starlette.responses import Response

from bidaf_keras.server.pages import FILES
from bidaf_keras.server.replies import error_reply
from bidaf_keras.server.settings import ServiceSettings

# These tell nothing of the documents. A browser must load the page before it can send a token.
OPEN_PATHS = frozenset([*FILES, "/docs", "/openapi.json", "/health"])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class Access:
    """`address` is the one that the service is bound to."""

    def __init__(self, settings: ServiceSettings, address: str) -> None:
        self._token = settings.token
        self._origins = settings.origins
        self._hosts = {name.lower() for name in (settings.host, *settings.allowed_hosts)}
        # Any web site can point its own name at 127.0.0.1, and so pass for the same origin.
        self._checks_host = is_loopback(address) or bool(settings.allowed_hosts)

    def refusal(self, path: str, headers: Headers) -> Response | None:
        host = headers.get("host", "").lower()
        name = re.sub(r":\d*$", "", host)
        if self._checks_host and name not in self._hosts and not is_loopback(name):
            return error_reply(403, "The Host header does not name this service. To add a name, use --allow-host.")

        origin = headers.get("origin")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}", *self._origins):
            return error_reply(403, "Pages from this origin may not use the service. To let them, use --allow-origin.")

        if self._token is None or path in OPEN_PATHS:
            return None
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            cause = "The service needs a token. Send it as the header 'Authorization: Bearer TOKEN'."
        elif not secrets.compare_digest(token.strip().encode(), self._token.encode()):
            cause = "The token is wrong."
        else:
            return None
        return error_reply(401, cause, {"WWW-Authenticate": "Bearer"})
