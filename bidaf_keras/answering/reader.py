"""The public way to ask questions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

from bidaf_keras.answering import pipeline
from bidaf_keras.answering.answers import Answer, no_answer, to_answers
from bidaf_keras.answering.ensemble import Ensemble, members_of, open_model
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.pairs import CheckedPairs, plain_context
from bidaf_keras.answering.requests import Context
from bidaf_keras.answering.search import SearchResult, search
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.loading import ModelSource, RuntimeOptions, portable_source
from bidaf_keras.storage.model_data import Calibration
from bidaf_keras.support.cores import available_cores

if TYPE_CHECKING:
    from bidaf_keras.data.examples import Example

Pairs = Iterable[tuple[str, Context] | Mapping[str, Any]]
OnError = Literal["raise", "skip"]


class Reader:
    """Answers questions about texts. Make one with `Reader.load`, and keep it.

    A context is a string, a `Document`, a list or a pandas column of either, or a `Collection`. Threads may share a
    reader. One that is pickled, as multiprocessing and Spark do, loads its model again from the same place.

    >>> reader = Reader.load()
    >>> reader.answer("How tall is it?", "The lighthouse stands 41 metres tall.").answer
    '41 metres'
    """

    def __init__(self, finder: SpanFinder) -> None:
        self.finder = finder  # for the other parts of this package; no part of the public interface
        self._loaded_with: tuple[list[ModelSource], int | None, RuntimeOptions] | None = None
        self._own_calibration: Calibration | None = None

    @classmethod
    def load(
        cls,
        model: "ModelSource | Sequence[ModelSource]" = "bundled",
        *,
        threads: int | None = None,
        provider: str = "auto",
        timeout: float = 30.0,
        retries: int = 2,
    ) -> "Reader":
        """Load a model.

        Args:
            model: "bundled", or "deep", which is slower and more often right. Or a model folder, an export, a
                .keras file, or the REST address of a TF Serving server.
                Or a model in memory: a `BiDAF`, or your own Keras model with a `vocabulary` attribute.
                A list of them is an ensemble, which averages their logits.
            threads: How many batches `answer_many` runs at once; by default one for each core.
            provider: Where ONNX Runtime computes: "cpu", "cuda", or "auto" for CUDA where it works.
            timeout: Seconds to wait for a server's reply, in each attempt.
            retries: How often to ask again when a server is busy or out of reach.
        """
        if threads is not None and threads < 1:
            raise BiDAFError(f"threads must be at least 1. Received: threads={threads}")
        models = list(model) if isinstance(model, list | tuple) else [model]
        return cls._open(models, threads, RuntimeOptions(provider, timeout, retries))  # type: ignore[arg-type]

    @classmethod
    def _open(
        cls,
        models: list[ModelSource],
        threads: int | None,
        options: RuntimeOptions,
        calibration: Calibration | None = None,
    ) -> "Reader":
        runtimes = [open_model(model, options) for model in models]
        runtime = runtimes[0] if len(runtimes) == 1 and not calibration else Ensemble(runtimes, calibration)
        reader = cls(SpanFinder(runtime, threads or available_cores()))
        reader._loaded_with = (list(map(portable_source, models)), threads, options)
        reader._own_calibration = calibration
        return reader

    def __reduce__(self) -> tuple[Any, ...]:
        if self._loaded_with is None:
            raise TypeError("Only a Reader from Reader.load can be pickled.")
        return self._open, (*self._loaded_with, self._own_calibration)

    def calibrated(self, examples: "Iterable[Example]") -> "Reader":
        """A reader with the same models, whose scores are fitted to these examples. Pickling keeps the fit.

        This is how an ensemble gets a calibration of its own. To store one with a single model, use `calibrate`.

        Args:
            examples: At least 50 questions with answers, which no model was trained on.

        >>> from bidaf_keras import Example
        >>> examples = [Example("Who won?", f"Ann won race {number}.", ("Ann",)) for number in range(50)]
        >>> Reader.load().calibrated(examples).answer("Who won?", "Ann won the final.").score > 0.5
        True
        """
        from bidaf_keras.answering.calibration import fit_or_refuse

        calibration = fit_or_refuse(self.finder, examples)
        reader = Reader(SpanFinder(Ensemble(members_of(self.finder.runtime), calibration), self.finder.threads))
        reader._loaded_with, reader._own_calibration = self._loaded_with, calibration
        return reader

    def answer(self, question: str, context: Context, *, min_score: float = 0.0) -> Answer:
        """The best answer.

        Args:
            question: A question, or a few keywords.
            context: The text or texts to look in, of any length.
            min_score: Below this score, the result is "no answer": an `Answer` whose text is "".

        >>> Reader.load().answer("Who designed it?", ["It opened in May.", "It was designed by Ann Reed."]).document
        1
        """
        return self.top_answers(question, context, k=1, min_score=min_score)[0]

    def top_answers(self, question: str, context: Context, k: int = 3, *, min_score: float = 0.0) -> list[Answer]:
        """Up to k different answers, best first. If none reaches `min_score`, the list holds "no answer".

        The first is the one that `answer` gives.

        Args:
            question: A question, or a few keywords.
            context: The text or texts to look in. The best passages of k different texts are among those read.
            k: The most answers to give.
            min_score: Answers that score lower are left out.

        >>> texts = ["The mill opened in 1934.", "The mill opened again in 1967."]
        >>> sorted(one.answer for one in Reader.load().top_answers("When did the mill open?", texts, k=2))
        ['1934', '1967']
        """
        _check_k(k)
        _check_min_score(min_score)
        return to_answers(self.finder.find(question, plain_context(context), k), self.finder.runtime, min_score)

    def search(self, question: str, context: Context, k: int = 5) -> list[SearchResult]:
        """The best k passages, or all if there are fewer. Each has its place, and the words in it that answer best.

        Args:
            question: A question, or a few keywords.
            context: The text or texts to look in.
            k: The most passages to give.

        >>> texts = ["The mill grinds oats.", "The yard opened in 1967."]
        >>> best = Reader.load().search("When did the yard open?", texts)[0]
        >>> best.text, best.answer.answer
        ('The yard opened in 1967.', '1967')
        """
        return search(self.finder, question, plain_context(context), k)

    @overload
    def answer_many(
        self, pairs: Pairs, *, k: None = None, min_score: float = 0.0, on_error: OnError = "raise"
    ) -> list[Answer]: ...

    @overload
    def answer_many(
        self, pairs: Pairs, *, k: int, min_score: float = 0.0, on_error: OnError = "raise"
    ) -> list[list[Answer]]: ...

    def answer_many(
        self, pairs: Pairs, *, k: int | None = None, min_score: float = 0.0, on_error: OnError = "raise"
    ) -> list[Answer] | list[list[Answer]]:
        """The answer to each (question, context) pair, in order. Much faster than one call a pair.

        Args:
            pairs: Questions, each with its context: as pairs, as dicts with the keys "question" and "context", or as
                a pandas data frame with those columns. A context that several neighbours share is prepared once.
            k: If given, each pair gets a list of up to k answers, as from `top_answers`.
            min_score: As for `answer`.
            on_error: With "skip", a bad pair, such as one with an empty cell, gets "no answer" and a logged warning.
                With "raise", it raises an error that names the pair's position, or a data frame's row.

        >>> text = "The mill opened in 1934. The yard opened in 1967."
        >>> pairs = [("When did the mill open?", text), ("When did the yard open?", text)]
        >>> [one.answer for one in Reader.load().answer_many(pairs)]
        ['1934', '1967']
        """
        count = 1 if k is None else k
        _check_k(count)
        _check_min_score(min_score)
        checked = CheckedPairs(pairs, on_error)
        answered = [to_answers(one, self.finder.runtime, min_score) for one in self.finder.find_many(checked, count)]
        remaining, skipped = iter(answered), set(checked.skipped)
        lists = [[no_answer()] if row in skipped else next(remaining) for row in range(len(answered) + len(skipped))]
        return [answers[0] for answers in lists] if k is None else lists

    def __call__(
        self,
        question: Any = None,
        context: Any = None,
        *more: Mapping[str, Any],
        top_k: int | None = None,
        topk: int | None = None,
        handle_impossible_answer: bool = False,
        **ignored: Any,
    ) -> Any:
        """Answer as the question-answering pipeline of the transformers library did.

        The result is a dict with `score`, `start`, `end` and `answer`, or a list of them if `top_k` is above 1.
        Several questions give a list with one result for each.

        Args:
            question: A question, or a list or column of them. Or a dict of a question and its context, a list of such
                dicts, or a data frame with those columns.
            context: One context for all the questions, or a list with one for each.
            more: Further dicts, where the first two arguments are dicts.
            top_k: The most answers to give to a question; by default 1.
            topk: The pipeline's older name for `top_k`.
            handle_impossible_answer: Give the answer "" in place of those that score below 0.5.
            ignored: The pipeline's settings for word pieces and batches, such as `doc_stride` and `max_answer_len`.

        >>> result = Reader.load()(question="How tall is it?", context="The lighthouse stands 41 metres tall.")
        >>> result["answer"], result["start"], result["end"]
        ('41 metres', 22, 31)
        """
        pairs = pipeline.pairs(question, context, more, ignored)
        k = next((count for count in (top_k, topk) if count is not None), 1)
        min_score = pipeline.POSSIBLE_FROM if handle_impossible_answer else 0.0
        if len(pairs) == 1:
            found = [self.top_answers(*pairs[0], k=k, min_score=min_score)]
        else:
            found = self.answer_many(pairs, k=k, min_score=min_score)
        results = [pipeline.result(answers, pair, k) for answers, pair in zip(found, pairs, strict=True)]
        return results[0] if len(results) == 1 else results


def _check_k(k: int) -> None:
    if k < 1:
        raise BiDAFError(f"k must be at least 1. Received: k={k}")


def _check_min_score(min_score: float) -> None:
    if not 0 <= min_score <= 1:
        raise BiDAFError(f"min_score must be between 0 and 1. Received: min_score={min_score}")
