"""Progress, reported through `logging`. The command line draws it as bars."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

_log = logging.getLogger(__name__)


class Step(NamedTuple):
    """What a progress record carries as its `step` attribute."""

    label: str
    done: int
    total: int
    detail: str = ""
    is_last: bool = False


class Progress:
    """Logs how far a long piece of work is, at the DEBUG level."""

    def __init__(self, label: str, total: int, done: int = 0) -> None:
        self._step = Step(label, done, total)

    def __enter__(self) -> "Progress":
        self._report()
        return self

    def __exit__(self, *error: object) -> None:
        self._step = self._step._replace(is_last=True)
        self._report()

    def update(self, done: int, detail: str = "") -> None:
        self._step = self._step._replace(done=done, detail=detail)
        self._report()

    def _report(self) -> None:
        step = self._step
        _log.debug("%s: %d of %d", step.label, step.done, step.total, extra={"step": step})


@contextmanager
def without_log(logger: str, text: str) -> Iterator[None]:
    """Drop a library's log lines that contain `text`."""

    def keep(record: logging.LogRecord) -> bool:
        return text not in record.getMessage()

    logging.getLogger(logger).addFilter(keep)
    try:
        yield
    finally:
        logging.getLogger(logger).removeFilter(keep)
