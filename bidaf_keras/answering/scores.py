"""Turns the evidence for an answer into the chance that it is right."""

import math

from bidaf_keras.answering.evidence import Evidence
from bidaf_keras.storage.model_data import Calibration


def score(evidence: Evidence, calibration: Calibration | None) -> float:
    """A respelt word may find a passage, but must not vouch for it. So the ranking can then only lower the score."""
    chance = _chance(evidence, calibration)
    if evidence.unranked_shares is None:
        return chance
    log_share, log_rank_share = evidence.unranked_shares
    return min(chance, _chance(evidence._replace(log_share=log_share, log_rank_share=log_rank_share), calibration))


def _chance(evidence: Evidence, calibration: Calibration | None) -> float:
    """Without a calibration, the span's own probability, which is overconfident."""
    if calibration is None:
        return min(1.0, math.exp(evidence.log_probability + evidence.log_share))
    log_odds = sum(calibration.get(name, 0.0) * value for name, value in features(evidence).items())
    return 0.5 + 0.5 * math.tanh(log_odds / 2)  # the logistic function, in a form that cannot overflow


def features(evidence: Evidence) -> dict[str, float]:
    """What a calibration weighs, by name. Any that is left out is 0.

    The same evidence is worth less where much was searched, and something else for a later answer. So each comes again
    as `size.NAME` and `later.NAME`, multiplied by those two (an interaction term).
    """
    plain = {"bias": 1.0, **evidence._asdict()}
    del plain["unranked_shares"]
    factors = {name: plain.pop(name) for name in ("size", "later")}
    products = {f"{case}.{name}": factor * plain[name] for case, factor in factors.items() if factor for name in plain}
    return plain | products
