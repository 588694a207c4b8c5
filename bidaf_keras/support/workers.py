"""A child process that runs one function again and again, and ends with its parent.

`multiprocessing` would not do: it imports the user's main program in each child, or else forks a process with threads.
"""

import importlib
import os
import queue
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from bidaf_keras.errors import CannotStart

_READY = b"bidaf worker ready\n"
_SECONDS_TO_START = 120
_LENGTH_BYTES = 8
_GREETING_LINES = 200  # a traceback's, at most
_LINE_BYTES = 2000

_workers: "weakref.WeakSet[Worker]" = weakref.WeakSet()


class Died(Exception):
    """The child crashed, was killed or ran out of time."""


class Worker:
    """`function` is named as `module:name`, and takes and gives bytes. One thread at a time may call it."""

    def __init__(self, function: str) -> None:
        self.search_path = search_path()
        environment = os.environ | {"PYTHONPATH": self.search_path, "OPENBLAS_NUM_THREADS": "1"}
        try:
            self._process = subprocess.Popen(
                [sys.executable or "", "-P", "-m", __name__, function],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment,
                bufsize=0,  # a buffer has a lock, which a fork may copy while it is held
            )
        except OSError as error:
            raise _cannot_start(error.strerror or str(error)) from None
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._ending = weakref.finalize(self, _end, self._process)
        _workers.add(self)
        with self._killed_after(_SECONDS_TO_START):
            self._await_greeting()

    @property
    def is_alive(self) -> bool:
        return self._ending.alive and self._process.poll() is None

    def call(self, request: bytes, seconds: float | None = None) -> bytes:
        with self._killed_after(seconds):
            try:
                _send(self._requests, request)
                return _receive(self._replies)
            except (OSError, EOFError):
                raise Died from None

    def kill(self) -> None:
        """From any thread. A call in progress raises `Died`."""
        self._process.kill()

    def close(self) -> None:
        self._ending()

    def disown(self) -> None:
        """In a forked process, whose copies of the pipes would keep the child alive."""
        self._ending.detach()
        self._requests.close()
        self._replies.close()
        self._process.poll()  # finds that it is not this process's child, so nothing warns that it still runs

    def _await_greeting(self) -> None:
        said = b""
        for _ in range(_GREETING_LINES):
            line = self._replies.readline(_LINE_BYTES)
            if line.endswith(_READY):
                return
            if not line:
                break
            said = line.strip() or said
        raise _cannot_start(said.decode(errors="replace") or "it said nothing")

    @contextmanager
    def _killed_after(self, seconds: float | None) -> Iterator[None]:
        """It is also ended by any error, Ctrl-C included, after which its next reply would be to the wrong request."""
        timer = threading.Timer(seconds or 0, self.kill)
        timer.daemon = True
        try:
            if seconds:
                timer.start()
            yield
        except BaseException:
            self.close()
            raise
        finally:
            timer.cancel()


def search_path() -> str:
    """A child finds the packages that this process does, and nothing in the folder that it happens to run in."""
    paths = [os.fsdecode(path) for path in sys.path if path and isinstance(path, str | os.PathLike)]
    return os.pathsep.join([*paths, str(Path(__file__).parents[2])])


def _cannot_start(cause: str) -> CannotStart:
    return CannotStart(
        f"Cannot start a Python process to read files in. sys.executable is {sys.executable!r}, and must be a Python "
        f"that has this package: {cause}"
    )


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:  # closes the pipes, and waits
        process.kill()


def _send(stream: IO[bytes], message: bytes) -> None:
    for part in (len(message).to_bytes(_LENGTH_BYTES), message):
        rest = memoryview(part)
        while rest:
            rest = rest[stream.write(rest) :]


def _receive(stream: IO[bytes]) -> bytes:
    return _read(stream, int.from_bytes(_read(stream, _LENGTH_BYTES)))


def _read(stream: IO[bytes], size: int) -> bytes:
    chunks = []
    while size:
        chunks.append(stream.read(min(size, 1 << 16)))
        if not chunks[-1]:
            raise EOFError
        size -= len(chunks[-1])
    return b"".join(chunks)


def _disown_all() -> None:
    for worker in list(_workers):
        worker.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)


def _serve(function: Callable[[bytes], bytes]) -> None:
    """The child's side."""
    requests, replies = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):  # whatever a library prints must not reach the pipe
        os.dup2(nowhere, descriptor)
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        # The pipe closes however the parent ends, and this thread sees that even in the middle of a call.
        with suppress(EOFError, OSError, MemoryError):
            while True:
                waiting.put(_receive(requests))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    replies.write(_READY)
    while True:
        _send(replies, function(waiting.get()))


if __name__ == "__main__":
    # A terminal or a service manager sends these to the parent too, which decides what they mean. If the child died
    # first, the parent would blame the file.
    for ignored in ("SIGINT", "SIGHUP", "SIGTERM"):
        if hasattr(signal, ignored):
            signal.signal(getattr(signal, ignored), signal.SIG_IGN)
    module, name = sys.argv[1].split(":")
    _serve(getattr(importlib.import_module(module), name))
