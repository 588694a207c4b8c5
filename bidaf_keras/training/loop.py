"""Runs `model.fit` from any step to the end, with averaging, validation and checkpoints."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bidaf_keras.backend import is_jax, keras
from bidaf_keras.errors import BiDAFError
from bidaf_keras.fitting.batch_maker import BatchMaker
from bidaf_keras.fitting.feeding import for_backend
from bidaf_keras.model import BiDAF
from bidaf_keras.training.checkpoints import save_checkpoint
from bidaf_keras.training.devices import Devices
from bidaf_keras.training.optimizers import WeightAverage
from bidaf_keras.training.reporting import Reporter
from bidaf_keras.training.run_state import RunState


class _EpochPart(NamedTuple):
    """Where in its epoch a call of `fit` began. Only a resumed run begins after step 0."""

    epoch: int
    first_step: int
    earlier_loss_sum: float


class _RestOfEpoch(keras.utils.PyDataset):
    """An epoch's batches from `first` on. Keras may restart it without moving to the next epoch."""

    def __init__(self, batches: BatchMaker, epoch: int, first: int) -> None:
        super().__init__()
        if batches.epoch != epoch:
            batches.start_epoch(epoch)
        self._batches, self._first = batches, first

    def __len__(self) -> int:
        return len(self._batches) - self._first

    def __getitem__(self, index: int) -> Any:
        return for_backend(self._batches.batch(self._first + index))


@dataclass
class TrainingLoop:
    model: BiDAF
    batches: BatchMaker
    average: WeightAverage
    state: RunState
    devices: Devices
    reporter: Reporter
    validate: Callable[[], dict[str, float]]
    checkpoint: Path
    checkpoint_seconds: float
    should_stop: Callable[[], bool]

    def run(self, epochs: int) -> bool:
        """Train, and say whether the last epoch was reached before a stop was asked for."""
        self._clock = self._last_checkpoint = time.monotonic()
        self._stopping = False
        try:
            while len(self.state.history) < epochs and not self._stopping:
                self._run_epoch(len(self.state.history))
                self._save()
        except FloatingPointError:
            kept = f"The last good checkpoint is {self.checkpoint}" if self.checkpoint.exists() else "Nothing was saved"
            raise BiDAFError(
                f"The loss stopped being finite after {self.state.steps_done:,} steps. {kept}. "
                "Start again with a lower learning rate, or in float32."
            ) from None
        return len(self.state.history) == epochs

    def _run_epoch(self, epoch: int) -> None:
        state, steps = self.state, len(self.batches)
        first = state.steps_done - epoch * steps
        if first < steps:
            after_step = partial(self._after_step, _EpochPart(epoch, first, state.epoch_loss_sum))
            callback = keras.callbacks.LambdaCallback(on_train_batch_end=after_step)
            self.model.fit(_RestOfEpoch(self.batches, epoch, first), shuffle=False, verbose=0, callbacks=[callback])
        if state.steps_done == (epoch + 1) * steps:
            self._save()  # validation takes a while, and need not put the epoch at risk
            mean_loss = state.epoch_loss_sum / self.batches.full_batches(steps)
            results = {"epoch": epoch + 1, "loss": mean_loss} | self.validate()
            state.history.append(results)
            state.epoch_loss_sum = 0.0
            self.reporter.epoch(state.steps_done, results)

    def _after_step(self, part: _EpochPart, batch: int, logs: dict[str, float]) -> None:
        if not math.isfinite(logs["loss"]):
            raise FloatingPointError
        if is_jax():
            self.model.state_sync()  # Keras keeps the newest weights outside the model while it trains
        state = self.state
        state.steps_done += 1
        self.average.update(state.steps_done)

        # Keras logs the mean over this part's examples. A short batch counts by its share of a full one.
        seen = self.batches.full_batches(part.first_step + batch + 1)
        state.epoch_loss_sum = part.earlier_loss_sum + float(logs["loss"]) * (seen - part.first_step)
        self.reporter.step(state.steps_done, part.epoch + 1, state.epoch_loss_sum / seen)

        # Workers must stop at the same step, or the others would wait for ever.
        self._stopping = self.devices.any(self.should_stop())
        self.model.stop_training = self._stopping
        if time.monotonic() - self._last_checkpoint >= self.checkpoint_seconds:
            self._save()

    def _save(self) -> None:
        now = time.monotonic()
        self.state.seconds += now - self._clock
        self._clock = self._last_checkpoint = now
        if self.devices.is_chief:
            save_checkpoint(self.checkpoint, self.state, self.model, self.average)
