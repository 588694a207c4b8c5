"""Merges the spans of a request's passages into one list of answers, best first, each with its evidence."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from bidaf_keras.answering.decoding import Span, log_total, spans_best_first
from bidaf_keras.answering.extent import safest_extent
from bidaf_keras.answering.requests import Request
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.documents.passages import Passage
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.runtime import Logits
from bidaf_keras.text.stems import coverage
from bidaf_keras.text.stop_words import STOP_WORDS

_SEPARATORS = frozenset(".,;:!?。，、；：！？")
_ARTICLES = frozenset(["a", "an", "the"])
# How many spans of a passage are looked at for each one that is wanted, since some are scraps or repeats.
_SPANS_TRIED = 4


class Evidence(NamedTuple):
    """What an answer's score is computed from. A calibration gives each a weight, by these names."""

    log_probability: float  # of the span within its passage
    logit: float
    coverage: float  # the share of the question's stems in the passage
    log_share: float  # of the passages that give this answer, among all that were read
    ranked: float  # 1 if another passage gave another answer


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    start: int  # in code points of the document
    end: int  # exclusive
    evidence: Evidence

    @property
    def text(self) -> str:
        return self.passage.document.text[self.start : self.end]


class _Found(NamedTuple):
    """A span in one of the request's passages."""

    place: int  # that passage's, in the request
    passage: Passage
    span: Span
    total: float  # its logit plus its passage's bonus
    start: int
    end: int
    wording: tuple[str, ...]

    def overlaps(self, other: "_Found") -> bool:
        return self.passage.document is other.passage.document and self.start < other.end and other.start < self.end

    def agrees_with(self, other: "_Found") -> bool:
        return self.wording == other.wording or self.overlaps(other)


def best_candidates(request: Request, logits: list[Logits], config: BiDAFConfig, k: int) -> list[Candidate]:
    """Up to k answers that neither overlap nor repeat each other. There is always at least one."""
    log_totals = [log_total(start, config.no_answer) + log_total(end, config.no_answer) for start, end in logits]
    if not all(map(math.isfinite, log_totals)):
        raise BiDAFError("The model gave logits that are not finite, so its weights are damaged.")
    leaning = logits
    if request.leanings:
        leaning = [(start + added, end) for (start, end), added in zip(logits, request.leanings, strict=True)]
    by_passage = [_spans_of_passage(request, place, leaning[place], config, k) for place in range(len(logits))]
    leaders = [found[0] for found in by_passage]
    # The first answer comes from the passages that every k reads, so that it and its score never depend on k.
    main_leaders = leaders[: len(leaders) - request.spares]

    first = max(main_leaders, key=lambda one: _strength(one, main_leaders))
    if request.is_open:
        span = safest_extent(first.span, leaning[first.place], first.passage.segments, config.max_answer_tokens)
        extended = _found(request, first.place, span)
        first = first._replace(start=extended.start, end=extended.end)
    chosen = [first]
    everything = [one for found in by_passage for one in found] if k > 1 else []
    for one in sorted(everything, key=lambda one: _strength(one, leaders), reverse=True):
        if len(chosen) < k and not _is_scrap(one.wording) and not any(one.agrees_with(other) for other in chosen):
            chosen.append(one)

    candidates = []
    for one in chosen:
        rivals = main_leaders if one is first else leaders
        on_its_side = [other.total for other in rivals if other.place == one.place or other.agrees_with(one)]
        logit = one.span.logit - (float(request.leanings[one.place][one.span.start]) if request.leanings else 0.0)
        evidence = Evidence(
            log_probability=logit - log_totals[one.place],
            logit=logit,
            coverage=coverage(request.question.tokens, one.passage.content.tokens + one.passage.heading.split()),
            log_share=_log_sum(on_its_side) - _log_sum([other.total for other in rivals]),
            ranked=float(len(on_its_side) < len(rivals)),
        )
        candidates.append(Candidate(one.passage, one.start, one.end, evidence))
    return candidates


def _spans_of_passage(request: Request, place: int, logits: Logits, config: BiDAFConfig, k: int) -> list[_Found]:
    """The passage's best span, and up to k - 1 more that say something."""
    passage = request.passages[place]
    tokens = passage.content.tokens

    spans = islice(spans_best_first(*logits, config.max_answer_tokens, passage.segments), k * _SPANS_TRIED)
    best = _found(request, place, next(spans))
    kept = [best] if best.wording else []
    while len(kept) < k and (span := next(spans, None)):
        runner_up = _found(request, place, _without_edge_separators(span, tokens))
        if not _is_scrap(runner_up.wording):
            kept.append(runner_up)
    return kept or [best]


def _found(request: Request, place: int, span: Span) -> _Found:
    passage = request.passages[place]
    start, end = int(passage.bounds[span.start, 0]), int(passage.bounds[span.end, 1])
    wording = _wording(passage.content.tokens[span.start : span.end + 1])
    return _Found(place, passage, span, span.logit + request.bonuses[place], start, end, wording)


def _without_edge_separators(span: Span, tokens: list[str]) -> Span:
    """What is left beside a better span often begins or ends with that one's comma or full stop."""
    first, last = span.start, span.end
    while first < last and tokens[first] in _SEPARATORS:
        first += 1
    while first < last and tokens[last] in _SEPARATORS:
        last -= 1
    return Span(first, last, span.logit)


def _wording(tokens: list[str]) -> tuple[str, ...]:
    """What two answers must share to be the same: all but case, separators and a leading article."""
    words = [token.lower() for token in tokens if token not in _SEPARATORS]
    return tuple(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words)


def _is_scrap(wording: tuple[str, ...]) -> bool:
    return not any(word[0].isalnum() and word not in STOP_WORDS for word in wording)


def _strength(one: _Found, leaders: list[_Found]) -> tuple[float, float]:
    """Its total with that of other places that give the same answer, then alone. Overlapping windows are one place."""
    places = [one]
    for other in leaders:
        if other.wording == one.wording and not any(other.overlaps(counted) for counted in places):
            places.append(other)
    return _log_sum([place.total for place in places]), one.total


def _log_sum(values: list[float]) -> float:
    return values[0] if len(values) == 1 else float(np.logaddexp.reduce(values))
