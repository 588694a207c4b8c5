"""The names of the files in a stored model, and the version of their format."""

from pathlib import Path
from typing import Any

from bidaf_keras.errors import BiDAFError
from bidaf_keras.version import __version__

FORMAT_VERSION = 3
BUNDLED = Path(__file__).parents[1] / "pretrained"
NAMED_MODELS = {"bundled": BUNDLED, "deep": BUNDLED / "deep"}  # they come with the package

MANIFEST = "bidaf.json"
ENSEMBLE_CALIBRATION = "ensemble_calibration"  # a key in the manifest of "deep"
SAVED_MODEL_MANIFEST = f"assets.extra/{MANIFEST}"
VOCABULARY = "vocabulary.txt"
WORD_TABLE = "word_table.bin"
PIECES = "pieces.txt"
PIECE_TABLE = "piece_table.bin"
WEIGHTS = "weights.npz"
ONNX_GRAPH = "model.onnx"
LEARNING_CURVE = "learning_curve.png"


def is_named_model(name: object) -> bool:
    """A path never is, so `Path("bundled")` and "./bundled" are a folder of the user's.

    Programs may have called a model of their own "deep" before the package had one, so such a folder comes first.
    """
    if not isinstance(name, str) or name not in NAMED_MODELS:
        return False
    return name == "bundled" or manifest_in(Path(name)) is None


def is_deep(name: object) -> bool:
    """By that name, a reader loads an ensemble of this network and the default model."""
    return is_named_model(name) and name == "deep"


def manifest_in(folder: Path) -> Path | None:
    """That of a model folder or an export. Of several SavedModels, the newest counts."""
    candidates = [folder / MANIFEST, folder / "onnx" / MANIFEST, folder / SAVED_MODEL_MANIFEST]
    for base in (folder, folder / "saved_model"):
        if versions := saved_model_versions(base):
            candidates.append(base / str(versions[-1]) / SAVED_MODEL_MANIFEST)
    return next((candidate for candidate in candidates if candidate.is_file()), None)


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
