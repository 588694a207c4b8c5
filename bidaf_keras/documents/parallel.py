"""Reads many files at once, in a process for each core, since threads cannot share the parsing."""

import importlib
import json
import logging
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from bidaf_keras.documents import packing
from bidaf_keras.documents.document import Document
from bidaf_keras.errors import BiDAFError, CannotStart
from bidaf_keras.support.cores import available_cores
from bidaf_keras.support.workers import Died, Worker

_log = logging.getLogger(__name__)

_BYTES_WORTH_A_PROCESS = 500_000  # reading these takes about as long as starting one
_BYTES_FOR_OPENING = 2000  # what any file costs
_FILES_AHEAD = 32  # for each process, so that one long file does not stop the others

Packer = Callable[[Document], Sequence[bytes]]  # a function of a module
Outcome = Sequence[bytes] | str  # what a packer gave, or why the file is skipped


def processes_for(files: Sequence[Path]) -> int:
    work = 0
    for file in files:
        with suppress(OSError):
            work += _BYTES_FOR_OPENING + file.stat().st_size
    return max(1, min(available_cores(), len(files), work // _BYTES_WORTH_A_PROCESS))


def read_documents(files: Sequence[Path], encoding: str | None) -> Iterator[Document | str]:
    """Each file's document, with its passages, or why it is skipped."""
    if processes_for(files) == 1:
        yield from (_read(file, encoding) for file in files)
        return
    for file, outcome in zip(files, read_packed(files, encoding, _for_memory), strict=True):
        if isinstance(outcome, str):
            yield outcome
        else:
            yield packing.unpack_document(outcome[0], packing.unpack_split(outcome[1]), str(file))


def read_packed(files: Sequence[Path], encoding: str | None, packer: Packer) -> Generator[Outcome, None, None]:
    """In the files' order, as are the loaders' warnings."""
    processes = processes_for(files)
    if processes == 1:
        yield from (_read_and_pack(file, encoding, packer) for file in files)
        return
    workers: dict[int, Worker] = {}  # by the thread that waits for each
    has_stopped = threading.Event()

    def ask_worker(file: Path) -> bytes:
        thread = threading.get_ident()
        if thread not in workers or not workers[thread].is_alive:
            workers[thread] = Worker(f"{__name__}:reply")
        if has_stopped.is_set():
            raise Died
        return workers[thread].call(json.dumps([str(file), encoding, packer.__module__, packer.__name__]).encode())

    def outcome_of(file: Path, asked: Future[bytes]) -> Outcome:
        try:
            (warnings, refusal), records = packing.unpack(asked.result())
        except Died:
            return f"Cannot read {file}: the process that read it crashed, or was killed for lack of memory."
        except CannotStart:  # text can still be read here, and a file that needs a converter gives the cause
            return _read_and_pack(file, encoding, packer)
        if not records and not refusal:  # an error that is not the file's, which happens again here with its traceback
            return _read_and_pack(file, encoding, packer)
        for warning in warnings:
            _log.warning("%s", warning)
        return refusal or [record.tobytes() for record in records.values()]

    threads = ThreadPoolExecutor(processes)
    try:
        pending: deque[tuple[Path, Future[bytes]]] = deque()
        for file in files:
            pending.append((file, threads.submit(ask_worker, file)))
            if len(pending) > _FILES_AHEAD * processes:
                yield outcome_of(*pending.popleft())
        while pending:
            yield outcome_of(*pending.popleft())
    finally:
        has_stopped.set()
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(workers.values()):  # after an error or Ctrl-C, they may be in a long file
            worker.kill()
        threads.shutdown()
        for worker in workers.values():
            worker.close()


def _read(file: Path, encoding: str | None) -> Document | str:
    try:
        document = Document.from_file(file, encoding)
    except CannotStart:
        raise
    except BiDAFError as error:
        return str(error)
    document.passages.split  # noqa: B018  (half of the work)
    return document


def _read_and_pack(file: Path, encoding: str | None, packer: Packer) -> Outcome:
    document = _read(file, encoding)
    return document if isinstance(document, str) else packer(document)


def _for_memory(document: Document) -> Sequence[bytes]:
    level = packing.UNCOMPRESSED
    return packing.pack_text(document, level), packing.pack_split(document.passages.split, level)


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


def reply(request: bytes) -> bytes:
    """The worker's side."""
    file, encoding, module, name = json.loads(request)
    warnings = _Warnings()
    logging.getLogger("bidaf_keras").handlers = [warnings]
    try:
        outcome = _read_and_pack(Path(file), encoding, getattr(importlib.import_module(module), name))
    except MemoryError:
        raise
    except Exception:
        outcome = []
    if isinstance(outcome, str):
        return packing.pack([warnings.messages, outcome])
    records = {str(number): np.frombuffer(record, np.uint8) for number, record in enumerate(outcome)}
    return packing.pack([warnings.messages, None], records, packing.UNCOMPRESSED)
