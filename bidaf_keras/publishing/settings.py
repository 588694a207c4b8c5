"""The parity gate's settings, apart from it so that the command line can show them without loading TensorFlow."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ParitySettings:
    limit: int = 1000  # questions taken from the user's examples
    tolerance: float = 1e-4  # the largest difference in a logit
    min_int8_agreement: float = 0.9  # the share of answers that an int8 graph must keep
    provider: str = "cpu"
