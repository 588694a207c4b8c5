"""Turns the evidence for an answer into the chance that it is right."""

import math

from bidaf_keras.answering.evidence import Evidence
from bidaf_keras.storage.model_data import Calibration


def score(evidence: Evidence, calibration: Calibration | None) -> float:
    """Without a calibration, the span's own probability, which is overconfident."""
    if calibration is None:
        return min(1.0, math.exp(evidence.log_probability + evidence.log_share))
    log_odds = sum(calibration.get(name, 0.0) * value for name, value in features(evidence).items())
    return 0.5 + 0.5 * math.tanh(log_odds / 2)  # the logistic function, in a form that cannot overflow


def features(evidence: Evidence) -> dict[str, float]:
    """What a calibration weighs, by name.

    The same evidence is worth less where passages were searched for, and differently for a later answer. So each
    comes again as `searched.NAME` and `later.NAME`, which are 0 in other cases.
    """
    plain = {"bias": 1.0, **evidence._asdict()}
    cases = {case: plain.pop(case) for case in ("searched", "later")}
    return plain | {f"{case}.{name}": holds * value for case, holds in cases.items() for name, value in plain.items()}
