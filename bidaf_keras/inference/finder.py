"""Chooses passages, has the runtime read them, and merges their spans into one ranked list."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from bidaf_keras.errors import BiDAFError
from bidaf_keras.inference.decoding import best_spans, log_total
from bidaf_keras.inference.document import Document, Passage
from bidaf_keras.inference.ranking import coverage, rank
from bidaf_keras.inference.runtime import MAX_BATCH_CELLS, MAX_QUESTION_TOKENS, Logits, Pair, Runtime, Tokenized
from bidaf_keras.text.tokens import has_more_tokens

Context = str | Document | Sequence[str | Document]

MAX_QUESTION_CHARACTERS = 10_000

_PASSAGES_READ = 3
# Logits from different passages hardly compare, so the lexical score must weigh in.
_RANKING_WEIGHT = 2.0
_QUESTIONS_AT_ONCE = 256
_MAX_BATCH_ROWS = 16


class Evidence(NamedTuple):
    """What a span's score is computed from."""

    log_probability: float  # of the span within its passage
    logit: float
    coverage: float  # the share of the question's stems in the passage
    log_share: float  # of the span's passage among those that were read
    ranked: float  # 1 if the passage was chosen from several


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    start: int  # in code points of the document
    end: int  # exclusive
    evidence: Evidence

    @property
    def text(self) -> str:
        return self.passage.document.text[self.start : self.end]


class _Request(NamedTuple):
    question: Tokenized
    passages: list[Passage]
    bonuses: list[float]


class _Found(NamedTuple):
    total: float
    passage_index: int
    document: Document
    start: int
    end: int
    logit: float

    def overlaps(self, other: "_Found") -> bool:
        return self.document is other.document and self.start < other.end and other.start < self.end


class SpanFinder:
    """Holds no state between calls, so threads can share it."""

    def __init__(self, runtime: Runtime, threads: int = 1) -> None:
        self.runtime = runtime
        self._threads = threads

    def find(self, question: str, context: Context, k: int = 1) -> list[Candidate]:
        """Up to k spans that do not overlap, best first."""
        request = _request(question, _documents(context))
        pairs = [(request.question, passage.content) for passage in request.passages]
        logits: dict[int, Logits] = {}
        for rows in length_batches(pairs):
            logits.update(zip(rows, self.runtime.logits([pairs[row] for row in rows]), strict=True))
        return self._candidates(request, [logits[row] for row in range(len(pairs))], k)

    def find_many(self, pairs: Iterable[tuple[str, Context]]) -> Iterator[Candidate]:
        """The best span for each (question, context), in order."""
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(self._threads)

        def start(requests: list[_Request]) -> Iterator[Candidate]:
            rows = [(request.question, passage.content) for request in requests for passage in request.passages]
            running = [
                (batch, pool.submit(self.runtime.logits, [rows[row] for row in batch]))
                for batch in length_batches(rows)
            ]

            def finish() -> Iterator[Candidate]:
                by_row = {row: one for batch, done in running for row, one in zip(batch, done.result(), strict=True)}
                logits = (by_row[row] for row in range(len(rows)))
                for request in requests:
                    yield self._candidates(request, list(islice(logits, len(request.passages))), 1)[0]

            return finish()

        try:
            # The next questions are tokenised, and the previous ones decoded, while the model runs.
            previous: Iterator[Candidate] = iter(())
            requests = _requests(pairs)
            while chunk := list(islice(requests, _QUESTIONS_AT_ONCE)):
                current = start(chunk)
                yield from previous
                previous = current
            yield from previous
        finally:
            pool.shutdown(cancel_futures=True)

    def _candidates(self, request: _Request, logits: list[Logits], k: int) -> list[Candidate]:
        config = self.runtime.config
        found: list[_Found] = []
        leaders: list[_Found] = []
        totals = [sum(log_total(side, config.no_answer) for side in both) for both in logits]
        if not all(map(math.isfinite, totals)):
            raise BiDAFError("The model gave logits that are not finite, so its weights are damaged.")
        for index, (passage, bonus) in enumerate(zip(request.passages, request.bonuses, strict=True)):
            spans = best_spans(*logits[index], config.max_answer_tokens, k, passage.segments)
            for span in spans:
                start, end = int(passage.bounds[span.start, 0]), int(passage.bounds[span.end, 1])
                found.append(_Found(span.logit + bonus, index, passage.document, start, end, span.logit))
            leaders.append(found[-len(spans)])

        chosen: list[_Found] = []
        for one in sorted(found, key=lambda one: -one.total):
            if len(chosen) < k and not any(one.overlaps(other) for other in chosen):
                chosen.append(one)

        def candidate(one: _Found) -> Candidate:
            passage = request.passages[one.passage_index]
            # Overlapping windows that found the same span are allies, not rivals.
            allies = [it.total for it in leaders if it.passage_index == one.passage_index or it.overlaps(one)]
            evidence = Evidence(
                log_probability=one.logit - totals[one.passage_index],
                logit=one.logit,
                coverage=coverage(request.question.tokens, passage.content.tokens),
                log_share=float(np.logaddexp.reduce(allies) - np.logaddexp.reduce([it.total for it in leaders])),
                ranked=float(len(leaders) > 1),
            )
            return Candidate(passage, one.start, one.end, evidence)

        return [candidate(one) for one in chosen]


def tokenize_question(question: str) -> Tokenized:
    if not isinstance(question, str):
        raise TypeError(f"A question must be a string. Received: {type(question).__name__}")
    if len(question) > MAX_QUESTION_CHARACTERS or has_more_tokens(question, MAX_QUESTION_TOKENS):
        raise BiDAFError(
            f"The question is longer than the limit of {MAX_QUESTION_TOKENS} tokens or "
            f"{MAX_QUESTION_CHARACTERS:,} characters. Were question and context swapped?"
        )
    tokenized = Tokenized.of(question)
    if not tokenized.tokens:
        raise BiDAFError("The question is blank.")
    return tokenized


def _documents(context: Context) -> list[Document]:
    texts = context if isinstance(context, Sequence) and not isinstance(context, str | bytes) else [context]
    if not texts:
        raise BiDAFError("The context is an empty list.")
    return [text if isinstance(text, Document) else Document(text) for text in texts]


def _request(question: str, documents: list[Document]) -> _Request:
    tokenized = tokenize_question(question)
    if len(documents) == 1 and (whole := documents[0]._whole):
        return _Request(tokenized, [whole], [0.0])
    splits = [document._split for document in documents]
    scores = rank(tokenized.tokens, [index for _, index in splits])
    ends = np.cumsum([len(bounds) for bounds, _ in splits])
    best = np.argsort(-scores, kind="stable")[:_PASSAGES_READ]
    passages = []
    for position, owner in zip(best, np.searchsorted(ends, best, side="right"), strict=True):
        start, end = splits[owner][0][position - ends[owner]].tolist()
        passages.append(documents[owner]._passage(start, end))
    return _Request(tokenized, passages, (_RANKING_WEIGHT * scores[best]).tolist())


def _requests(pairs: Iterable[tuple[str, Context]]) -> Iterator[_Request]:
    last_text, documents = None, []
    for position, (question, context) in enumerate(pairs):
        try:
            # Data sets list a context's questions together, and a long one takes a while to prepare.
            if not isinstance(context, str) or context != last_text:
                last_text, documents = context, _documents(context)
            yield _request(question, documents)
        except BiDAFError as error:
            raise BiDAFError(f"Pair {position}: {error}") from None


def length_batches(pairs: list[Pair], max_rows: int = _MAX_BATCH_ROWS, min_fill: float = 0.8) -> list[list[int]]:
    """Indices of `pairs`, grouped by length so that little is padding."""
    lengths = [len(context.tokens) for _, context in pairs]
    batches: list[list[int]] = []
    for row in sorted(range(len(pairs)), key=lambda row: -lengths[row]):
        longest = lengths[batches[-1][0]] if batches else 0
        has_room = batches and len(batches[-1]) < min(max_rows, MAX_BATCH_CELLS // longest**2)
        if has_room and lengths[row] >= min_fill * longest:
            batches[-1].append(row)
        else:
            batches.append([row])
    return batches
