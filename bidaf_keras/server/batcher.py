"""A bounded queue, and the threads that empty it in batches."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

# Larger batches save little more, and each job waits for the whole of its batch.
MAX_BATCH_JOBS = 8
LONGEST_WAIT_SECONDS = 20.0
_SECONDS_TO_STOP = 2.0


class OverloadedError(Exception):
    """The queue has no room for a job, or did not get to it in time."""


class _Waiting(NamedTuple, Generic[Job]):
    job: Job
    is_heavy: bool
    since: float


class Batcher(Generic[Job, Result]):
    """A free thread takes what is waiting at once, so batches form only while all threads are busy.

    A heavy job runs alone, and only one at a time, which leaves the other threads to the light ones. That costs
    little, because what makes a job heavy is Python code, and that runs on one thread at a time anyway.
    """

    def __init__(self, run: Callable[[list[Job]], Sequence[Result]], threads: int, capacity: int) -> None:
        self._run = run
        self._capacity = capacity
        self._waiting: dict[Future[Result], _Waiting[Job]] = {}  # in order of arrival
        self._changed = threading.Condition()
        self._is_heavy_running = False
        self._is_closed = False
        self._threads = [threading.Thread(target=self._work, name="bidaf-worker", daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    def depth(self) -> int:
        return len(self._waiting)

    def check_room(self) -> None:
        if self.depth() >= self._capacity:
            raise OverloadedError(f"The service is busy: {self._capacity:,} requests are waiting. Try again shortly.")

    def submit(self, job: Job, is_heavy: bool = False) -> Future[Result]:
        """Cancelling the future frees the job's place, unless it has begun."""
        future: Future[Result] = Future()
        with self._changed:
            self.check_room()
            self._waiting[future] = _Waiting(job, is_heavy, time.monotonic())
            self._changed.notify()
        future.add_done_callback(self._forget)
        return future

    def close(self) -> None:
        """Stop the threads once nothing is waiting."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _forget(self, future: Future[Result]) -> None:
        with self._changed:
            self._waiting.pop(future, None)

    def _work(self) -> None:
        while self._run_next_batch():
            pass

    def _run_next_batch(self) -> bool:
        with self._changed:
            while not (futures := self._next_batch()):
                if self._is_closed:
                    return False
                self._changed.wait()
            batch = {future: self._waiting.pop(future) for future in futures}
            is_heavy = batch[futures[0]].is_heavy
            self._is_heavy_running |= is_heavy
            if self._waiting:
                self._changed.notify()

        self._complete({future: waiting.job for future, waiting in batch.items() if _begins(future, waiting.since)})
        if is_heavy:
            with self._changed:
                self._is_heavy_running = False
        return True

    def _next_batch(self) -> list[Future[Result]]:
        oldest = next(iter(self._waiting), None)
        if oldest and self._waiting[oldest].is_heavy and not self._is_heavy_running:
            return [oldest]
        fair_share = math.ceil(len(self._waiting) / len(self._threads))
        light = (future for future, waiting in self._waiting.items() if not waiting.is_heavy)
        return list(islice(light, min(fair_share, MAX_BATCH_JOBS)))

    def _complete(self, jobs: dict[Future[Result], Job]) -> None:
        try:
            results = self._run(list(jobs.values())) if jobs else []
        except Exception as error:
            for future in jobs:
                future.set_exception(error)
        else:
            for future, result in zip(jobs, results, strict=True):
                future.set_result(result)


def _begins(future: Future, waiting_since: float) -> bool:
    if not future.set_running_or_notify_cancel():
        return False
    if time.monotonic() - waiting_since > LONGEST_WAIT_SECONDS:
        cause = f"The service is busy: this request waited over {LONGEST_WAIT_SECONDS:g} s. Try again shortly."
        future.set_exception(OverloadedError(cause))
        return False
    return True
