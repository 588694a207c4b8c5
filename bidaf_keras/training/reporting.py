"""What a run shows: progress, TensorBoard logs and a learning curve."""

import io
import logging
import time
from importlib.util import find_spec
from pathlib import Path
from types import TracebackType
from typing import Any

from bidaf_keras.support.progress import Progress

_log = logging.getLogger(__name__)

_LOG_EVERY_STEPS = 20


class Reporter:
    """Reports one run. Without a `log_folder`, as on workers other than the chief, it writes no file."""

    def __init__(self, log_folder: Path | None, steps_done: int, total_steps: int) -> None:
        self._bar = Progress("Training", total_steps, steps_done)
        self._events: Any = None
        if log_folder is not None and find_spec("tensorboard") is not None:
            # TensorBoard's own writer, because tf.summary would need TensorFlow on the torch backend.
            from tensorboard.summary.writer.event_file_writer import EventFileWriter

            self._events = EventFileWriter(str(log_folder))

    def __enter__(self) -> "Reporter":
        self._bar.__enter__()
        return self

    def __exit__(self, *error: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._bar.__exit__()
        if self._events:
            self._events.close()

    def step(self, steps_done: int, epoch: int, mean_loss: float) -> None:
        self._bar.update(steps_done, f"epoch {epoch}, loss {mean_loss:.3f}")
        if steps_done % _LOG_EVERY_STEPS == 0:
            self._log(steps_done, {"running_loss": mean_loss})

    def epoch(self, steps_done: int, results: dict[str, float]) -> None:
        scores = {name: value for name, value in results.items() if name != "epoch"}
        _log.info(f"Epoch {results['epoch']}: " + ", ".join(f"{name} {value:.2f}" for name, value in scores.items()))
        self._log(steps_done, scores)

    def _log(self, step: int, scalars: dict[str, float]) -> None:
        if self._events:
            from tensorboard.compat.proto.event_pb2 import Event
            from tensorboard.compat.proto.summary_pb2 import Summary

            values = [Summary.Value(tag=name, simple_value=value) for name, value in scalars.items()]
            self._events.add_event(Event(wall_time=time.time(), step=step, summary=Summary(value=values)))
            self._events.flush()


def remove_event_files(log_folder: Path) -> None:
    """An earlier run's curves would be drawn over a new one's. Whatever else is in the folder stays."""
    for path in log_folder.glob("events.out.tfevents.*"):
        if not path.name.endswith(".v2"):  # those are from tf.summary, so not ours
            path.unlink()


def learning_curve(history: list[dict[str, float]]) -> bytes | None:
    """A PNG picture."""
    if find_spec("matplotlib") is None:
        _log.info("matplotlib is not installed, so no learning curve was drawn.")
        return None
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    panels = {"Training loss": {"loss": "loss"}}
    if any("f1" in epoch for epoch in history):
        panels["Validation, averaged weights (%)"] = {"f1": "F1", "exact_match": "exact match"}
    figure = Figure(figsize=(4.5 * len(panels), 3.2), layout="constrained")
    for axes, (title, series) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        for name, label in series.items():
            epochs = [epoch for epoch in history if name in epoch]
            axes.plot([epoch["epoch"] for epoch in epochs], [epoch[name] for epoch in epochs], "o-", label=label)
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
        axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()
