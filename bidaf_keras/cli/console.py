"""Shows the library's log on standard error: messages as lines, and progress as a bar."""

import logging
import os
import re
import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import TextIO

from bidaf_keras.support.progress import Step

_SECONDS_BETWEEN_LINES = 30
_SECONDS_BEFORE_BAR = 0.5
_CONTROL_CHARACTER = re.compile(r"[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """`text` with its control characters spelled out, since a terminal would obey them."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)


def note(message: str) -> None:
    """One line on standard error. Work goes on if nobody reads it any more."""
    try:
        print(visible(message), file=sys.stderr, flush=True)
    except OSError:
        discard_output(sys.stderr)


def print_path(path: Path) -> None:
    """A script gets the path as it is, and a terminal gets it without control characters."""
    print(visible(str(path)) if sys.stdout.isatty() else path)


def discard_output(stream: TextIO) -> None:
    """For a stream that cannot be written to. Python would otherwise try again as it exits, and complain."""
    with Path(os.devnull).open("wb") as sink:
        os.dup2(sink.fileno(), stream.fileno())


def show_log() -> None:
    logger = logging.getLogger("bidaf_keras")
    logger.handlers = [_ConsoleHandler()]
    logger.setLevel(logging.DEBUG)
    logger.propagate = False  # other libraries give the root logger handlers of their own


class _ConsoleHandler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._displays: dict[str, _Bar | _Lines] = {}

    def emit(self, record: logging.LogRecord) -> None:
        step: Step | None = getattr(record, "step", None)
        if step is None:
            if record.levelno >= logging.INFO:
                note(record.getMessage())
            return
        if step.label not in self._displays:
            self._displays[step.label] = _Bar() if sys.stderr.isatty() else _Lines(step)
        self._displays[step.label].show(step)
        if step.is_last:
            del self._displays[step.label]


def _title(step: Step) -> str:
    return visible(f"{step.label} ({step.detail})" if step.detail else step.label)


class _Bar:
    """For a terminal. It appears only once the work has taken a moment, so quick commands never load rich."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._is_drawn = False

    def show(self, step: Step) -> None:
        if not self._is_drawn:
            if time.monotonic() - self._started < _SECONDS_BEFORE_BAR:
                return
            self._draw(step)
        self._bar.update(self._task, completed=step.done, description=_title(step))
        if step.is_last:
            self._bar.stop()

    def _draw(self, step: Step) -> None:
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task(_title(step), total=step.total, completed=step.done)
        self._bar.start()
        self._is_drawn = True


class _Lines:
    """For a log file: now and then a line with the time left."""

    def __init__(self, first: Step) -> None:
        self._done_at_start = first.done
        self._started = self._last_line = time.monotonic()

    def show(self, step: Step) -> None:
        now, done_since_start = time.monotonic(), step.done - self._done_at_start
        if now - self._last_line < _SECONDS_BETWEEN_LINES or done_since_start <= 0:
            return
        seconds_left = (now - self._started) * (step.total - step.done) / done_since_start
        note(f"{_title(step)}: {step.done:,} of {step.total:,}, {timedelta(seconds=round(seconds_left))} left")
        self._last_line = now
