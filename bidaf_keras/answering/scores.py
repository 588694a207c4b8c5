"""Turns the evidence for an answer into the chance that it is right."""

import math

from bidaf_keras.answering.candidates import Evidence
from bidaf_keras.storage.model_data import Calibration


def score(evidence: Evidence, calibration: Calibration | None) -> float:
    """Without a calibration, the span's own probability, which is overconfident."""
    if calibration is None:
        return min(1.0, math.exp(evidence.log_probability + evidence.log_share))
    weighted = (calibration.get(name, 0.0) * value for name, value in zip(Evidence._fields, evidence, strict=True))
    log_odds = calibration["bias"] + sum(weighted)
    return 0.5 + 0.5 * math.tanh(log_odds / 2)  # the logistic function, in a form that cannot overflow
