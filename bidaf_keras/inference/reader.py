"""The public way to ask questions."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from bidaf_keras import storage
from bidaf_keras.errors import BiDAFError
from bidaf_keras.inference.calibration import score
from bidaf_keras.inference.finder import Candidate, Context, SpanFinder
from bidaf_keras.inference.runtime import Runtime
from bidaf_keras.settings import check_names


@dataclass(frozen=True)
class Answer:
    """A span of the context: `context[start:end] == answer`. No answer is "" with a score and offsets of 0.

    Attributes:
        score: From 0 to 1, the estimated chance that the answer is right.
        source: The `source` of the Document that holds the answer, if it has one.
        sentence: The sentence around the answer, which begins at `sentence_start` in the same text.
    """

    answer: str
    score: float
    start: int
    end: int
    source: str | None = None
    sentence: str = ""
    sentence_start: int = 0


NO_ANSWER = Answer("", 0.0, 0, 0)


class Reader:
    """Answers questions about texts. Make one with `Reader.load`; threads may share it.

    A context is a string, a `Document`, or a list of either. Below `min_score`, the reader gives no answer.
    """

    def __init__(self, finder: SpanFinder) -> None:
        self._finder = finder

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = "bundled",
        *,
        threads: int | None = None,
        provider: str = "auto",
        timeout: float = 30.0,
        retries: int = 2,
    ) -> "Reader":
        """Load the bundled model, a model folder or an export, or connect to a TF Serving REST address.

        Args:
            threads: How many batches `answer_many` runs at once; by default one for each core.
            provider: Where ONNX Runtime computes: "cpu", "cuda", or "auto" for CUDA where it works.
            timeout: Seconds to wait for a server's reply.
            retries: How often to ask again when a server is busy or out of reach.
        """
        check_names([provider], ("auto", "cpu", "cuda"), "provider")
        if (threads is not None and threads < 1) or timeout <= 0 or retries < 0:
            raise BiDAFError(
                "threads and timeout must be above 0, and retries at least 0. "
                f"Received: threads={threads}, timeout={timeout}, retries={retries}"
            )
        return cls(SpanFinder(_open_runtime(model, provider, timeout, retries), threads or _cores()))

    def answer(self, question: str, context: Context, *, min_score: float = 0.0) -> Answer:
        return self.top_answers(question, context, k=1, min_score=min_score)[0]

    def top_answers(self, question: str, context: Context, k: int = 3, *, min_score: float = 0.0) -> list[Answer]:
        """Up to k answers that do not overlap, best first. If there is none, the list holds "no answer"."""
        if k < 1:
            raise BiDAFError(f"k must be at least 1. Received: k={k}")
        _check_min_score(min_score)
        return self._answers(self._finder.find(question, context, k), min_score)

    def answer_many(self, pairs: Iterable[tuple[str, Context]], *, min_score: float = 0.0) -> list[Answer]:
        """The answer to each (question, context) pair, in order. Much faster than one call a pair."""
        _check_min_score(min_score)
        return [self._answers([best], min_score)[0] for best in self._finder.find_many(pairs)]

    def _answers(self, candidates: list[Candidate], min_score: float) -> list[Answer]:
        runtime = self._finder.runtime
        answers: list[Answer] = []
        for candidate in candidates:
            # The order is the model's, so a later answer never scores above an earlier one.
            chance = min(score(candidate.evidence, runtime.calibration), answers[-1].score if answers else 1.0)
            if chance < min_score or (runtime.config.no_answer and candidate.evidence.logit <= 0):
                break
            document = candidate.passage.document
            first, last = document._sentence(candidate.start, candidate.end)
            sentence = document.text[first:last]
            answers.append(
                Answer(candidate.text, chance, candidate.start, candidate.end, document.source, sentence, first)
            )
        return answers or [NO_ANSWER]


def _check_min_score(min_score: float) -> None:
    if not 0 <= min_score <= 1:
        raise BiDAFError(f"min_score must be between 0 and 1. Received: min_score={min_score}")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _stored(model: str | os.PathLike[str]) -> storage.StoredModel | None:
    is_remote = isinstance(model, str) and model.lower().startswith(("http://", "https://"))
    return None if is_remote else storage.StoredModel.open(model)


def needs_framework(model: str) -> bool:
    stored = _stored(model)
    return stored is not None and not stored.has(storage.ONNX_GRAPH)


def _open_runtime(model: str | os.PathLike[str], provider: str, timeout: float, retries: int) -> Runtime:
    stored = _stored(model)
    if stored and stored.has(storage.ONNX_GRAPH):
        from bidaf_keras.inference.onnx_runtime import OnnxRuntime

        return OnnxRuntime(stored, provider)
    if provider == "cuda":
        raise BiDAFError(f"CUDA was asked for, but only ONNX Runtime has providers and {model} has no ONNX graph.")
    if stored is None:
        from bidaf_keras.inference.rest_runtime import RestRuntime

        return RestRuntime(str(model), timeout, retries)
    if stored.kind == "saved_model":
        from bidaf_keras.inference.saved_model_runtime import SavedModelRuntime

        return SavedModelRuntime(stored)
    from bidaf_keras.inference.keras_runtime import KerasRuntime
    from bidaf_keras.model import BiDAF

    return KerasRuntime(BiDAF.load(model), stored.manifest.get("calibration"))
