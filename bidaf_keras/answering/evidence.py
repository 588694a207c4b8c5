"""What speaks for an answer. scores.py turns it into a chance."""

from typing import NamedTuple

from bidaf_keras.answering.decoding import log_sum
from bidaf_keras.answering.readings import ScoredSpan
from bidaf_keras.answering.requests import Request
from bidaf_keras.text.stems import coverage


class Evidence(NamedTuple):
    """A calibration gives each a weight, by these names, so they must keep their meaning."""

    log_probability: float  # of the span within its passage
    logit: float
    coverage: float  # the share of the question's stems in the passage
    log_share: float  # of the passages that give this answer, among all that were read
    ranked: float  # 1 if another passage gave another answer
    searched: bool  # whether the passages were chosen from a longer text, or from several
    later: bool  # for any answer but the first


def evidence_for(found: ScoredSpan, rivals: list[ScoredSpan], request: Request, is_first: bool) -> Evidence:
    """`rivals` are the best spans of the passages that were read."""
    passage = found.reading.passage
    allies = [rival for rival in rivals if rival.reading is found.reading or rival.agrees_with(found)]
    log_share = log_sum([ally.score for ally in allies]) - log_sum([rival.score for rival in rivals])
    if request.found.respelt:
        # The ranking searched for a word that was not asked. That may find a passage, but must not vouch for it.
        by_model_alone = log_sum([ally.logit for ally in allies]) - log_sum([rival.logit for rival in rivals])
        log_share = min(log_share, by_model_alone)
    return Evidence(
        log_probability=found.logit - found.reading.relevance,
        logit=found.logit,
        coverage=coverage(request.question.tokens, passage.content.tokens + passage.heading.split()),
        log_share=log_share,
        ranked=float(len(allies) < len(rivals)),
        searched=not request.found.is_whole,
        later=not is_first,
    )
