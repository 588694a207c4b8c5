"""Has a runtime read the passages of one request, or of many at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from bidaf_keras.answering.candidates import Candidate, best_candidates
from bidaf_keras.answering.requests import Context, Request, make_request, make_requests
from bidaf_keras.answering.settings import ChoiceSettings, settings_for
from bidaf_keras.runtimes.batching import in_row_order, length_batches, run_batches
from bidaf_keras.runtimes.runtime import Logits, Runtime

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_QUESTIONS_AT_ONCE = 256


class _Running(NamedTuple):
    """Requests whose batches have been handed to the threads."""

    requests: list[Request]
    batches: list[list[int]]
    results: "list[Future[list[Logits]]]"


class SpanFinder:
    """Holds no state between calls, so threads can share it."""

    def __init__(self, runtime: Runtime, threads: int = 1, settings: ChoiceSettings | None = None) -> None:
        self.runtime = runtime
        self.threads = threads
        self._settings = settings

    @property
    def settings(self) -> ChoiceSettings:
        """Looked up each time, since a server may move to another model."""
        return self._settings or settings_for(self.runtime.config, self.runtime.calibration)

    def request(self, question: str, context: Context, k: int = 1) -> Request:
        return make_request(question, context, self.runtime.config, self.settings, k)

    def read(self, requests: Sequence[Request]) -> list[list[Logits]]:
        """The logits of each request's passages, computed on this thread in shared batches."""
        pairs = [pair for request in requests for pair in request.pairs()]
        return _by_request(requests, run_batches(self.runtime.logits, pairs, length_batches(pairs)))

    def find(self, question: str, context: Context, k: int = 1) -> list[Candidate]:
        """Up to k spans that do not overlap, best first."""
        request = self.request(question, context, k)
        [logits] = self.read([request])
        return best_candidates(request, logits, self.runtime.config, k)

    def find_many(self, pairs: Iterable[tuple[str, Context]], k: int = 1) -> Iterator[list[Candidate]]:
        """The same for each (question, context), in order."""
        from concurrent.futures import ThreadPoolExecutor

        requests = make_requests(pairs, self.runtime.config, self.settings, k)
        pool = ThreadPoolExecutor(self.threads)
        try:
            # The next questions are tokenised, and the previous ones decoded, while the model runs.
            previous = _Running([], [], [])
            while chunk := list(islice(requests, _QUESTIONS_AT_ONCE)):
                current = self._start(chunk, pool)
                yield from self._finish(previous, k)
                previous = current
            yield from self._finish(previous, k)
        finally:
            pool.shutdown(cancel_futures=True)

    def _start(self, requests: list[Request], pool: "Executor") -> _Running:
        pairs = [pair for request in requests for pair in request.pairs()]
        batches = length_batches(pairs)
        results = [pool.submit(self.runtime.logits, [pairs[row] for row in batch]) for batch in batches]
        return _Running(requests, batches, results)

    def _finish(self, running: _Running, k: int) -> Iterator[list[Candidate]]:
        rows = in_row_order(running.batches, [result.result() for result in running.results])
        for request, logits in zip(running.requests, _by_request(running.requests, rows), strict=True):
            yield best_candidates(request, logits, self.runtime.config, k)


def _by_request(requests: Sequence[Request], rows: list[Logits]) -> list[list[Logits]]:
    remaining = iter(rows)
    return [list(islice(remaining, len(request.hits))) for request in requests]
