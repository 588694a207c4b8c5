"""Reads a file that came with a request, in a process of its own that has a deadline.

A small file can unpack to any size. Nothing of it is written to disk, or outlives the request.
"""

import gzip
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import zlib

from bidaf_keras.documents.document import Document
from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.limits import MAX_DOCUMENT_BYTES
from bidaf_keras.formats.loading import load_bytes
from bidaf_keras.support.files import read_stream

SECONDS_TO_READ = 15.0

_SECONDS_TO_START = 3.0
_GZIP_MAGIC = b"\x1f\x8b"


def read_dropped(data: bytes, name: str, max_characters: int) -> Document:
    too_slow = f"{name} could not be read within the limit of {SECONDS_TO_READ:g} s. Try a part of it."
    search_path = [str(path) for path in sys.path if path] + [__file__.rsplit("bidaf_keras", 1)[0]]
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(SECONDS_TO_READ)],
            input=pickle.dumps((data, name, max_characters)),
            capture_output=True,  # its warnings quote the file, so they stay out of the log
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "OPENBLAS_NUM_THREADS": "1"},
            timeout=SECONDS_TO_READ + _SECONDS_TO_START,
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        raise BiDAFError(too_slow) from None
    if child.returncode:
        raise BiDAFError(f"{name} could not be read." if child.returncode == 1 else too_slow)
    outcome = pickle.loads(child.stdout)
    if isinstance(outcome, str):
        raise BiDAFError(outcome)
    return outcome


def _read(data: bytes, name: str, max_characters: int) -> Document | str:
    """The child's side: the document with the slow work done, or why there is none."""
    try:
        if data.startswith(_GZIP_MAGIC):
            data = read_stream(gzip.GzipFile(fileobj=io.BytesIO(data)), name, MAX_DOCUMENT_BYTES)  # type: ignore[arg-type]
        loaded = load_bytes(data, name)
        if len(loaded.text) > max_characters:
            return f"{name} holds {len(loaded.text):,} characters; the limit is {max_characters:,}."
        document = Document.from_loaded(loaded, name)
        document.passages.split  # noqa: B018
        return document
    except (EOFError, zlib.error, gzip.BadGzipFile):
        return f"{name} is a damaged or incomplete archive."
    except BiDAFError as error:
        return str(error)


def _give_up() -> None:
    """The child ends itself and its converter, so that neither outlasts a service that has stopped."""
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)  # it leads a group of its own
    os._exit(2)


if __name__ == "__main__":
    deadline = threading.Timer(float(sys.argv[1]), _give_up)
    deadline.daemon = True
    deadline.start()
    sys.stdout.buffer.write(pickle.dumps(_read(*pickle.load(sys.stdin.buffer))))
