"""`serve`."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.console import note
from bidaf_keras.cli.models import load_reader
from bidaf_keras.cli.paths import PathOptions, with_path_options
from bidaf_keras.errors import BiDAFError, require_extra
from bidaf_keras.server.settings import ServiceSettings

if TYPE_CHECKING:
    import uvicorn

    from bidaf_keras.server.document_watch import DocumentWatch

# For a TF Serving server. Users are waiting, and would rather have a 503 than wait much longer.
_SERVER_TIMEOUT_SECONDS = 10
_SERVER_RETRIES = 1
_ENOUGH_OPEN_FILES = 10_240  # the most that macOS grants


@click.command()
@click.argument("files", nargs=-1, type=options.PATH)
@click.option("--watch", is_flag=True, help="Take up changes to the files as they happen.")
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
@with_path_options
def serve(
    files: Sequence[Path], watch: bool, models: Sequence[str], provider: str, path_options: PathOptions, **chosen: Any
) -> None:
    """Answer questions over HTTP, and on a page in the browser.

    A request brings its own texts, or asks about FILES: files, folders or an index. They are read at the start, and
    SIGHUP takes up their changes.
    """
    require_extra("serve", "bidaf serve", "fastapi", "httptools", "prometheus_client", "uvicorn")
    settings = ServiceSettings(**chosen)
    if watch and not files:
        raise BiDAFError("--watch needs files, folders or an index to watch.")
    import signal

    from bidaf_keras.server.answerer import Answerer
    from bidaf_keras.server.document_watch import DocumentWatch
    from bidaf_keras.server.running import listen, make_server, url_of

    with listen(settings) as listener:  # first, so that a port in use is found before the files are read
        reader = load_reader(models, provider=provider, timeout=_SERVER_TIMEOUT_SECONDS, retries=_SERVER_RETRIES)
        answerer = Answerer(reader)
        server = make_server(answerer, settings, listener.getsockname()[0])
        documents = DocumentWatch(answerer, path_options.sources(files, remembers=True))
        if files:
            documents.refresh(may_find_nothing=watch)
            documents.start(polls=watch)
            _look_on_hangup(documents, server)
        _allow_many_connections()
        # What is loaded by now stays. Set aside, it makes collections quick, and requests' garbage is freed sooner.
        gc.freeze()
        # uvicorn sends a signal again once it has stopped for it. A stop that was asked for is no failure.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        note(f"Serving on {url_of(listener)} (Ctrl+C stops it)")
        with closing(documents):
            server.run([listener])


def _look_on_hangup(documents: "DocumentWatch", server: "uvicorn.Server") -> None:
    """A terminal that closes sends SIGHUP too, and then the service must not linger unseen."""
    import signal

    standard_error = sys.stderr.fileno()
    had_terminal = os.isatty(standard_error)

    def on_hangup(*_: object) -> None:
        if had_terminal and not os.isatty(standard_error):
            server.should_exit = True
        else:
            documents.request_look()

    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, on_hangup)


def _allow_many_connections() -> None:
    """Each connection is an open file, and a process often starts with room for only 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _ENOUGH_OPEN_FILES:
            with suppress(ValueError, OSError):  # the hard limit is lower
                resource.setrlimit(resource.RLIMIT_NOFILE, (_ENOUGH_OPEN_FILES, hard))
