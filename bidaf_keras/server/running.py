"""Opens the port, and runs the service on it until it is told to stop."""

import logging
import socket

import uvicorn

from bidaf_keras.errors import BiDAFError
from bidaf_keras.server.access import is_loopback
from bidaf_keras.server.answerer import Answerer
from bidaf_keras.server.app import make_app
from bidaf_keras.server.connections import limited_protocol
from bidaf_keras.server.settings import ServiceSettings

# After SIGTERM. Kubernetes, and the compose file, kill a service after 30 s.
_SECONDS_TO_FINISH = 25

_log = logging.getLogger(__name__)


def listen(settings: ServiceSettings) -> socket.socket:
    host = settings.host.strip("[]")
    try:
        listener = socket.create_server(
            (host, settings.port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        cause = str(getattr(error, "strerror", None) or error).partition(" (while attempting")[0]
        raise BiDAFError(f"Cannot listen on {host}, port {settings.port}: {cause}. Change --host or --port.") from None
    # A reply is written in two parts, and the second must not wait for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def make_server(answerer: Answerer, settings: ServiceSettings, address: str) -> uvicorn.Server:
    """Its `run` takes the sockets, which are bound to `address`. On a signal it finishes the requests in hand."""
    if settings.token is None and not is_loopback(address):
        _log.warning(
            "Warning: the service listens on %s with no token, so whoever reaches it can use it and read from the "
            "served files. Set BIDAF_TOKEN.",
            address,
        )
    config = uvicorn.Config(
        make_app(answerer, settings, address),
        http=limited_protocol(settings.client_timeout),
        ws="none",
        lifespan="on",
        workers=1,
        log_config=None,
        log_level="error",
        access_log=False,  # a URL may hold a user's text
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=max(1, int(settings.client_timeout)),
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)
