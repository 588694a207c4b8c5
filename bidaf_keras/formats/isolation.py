"""Runs a converter in a process of its own.

A small PDF or office file can unpack to any size or take any time, and PDFium may crash and is not safe across threads.
None of that may happen to the process that answers questions.

A converter is a module with a function `convert`, which takes a file's bytes and gives `Content` or plain JSON values.
"""

import importlib
import json
import os
import subprocess
import sys
from contextlib import suppress
from typing import Any

from bidaf_keras.formats.content import Content
from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.limits import MAX_CONVERSION_BYTES, MAX_CONVERSION_SECONDS, MAX_NESTING, MAX_PAGE_SECONDS
from bidaf_keras.support.files import MEGABYTE

PAST_LIMITS = (
    f"is damaged, or needs more than the limits of {MAX_CONVERSION_BYTES // MEGABYTE:,} MB of memory, "
    f"{MAX_PAGE_SECONDS} seconds a page or {MAX_CONVERSION_SECONDS // 60} minutes in all."
)
TOO_DEEP = f"nests its elements deeper than the limit of {MAX_NESTING}."


def convert_apart(converter: str, data: bytes) -> Any:
    """What the module `converter` makes of a file's content."""
    # The child finds the packages that this process does, and nothing in the folder that it happens to run in.
    search_path = [path for path in sys.path if path] + [__file__.rsplit("bidaf_keras", 1)[0]]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", __name__, converter]
    try:
        child = subprocess.run(
            command, input=data, capture_output=True, env=environment, timeout=MAX_CONVERSION_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Unreadable(PAST_LIMITS) from None
    if child.returncode:
        if b"ImportError" in child.stderr or b"ModuleNotFoundError" in child.stderr:
            raise ImportError(child.stderr.decode(errors="replace").strip().splitlines()[-1])
        raise Unreadable(PAST_LIMITS)
    reply = json.loads(child.stdout)
    if "refusal" in reply:
        raise Unreadable(reply["refusal"])
    return Content.from_json(reply["content"]) if "content" in reply else reply["result"]


def _reply(converter: str) -> dict[str, Any]:
    """The child's side."""
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_CONVERSION_BYTES, MAX_CONVERSION_BYTES))
    convert = importlib.import_module(converter).convert
    try:
        result = convert(sys.stdin.buffer.read())
    except Unreadable as error:
        return {"refusal": str(error)}
    except RecursionError:
        return {"refusal": TOO_DEEP}
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # libraries pass on whatever a damaged part makes them meet
        return {"refusal": f"is damaged, or is not the kind of file that it seems to be ({type(error).__name__})."}
    return {"content": result.to_json()} if isinstance(result, Content) else {"result": result}


if __name__ == "__main__":
    sys.stdout.write(json.dumps(_reply(sys.argv[1])))
