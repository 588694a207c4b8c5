"""Asks the same questions of each file, in a process for each core, since threads cannot share the parsing."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from bidaf_keras.cli.console import show_log
from bidaf_keras.cli.models import load_reader
from bidaf_keras.cli.tables import Cell
from bidaf_keras.errors import BiDAFError

if TYPE_CHECKING:
    from bidaf_keras.answering.answers import Answer
    from bidaf_keras.answering.reader import Reader
    from bidaf_keras.documents.document import Document

_DETAILS = ("score", "page", "sentence")
_SCORE_DIGITS = 3
_DOCUMENTS_AT_ONCE = 32


@dataclass(frozen=True)
class Extraction:
    """What to ask of each file, and with which model."""

    questions: tuple[str, ...]
    models: tuple[str, ...]
    min_score: float
    provider: str
    encoding: str | None

    def header(self) -> list[str]:
        columns = ["file"]
        for question in self.questions:
            columns += [question, *(f"{question} ({detail})" for detail in _DETAILS)]
        return [*columns, "error"]

    def error_row(self, file: str, cause: str) -> list[Cell]:
        return [file, *[None] * (len(self.header()) - 2), cause]

    def rows(self, files: Sequence[Path], cores: int) -> Iterator[list[Cell]]:
        """A row for each file, in order."""
        processes = min(cores, len(files))
        if processes <= 1 or self.provider == "cuda":
            for file in files:
                yield self._row(file, self.provider, cores)
            return
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker)
        try:
            # On the CPU, since each process would keep a copy of CUDA's libraries in the GPU's memory.
            futures = [pool.submit(self._row, file, "cpu", cores // processes) for file in files]
            for future in futures:
                yield future.result()
        except BrokenProcessPool:
            raise BiDAFError("A worker was killed, perhaps for lack of memory. Try fewer --threads.") from None
        finally:
            for worker in multiprocessing.active_children():  # after an error or Ctrl-C, they may be in a long file
                worker.terminate()
            pool.shutdown(cancel_futures=True)

    def rows_of_documents(self, documents: Iterator["Document"], cores: int) -> Iterator[list[Cell]]:
        """For those of a saved index, which need no parsing, so that threads will do."""
        while some := list(islice(documents, _DOCUMENTS_AT_ONCE)):
            yield from self._answered(_reader(self.models, self.provider, cores), some)

    def _row(self, file: Path, provider: str, threads: int) -> list[Cell]:
        from bidaf_keras.documents.document import Document

        reader = _reader(self.models, provider, threads)
        try:
            document = Document.from_file(file, self.encoding)
        except BiDAFError as error:
            return self.error_row(str(file), str(error))
        return next(self._answered(reader, [document]))

    def _answered(self, reader: "Reader", documents: Sequence["Document"]) -> Iterator[list[Cell]]:
        pairs = [(question, document) for document in documents for question in self.questions]
        answers = iter(reader.answer_many(pairs, min_score=self.min_score))
        for document in documents:
            own = islice(answers, len(self.questions))
            yield [document.source, *(cell for answer in own for cell in _cells(answer)), None]


def _cells(answer: "Answer") -> list[Cell]:
    if not answer.answer:
        return [None] * (1 + len(_DETAILS))
    return [answer.answer, round(answer.score, _SCORE_DIGITS), answer.page, answer.sentence]


@cache
def _reader(models: tuple[str, ...], provider: str, threads: int) -> "Reader":
    return load_reader(models, provider=provider, threads=threads)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and reports it once
    show_log()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever after their parent was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
