"""The public way to ask questions."""

import os
from collections.abc import Iterable
from typing import Any

from bidaf_keras.answering.answers import Answer, to_answers
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.requests import Context
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.loading import ModelSource, RuntimeOptions, open_runtime, portable_source


class Reader:
    """Answers questions about texts. Make one with `Reader.load`, and keep it.

    A context is a string, a `Document`, or a list of either. Threads may share a reader. One that is pickled, as
    multiprocessing and Spark do, loads its model again from the same place.

    >>> reader = Reader.load()
    >>> reader.answer("How tall is it?", "The lighthouse stands 41 metres tall.").answer
    '41 metres'
    """

    def __init__(self, finder: SpanFinder) -> None:
        self._finder = finder
        self._loaded_with: tuple[ModelSource, int | None, RuntimeOptions] | None = None

    @classmethod
    def load(
        cls,
        model: ModelSource = "bundled",
        *,
        threads: int | None = None,
        provider: str = "auto",
        timeout: float = 30.0,
        retries: int = 2,
    ) -> "Reader":
        """Load a model.

        Args:
            model: "bundled", a model folder, an export, or the REST address of a TF Serving server.
            threads: How many batches `answer_many` runs at once; by default one for each core.
            provider: Where ONNX Runtime computes: "cpu", "cuda", or "auto" for CUDA where it works.
            timeout: Seconds to wait for a server's reply.
            retries: How often to ask again when a server is busy or out of reach.
        """
        if threads is not None and threads < 1:
            raise BiDAFError(f"threads must be at least 1. Received: threads={threads}")
        return cls._open(model, threads, RuntimeOptions(provider, timeout, retries))

    @classmethod
    def _open(cls, model: ModelSource, threads: int | None, options: RuntimeOptions) -> "Reader":
        reader = cls(SpanFinder(open_runtime(model, options), threads or available_cores()))
        reader._loaded_with = (portable_source(model), threads, options)
        return reader

    def __reduce__(self) -> tuple[Any, ...]:
        if self._loaded_with is None:
            raise TypeError("Only a Reader from Reader.load can be pickled.")
        return self._open, self._loaded_with

    def answer(self, question: str, context: Context, *, min_score: float = 0.0) -> Answer:
        """The best answer.

        Args:
            question: A question, or a few keywords.
            context: The text or texts to look in, of any length.
            min_score: Below this score, the result is "no answer": an `Answer` whose text is "".
        """
        return self.top_answers(question, context, k=1, min_score=min_score)[0]

    def top_answers(self, question: str, context: Context, k: int = 3, *, min_score: float = 0.0) -> list[Answer]:
        """Up to k different answers, best first. If none reaches `min_score`, the list holds "no answer"."""
        if k < 1:
            raise BiDAFError(f"k must be at least 1. Received: k={k}")
        _check_min_score(min_score)
        return to_answers(self._finder.find(question, context, k), self._finder.runtime, min_score)

    def answer_many(self, pairs: Iterable[tuple[str, Context]], *, min_score: float = 0.0) -> list[Answer]:
        """The answer to each (question, context) pair, in order. Much faster than one call a pair."""
        _check_min_score(min_score)
        return [to_answers([best], self._finder.runtime, min_score)[0] for best in self._finder.find_many(pairs)]


def finder_of(reader: Reader) -> SpanFinder:
    """For the parts of this package that need more than answers."""
    return reader._finder  # noqa: SLF001  (this module's own class)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _check_min_score(min_score: float) -> None:
    if not 0 <= min_score <= 1:
        raise BiDAFError(f"min_score must be between 0 and 1. Received: min_score={min_score}")
