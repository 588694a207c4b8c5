"""The names of the files in a stored model, and the version of their format."""

from pathlib import Path
from typing import Any

from bidaf_keras.errors import BiDAFError
from bidaf_keras.version import __version__

FORMAT_VERSION = 3
BUNDLED = Path(__file__).parents[1] / "pretrained"
# The models that come with the package. A model folder inside the bundled one goes by its own name.
NAMED_MODELS = {"bundled": BUNDLED} | {path.parent.name: path.parent for path in BUNDLED.glob("*/bidaf.json")}

MANIFEST = "bidaf.json"
SAVED_MODEL_MANIFEST = f"assets.extra/{MANIFEST}"
VOCABULARY = "vocabulary.txt"
WORD_TABLE = "word_table.bin"
PIECES = "pieces.txt"
PIECE_TABLE = "piece_table.bin"
WEIGHTS = "weights.npz"
ONNX_GRAPH = "model.onnx"
LEARNING_CURVE = "learning_curve.png"


def is_named_model(name: object) -> bool:
    """A path never is, so `Path("bundled")` and "./bundled" are a folder of the user's."""
    return isinstance(name, str) and name in NAMED_MODELS


def check_version(version: Any, name: object) -> None:
    if type(version) is not int:
        raise BiDAFError(f"{name} is damaged: it has no format version.")
    if version > FORMAT_VERSION:
        raise BiDAFError(
            f"{name} has format version {version}, from a newer release. "
            f"This release ({__version__}) reads up to version {FORMAT_VERSION}; upgrade to open it."
        )


def saved_model_versions(base: Path) -> list[int]:
    """The version numbers under a TF Serving base folder, in rising order."""
    return sorted(int(path.name) for path in base.glob("*") if path.name.isdecimal())
