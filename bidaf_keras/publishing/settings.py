"""The parity gate's settings and needs, apart from it so that the command line has them without TensorFlow."""

import sys
from dataclasses import dataclass
from importlib.util import find_spec

from bidaf_keras.errors import BiDAFError, require_extra


@dataclass(frozen=True, kw_only=True)
class ParitySettings:
    limit: int = 1000  # questions taken from the user's examples
    tolerance: float = 1e-4  # the largest difference in a logit
    min_int8_agreement: float = 0.9  # the share of answers that an int8 graph must keep
    provider: str = "cpu"


def require_export_packages(purpose: str) -> None:
    if sys.platform == "win32" and find_spec("tensorflow_text") is None:
        raise BiDAFError(
            f"{purpose} needs tensorflow-text, which is not made for Windows. Use WSL2. "
            "A model folder needs no export to answer with ONNX Runtime."
        )
    require_extra("train", purpose, "keras", "tensorflow", "tensorflow_text", "tensorflow_serving", "tf2onnx")
