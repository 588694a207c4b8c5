"""Merges the spans of a request's passages into one list of answers, best first, each with its evidence."""

from dataclasses import dataclass

from bidaf_keras.answering.decoding import log_sum
from bidaf_keras.answering.evidence import Evidence, evidence_for
from bidaf_keras.answering.readings import Reading, ScoredSpan
from bidaf_keras.answering.requests import Request
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.documents.passages import Passage
from bidaf_keras.runtimes.runtime import Logits


@dataclass(frozen=True)
class Candidate:
    found: ScoredSpan
    votes: list[ScoredSpan]  # the same words in other places, best first
    evidence: Evidence

    @property
    def passage(self) -> Passage:
        return self.found.reading.passage

    @property
    def start(self) -> int:
        return self.found.start

    @property
    def end(self) -> int:
        return self.found.end

    @property
    def text(self) -> str:
        return self.passage.document.text[self.start : self.end]


def best_candidates(request: Request, logits: list[Logits], config: BiDAFConfig, k: int) -> list[Candidate]:
    """Up to k answers that neither overlap nor repeat each other. There is always at least one."""
    readings = [Reading(request, hit, row, config) for hit, row in zip(request.hits, logits, strict=True)]
    by_passage = [reading.best_spans(k) for reading in readings]
    leaders = [spans[0] for spans in by_passage]
    # The first answer comes from the passages that every k reads, so that it and its score never depend on k.
    main_leaders = leaders[: len(request.found.hits)]
    first = first_answer(main_leaders)

    chosen = [first]
    others = [span for spans in by_passage for span in spans] if k > 1 else []
    for span in sorted(others, key=lambda span: _score_with_votes(span, leaders), reverse=True):
        if len(chosen) < k and not span.is_scrap and not any(span.agrees_with(other) for other in chosen):
            chosen.append(span)

    candidates = []
    for span in chosen:
        rivals = main_leaders if span is first else leaders
        votes = sorted(_votes(span, rivals), key=lambda vote: -vote.score)
        candidates.append(Candidate(span, votes, evidence_for(span, rivals, request, is_first=span is first)))
    return candidates


def first_answer(leaders: list[ScoredSpan]) -> ScoredSpan:
    """From the best span of each passage."""
    best = max(leaders, key=lambda span: _score_with_votes(span, leaders))
    return best.reading.extended(best)


def _score_with_votes(span: ScoredSpan, leaders: list[ScoredSpan]) -> tuple[float, float]:
    """The probabilities of places that give the same answer add up. The span's own score breaks ties."""
    return log_sum([span.score, *(vote.score for vote in _votes(span, leaders))]), span.score


def _votes(span: ScoredSpan, leaders: list[ScoredSpan]) -> list[ScoredSpan]:
    """The other places whose best span has the same words. Where two passages overlap, they are one place."""
    places = [span]
    for other in leaders:
        if other.wording == span.wording and not any(other.overlaps(counted) for counted in places):
            places.append(other)
    return places[1:]
