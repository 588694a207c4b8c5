"""Runs a converter in a process of its own.

A small PDF or Word file can unpack to any size or take any time, and PDFium may crash and is not safe across threads.
None of that may happen to the process that answers questions.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.limits import MAX_CONVERSION_BYTES, MAX_CONVERSION_SECONDS, MAX_PAGE_SECONDS
from bidaf_keras.support.files import MEGABYTE

_PAST_LIMITS = (
    f"is damaged, or needs more than the limits of {MAX_CONVERSION_BYTES // MEGABYTE:,} MB of memory, "
    f"{MAX_PAGE_SECONDS} seconds a page or {MAX_CONVERSION_SECONDS // 60} minutes in all."
)


def convert(module: str, data: bytes, name: str) -> Any:
    """What the converter in `module` makes of a file's content."""
    # The child finds the packages that this process does, and nothing in the folder that it happens to run in.
    search_path = [path for path in sys.path if path] + [__file__.rsplit("bidaf_keras", 1)[0]]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", module]
    try:
        child = subprocess.run(
            command, input=data, capture_output=True, env=environment, timeout=MAX_CONVERSION_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise BiDAFError(f"{name} {_PAST_LIMITS}") from None
    if child.returncode:
        if b"ImportError" in child.stderr or b"ModuleNotFoundError" in child.stderr:
            raise ImportError(child.stderr.decode(errors="replace").strip().splitlines()[-1])
        raise BiDAFError(f"{name} {_PAST_LIMITS}")
    reply = json.loads(child.stdout)
    if "refusal" in reply:
        raise BiDAFError(f"{name} {reply['refusal']}")
    return reply["result"]


def serve(converter: Callable[[bytes], Any]) -> None:
    """The child's side. The converter refuses a file with a BiDAFError whose message follows the file's name."""
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_CONVERSION_BYTES, MAX_CONVERSION_BYTES))
    try:
        reply = {"result": converter(sys.stdin.buffer.read())}
    except BiDAFError as error:
        reply = {"refusal": str(error)}
    sys.stdout.write(json.dumps(reply))
