"""Notes and progress bars, all on standard error."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

_SECONDS_BETWEEN_LINES = 30


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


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


class ProgressBar:
    """A bar with the time left in a terminal, and an occasional line in a log."""

    def __init__(self, label: str, total: int, done: int = 0) -> None:
        from rich import progress
        from rich.console import Console

        self._label, self._total, self._done_at_start = label, total, done
        self._started = self._last_line = time.monotonic()
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task(label, total=total, completed=done)
        self._in_terminal = sys.stderr.isatty()

    def __enter__(self) -> "ProgressBar":
        if self._in_terminal:
            self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._in_terminal:
            self._bar.stop()

    def update(self, done: int, detail: str = "") -> None:
        label = f"{self._label} ({detail})" if detail else self._label
        now = time.monotonic()
        if self._in_terminal:
            self._bar.update(self._task, completed=done, description=label)
        elif now - self._last_line >= _SECONDS_BETWEEN_LINES and done > self._done_at_start:
            left = (now - self._started) * (self._total - done) / (done - self._done_at_start)
            note(f"{label}: {done:,} of {self._total:,}, {timedelta(seconds=round(left))} left")
            self._last_line = now
