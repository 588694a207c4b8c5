"""The best passages for a question, as users get them."""

import math
from dataclasses import dataclass, field
from typing import Any

from bidaf_keras.answering.answers import Answer, to_answers
from bidaf_keras.answering.candidates import Candidate
from bidaf_keras.answering.decoding import log_sum
from bidaf_keras.answering.evidence import evidence_for
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.readings import Reading, ScoredSpan
from bidaf_keras.answering.requests import Context, Request, make_request
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.runtime import Logits, Runtime

# Neighbouring passages overlap, so several may point at the same words.
_READ_FOR_EACH_RESULT = 2


@dataclass(frozen=True)
class SearchResult:
    """A passage of the context: `context[start:end] == text`.

    Attributes:
        score: From 0 to 1, the passage's share of the model's belief, among all that were read for this question. It
            orders one search's results, and is not the chance of being right that an `Answer` has.
        source: The `source` of the Document that holds the passage, if it has one.
        page: The page that the passage's best words begin on, counted from 1, where the document has pages.
        heading: The nearest heading above those words, if there is one.
        document: Which text holds the passage, as in an `Answer`.
        answer: The words that answer best, in the passage or in its heading.
        metadata: A copy of the `metadata` of the Document that holds the passage.
    """

    text: str
    score: float
    start: int
    end: int
    source: str | None
    page: int | None
    heading: str | None
    document: int
    answer: Answer
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)


def search(finder: SpanFinder, question: str, context: Context, k: int) -> list[SearchResult]:
    request = search_request(finder, question, context, k)
    [logits] = finder.read([request])
    return best_passages(request, logits, finder.runtime, k)


def search_request(finder: SpanFinder, question: str, context: Context, k: int) -> Request:
    if k < 1:
        raise BiDAFError(f"k must be at least 1. Received: k={k}")
    passages = max(finder.settings.passages, _READ_FOR_EACH_RESULT * k)
    settings = finder.settings._replace(passages=passages, margin=math.inf)
    return make_request(question, context, finder.runtime.config, settings, k)


def best_passages(request: Request, logits: list[Logits], runtime: Runtime, k: int) -> list[SearchResult]:
    """Passages are ordered by their best spans. One that only repeats a better one's span comes last, and scores 0."""
    readings = [Reading(request, hit, row, runtime.config) for hit, row in zip(request.hits, logits, strict=True)]
    leaders: list[ScoredSpan] = []
    repeats: list[ScoredSpan] = []
    for span in sorted((reading.best_spans(1)[0] for reading in readings), key=lambda span: -span.score):
        (repeats if any(span.overlaps(better) for better in leaders) else leaders).append(span)
    total = log_sum([span.score for span in leaders])
    shares = [min(1.0, math.exp(span.score - total)) for span in leaders] + [0.0] * len(repeats)

    results: list[SearchResult] = []
    for span, share in zip([*leaders, *repeats][:k], shares, strict=False):
        span = span.reading.extended(span)
        candidate = Candidate(span, [], evidence_for(span, leaders + repeats, request, is_first=not results))
        [answer] = to_answers([candidate], runtime, min_score=0)
        results.append(_result(span, share, answer))
    return results


def _result(span: ScoredSpan, score: float, answer: Answer) -> SearchResult:
    passage = span.reading.passage
    document = passage.document
    body = passage.bounds[passage.body_start :]
    start, end = int(body.min()), int(body.max())
    place = document.places.of(span.start, span.end)
    return SearchResult(
        text=document.text[start:end],
        score=score,
        start=start,
        end=end,
        source=document.source,
        page=place.page,
        heading=place.heading,
        document=passage.position,
        answer=answer,
        metadata=dict(document.metadata),
    )
