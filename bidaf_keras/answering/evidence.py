"""What speaks for an answer. scores.py turns it into a chance."""

import math
from collections.abc import Callable
from typing import NamedTuple

from bidaf_keras.answering.decoding import log_sum
from bidaf_keras.answering.readings import ScoredSpan
from bidaf_keras.answering.requests import Request
from bidaf_keras.text.stems import coverage

_PASSAGE_CHARACTERS = 500  # about


class Evidence(NamedTuple):
    """A calibration gives each a weight, by these names, so they must keep their meaning."""

    log_probability: float  # of the span within its passage
    logit: float
    coverage: float  # the share of the question's stems in the passage
    log_share: float  # of the passages that give this answer, among all that were read
    ranked: float  # 1 if another passage gave another answer
    log_within: float  # of the probability that the passage's answer lies within this one
    log_rank_share: float  # the same share as `log_share`, by the ranking alone
    size: float  # of all that was searched, on a log scale: 0 for a text that is read whole, about 1 for a large manual
    later: float  # 1 for any answer but the first
    # Where a word was respelt: `log_share` and `log_rank_share` as they would be with no ranking. It has no weight.
    unranked_shares: tuple[float, float] | None = None


def evidence_for(found: ScoredSpan, rivals: list[ScoredSpan], request: Request, is_first: bool) -> Evidence:
    """`rivals` are the best spans of the passages that were read."""
    reading, logit = found.reading, found.logit
    allies = [rival for rival in rivals if rival.reading is reading or rival.agrees_with(found)]

    def log_share_by(score: Callable[[ScoredSpan], float]) -> float:
        return log_sum(list(map(score, allies))) - log_sum(list(map(score, rivals)))

    unranked_shares = None
    if request.found.respelt:
        unranked_shares = log_share_by(lambda span: span.logit), math.log(len(allies) / len(rivals))
    return Evidence(
        log_probability=logit - reading.relevance,
        logit=logit,
        coverage=coverage(request.question.tokens, reading.passage.content.tokens + reading.passage.heading.split()),
        log_share=log_share_by(lambda span: span.score),
        ranked=float(len(allies) < len(rivals)),
        log_within=reading.log_probability_within(found.shown),
        log_rank_share=log_share_by(lambda span: span.reading.hit.score),
        size=math.log1p(request.searched_characters / _PASSAGE_CHARACTERS) / 10,
        later=float(not is_first),
        unranked_shares=unranked_shares,
    )
