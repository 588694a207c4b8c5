"""`serve`."""

import gc
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.console import note
from bidaf_keras.cli.models import load_reader
from bidaf_keras.errors import require_extra
from bidaf_keras.server.settings import ServiceSettings

if TYPE_CHECKING:
    from bidaf_keras.server.answerer import Answerer

# For a TF Serving server. Users are waiting, and would rather have a 503 than wait much longer.
_SERVER_TIMEOUT_SECONDS = 10
_SERVER_RETRIES = 1
_ENOUGH_OPEN_FILES = 10_240  # the most that macOS grants


@click.command()
@click.argument("files", nargs=-1, type=options.PATH)
@options.models
@click.option("--host", default=ServiceSettings.host, help="The address to listen on. 0.0.0.0 is every interface.")
@click.option("--port", type=click.IntRange(0, 65535), default=ServiceSettings.port, help="0 takes any free port.")
@click.option("--token", envvar="BIDAF_TOKEN", show_envvar=True, help="A bearer token that clients must send.")
@click.option("--allow-origin", "allowed_origins", multiple=True, help="Another site whose pages may call it.")
@click.option("--allow-host", "allowed_hosts", multiple=True, help="Another name that the Host header may give.")
@click.option("--max-queue", type=options.COUNT, default=ServiceSettings.max_queue, help="Requests that may wait.")
@click.option("--max-body-mb", default=ServiceSettings.max_body_mb, help="The largest request, in megabytes.")
@click.option("--client-timeout", default=ServiceSettings.client_timeout, help="Seconds to wait for a slow client.")
@options.threads
@options.provider
@options.encoding
def serve(files: Sequence[Path], models: Sequence[str], provider: str, encoding: str | None, **chosen: Any) -> None:
    """Answer questions over HTTP, and on a page in the browser.

    A request brings its own texts, or asks about FILES: files and folders, which are read once at the start.
    """
    require_extra("serve", "bidaf serve", "fastapi", "httptools", "prometheus_client", "uvicorn")
    settings = ServiceSettings(**chosen)
    import signal

    from bidaf_keras.server.running import listen, make_server, url_of

    with listen(settings) as listener:  # first, so that a port in use is found before the files are read
        server = make_server(_answerer(files, models, provider, encoding), settings, listener.getsockname()[0])
        _allow_many_connections()
        # What is loaded by now stays. Set aside, it makes collections quick, and requests' garbage is freed sooner.
        gc.freeze()
        # uvicorn sends a signal again once it has stopped for it. A stop that was asked for is no failure.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        note(f"Serving on {url_of(listener)} (Ctrl+C stops it)")
        server.run([listener])


def _answerer(files: Sequence[Path], models: Sequence[str], provider: str, encoding: str | None) -> "Answerer":
    from bidaf_keras.retrieval.collection import Collection
    from bidaf_keras.server.answerer import Answerer
    from bidaf_keras.server.served import Served

    reader = load_reader(models, provider=provider, timeout=_SERVER_TIMEOUT_SECONDS, retries=_SERVER_RETRIES)
    if not files:
        return Answerer(reader)
    served = Collection.from_paths(files, encoding)
    note(f"Read {len(served):,} {'document' if len(served) == 1 else 'documents'}.")
    return Answerer(reader, Served(served, files))


def _allow_many_connections() -> None:
    """Each connection is an open file, and a process often starts with room for only 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _ENOUGH_OPEN_FILES:
            with suppress(ValueError, OSError):  # the hard limit is lower
                resource.setrlimit(resource.RLIMIT_NOFILE, (_ENOUGH_OPEN_FILES, hard))
