"""The spans that the model finds in one passage, each with a score that compares across passages."""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np

from bidaf_keras.answering.decoding import Span, log_sum, log_total, spans_best_first
from bidaf_keras.answering.extent import best_extent, whole_numbers, whole_sentences
from bidaf_keras.answering.requests import Request
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.retriever import Hit
from bidaf_keras.runtimes.runtime import Logits
from bidaf_keras.text.stop_words import STOP_WORDS

_SEPARATORS = frozenset(".,;:!?。，、；：！？")
_ARTICLES = frozenset(["a", "an", "the"])
# How many spans of a passage are looked at for each one that is wanted, since some are scraps or repeats.
_SPANS_TRIED = 4


class ScoredSpan(NamedTuple):
    reading: "Reading"
    span: Span  # in tokens, as the model gave it
    shown: Span  # with what the answer takes besides
    score: float
    start: int  # in the document's text
    end: int
    wording: tuple[str, ...]  # what two answers must share to be the same

    @property
    def logit(self) -> float:
        """The model's own, without any bias."""
        return self.span.logit - self.reading.bias_at(self.span.start)

    @property
    def is_scrap(self) -> bool:
        return not any(word[0].isalnum() and word not in STOP_WORDS for word in self.wording)

    def overlaps(self, other: "ScoredSpan") -> bool:
        is_same_document = self.reading.passage.document is other.reading.passage.document
        return is_same_document and self.start < other.end and other.start < self.end

    def agrees_with(self, other: "ScoredSpan") -> bool:
        return self.wording == other.wording or self.overlaps(other)


class Reading:
    """One passage of a request, with the model's logits for it."""

    def __init__(self, request: Request, hit: Hit, logits: Logits, config: BiDAFConfig) -> None:
        self.hit, self.passage, self._logits = hit, hit.passage, logits
        self._request, self._max_tokens = request, config.max_answer_tokens
        start, end = logits
        # How much of an answer the model sees here: the log-sum-exp of all spans' logits.
        self.relevance = log_total(start, config.no_answer) + log_total(end, config.no_answer)
        if not math.isfinite(self.relevance):
            raise BiDAFError("The model gave logits that are not finite, so its weights are damaged.")
        settings = request.settings
        self._biased_logits = self._with_biases(start), end
        # A span's logit already holds the relevance once.
        self._passage_bias = (settings.relevance_weight - 1) * self.relevance + settings.ranking_weight * hit.score

    def _with_biases(self, start: np.ndarray) -> np.ndarray:
        request, settings, passage = self._request, self._request.settings, self.passage
        if not request.found.is_whole:
            start = start + np.float32(settings.sentence_weight) * self.hit.sentence_match
            start[: passage.body_start] += settings.heading_weight
        if request.wants.how_to and passage.is_literal is not None:
            start = start + np.float32(settings.command_weight) * passage.is_literal
        return start

    def bias_at(self, token: int) -> float:
        return float(self._biased_logits[0][token] - self._logits[0][token])

    def log_probability_within(self, span: Span) -> float:
        """That the passage's answer starts and ends inside the span."""
        start, end = (side[span.start : span.end + 1].tolist() for side in self._logits)
        return log_sum(start) + log_sum(end) - self.relevance

    def best_spans(self, count: int) -> list[ScoredSpan]:
        """The best span, and up to `count` - 1 more that say something and do not overlap."""
        spans = spans_best_first(*self._biased_logits, self._max_tokens, self.passage.segments)
        best = self._scored(next(spans))
        kept = [best] if best.wording else []
        others = islice(spans, count * _SPANS_TRIED - 1)
        while len(kept) < count and (span := next(others, None)):
            other = self._scored(_without_edge_separators(span, self.passage.content.tokens))
            if not other.is_scrap:
                kept.append(other)
        return kept or [best]

    def extended(self, found: ScoredSpan) -> ScoredSpan:
        """The same answer, with the edges that serve best. A short text is read as the model was trained to."""
        request, settings = self._request, self._request.settings
        if request.found.is_whole or self._gives_sentences() or (request.wants.fact and not settings.extends_facts):
            return found
        wider = self._scored(
            best_extent(found.span, self._biased_logits, self.passage.segments, self._max_tokens, settings)
        )
        return found._replace(shown=wider.shown, start=wider.start, end=wider.end)

    def _gives_sentences(self) -> bool:
        return self._request.wants.yes_or_no and self._request.settings.sentence_for_yes_or_no

    def _scored(self, span: Span) -> ScoredSpan:
        passage = self.passage
        shown = whole_numbers(span, passage)
        wording = _wording(passage.content.tokens[shown.start : shown.end + 1])
        if self._gives_sentences():
            shown = whole_sentences(shown, passage)
        start, end = int(passage.bounds[shown.start, 0]), int(passage.bounds[shown.end, 1])
        return ScoredSpan(self, span, shown, span.logit + self._passage_bias, start, end, wording)


def _without_edge_separators(span: Span, tokens: list[str]) -> Span:
    """What is left beside a better span often begins or ends with that one's comma or full stop."""
    first, last = span.start, span.end
    while first < last and tokens[first] in _SEPARATORS:
        first += 1
    while first < last and tokens[last] in _SEPARATORS:
        last -= 1
    return Span(first, last, span.logit)


def _wording(tokens: list[str]) -> tuple[str, ...]:
    """All but case, separators and a leading article."""
    words = [token.lower() for token in tokens if token not in _SEPARATORS]
    return tuple(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words)
