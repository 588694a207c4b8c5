"""Runs a converter in a process of its own.

A small PDF or office file can unpack to any size or take any time, and PDFium may crash and is not safe across threads.
None of that may happen to the process that answers questions. Starting one takes longer than most files do, so it
is kept for the next file.

A converter is a module with a function `convert`, which takes a file's bytes and gives `Content` or plain JSON values.
"""

import importlib
import json
import mmap
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bidaf_keras.formats.content import Content
from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.limits import MAX_CONVERSION_BYTES, MAX_CONVERSION_SECONDS, MAX_NESTING, MAX_PAGE_SECONDS
from bidaf_keras.support.files import MEGABYTE

if TYPE_CHECKING:
    from bidaf_keras.support.workers import Worker

PAST_LIMITS = (
    f"is damaged, or needs more than the limits of {MAX_CONVERSION_BYTES // MEGABYTE:,} MB of memory, "
    f"{MAX_PAGE_SECONDS} seconds a page or {MAX_CONVERSION_SECONDS // 60} minutes in all."
)
TOO_DEEP = f"nests its elements deeper than the limit of {MAX_NESTING}."

# A process that grew this far is not kept, so that it holds no memory and the next file gets nearly all of the limit.
_KEPT_BELOW_BYTES = 300 * MEGABYTE

_idle: list["Worker"] = []


def convert_apart(converter: str, data: bytes) -> Any:
    """What the module `converter` makes of a file's content. Threads each get a process of their own."""
    from bidaf_keras.support.workers import Died

    worker = _take_worker()
    try:
        reply = json.loads(worker.call(b"%b\n%b" % (converter.encode(), data), MAX_CONVERSION_SECONDS))
    except Died:
        raise Unreadable(PAST_LIMITS) from None
    if reply["is_fit"]:
        _idle.append(worker)
    else:
        worker.close()
    if "missing" in reply:
        raise ImportError(reply["missing"])
    if "refusal" in reply:
        raise Unreadable(reply["refusal"])
    return Content.from_json(reply["content"]) if "content" in reply else reply["result"]


def _take_worker() -> "Worker":
    from bidaf_keras.support.workers import Worker, search_path

    with suppress(IndexError):
        while True:
            worker = _idle.pop()
            if worker.is_alive and worker.search_path == search_path():
                return worker
            worker.close()
    return Worker(f"{__name__}:serve")


def serve(request: bytes) -> bytes:
    """The child's side."""
    converter, _, data = request.partition(b"\n")
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_CONVERSION_BYTES, MAX_CONVERSION_BYTES))
    reply = _reply(converter.decode(), data)
    return json.dumps(reply | {"is_fit": max(_resident_bytes(), len(data)) < _KEPT_BELOW_BYTES}).encode()


def _resident_bytes() -> int:
    """Where Linux tells it. `getrusage` would count the parent's memory from before the child began."""
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
    return 0


def _reply(converter: str, data: bytes) -> dict[str, Any]:
    try:
        result = importlib.import_module(converter).convert(data)
    except Unreadable as error:
        return {"refusal": str(error)}
    except RecursionError:
        return {"refusal": TOO_DEEP}
    except ImportError as error:
        return {"missing": f"{type(error).__name__}: {error}"}
    except MemoryError:
        raise
    except Exception as error:  # libraries pass on whatever a damaged part makes them meet
        return {"refusal": f"is damaged, or is not the kind of file that it seems to be ({type(error).__name__})."}
    return {"content": result.to_json()} if isinstance(result, Content) else {"result": result}
