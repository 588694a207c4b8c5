"""The one publishing step: export a model, check the exports, and only then put them in place."""

import contextlib
import logging
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from bidaf_keras.backend import require_tensorflow
from bidaf_keras.data.examples import Example
from bidaf_keras.errors import BiDAFError
from bidaf_keras.publishing.parity import Comparison, check_parity
from bidaf_keras.publishing.settings import ParitySettings, require_export_packages
from bidaf_keras.runtimes.loading import ModelSource, read_model
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.storage.saving import check_replaceable, write_manifest, write_onnx_export
from bidaf_keras.support.atomic import draft_folder, publish_folder

_log = logging.getLogger(__name__)


class ParityError(BiDAFError):
    """The exports do not match the Keras model. `comparisons` says by how much."""

    def __init__(self, comparisons: list[Comparison]) -> None:
        super().__init__("The exports do not match the Keras model, so nothing was published.")
        self.comparisons = comparisons


def export_model(
    model: ModelSource,
    output: str | PathLike[str],
    *,
    int8: bool = False,
    examples: Iterable[Example] = (),
    min_int8_agreement: float = ParitySettings.min_int8_agreement,
    check: Callable[[Path], None] | None = None,
) -> list[Comparison]:
    """Replace `output/onnx` and add the next `output/saved_model/<version>`, if both match the Keras model.

    >>> import tempfile
    >>> model = BiDAF(BiDAFConfig(hidden_size=4), Vocabulary(["who", "won"]))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     all(comparison.passed for comparison in export_model(model, folder))
    True

    Args:
        model: A `BiDAF`, a model folder, a .keras file, "bundled", or "deep" for that ensemble's own network.
        output: A folder for the exports alone.
        int8: Quantise the ONNX graph.
        examples: Your own questions, compared besides the built-in ones.
        min_int8_agreement: The share of answers that an int8 graph must keep.
        check: A check of your own. It gets the SavedModel's folder before anything is published, and may raise.

    Returns:
        The comparisons with Keras. If one fails, this raises `BiDAFError` and publishes nothing.
    """
    require_export_packages("export_model")
    require_tensorflow("export_model")
    output = Path(output)
    onnx_folder, base = output / "onnx", output / "saved_model"
    if (output / layout.MANIFEST).exists() or output.is_file():
        raise BiDAFError(f"{output} is a model or a file. Give the exports a folder of their own.")
    check_replaceable(onnx_folder, overwrite=True, kind="onnx")
    data = read_model(model)
    settings = ParitySettings(min_int8_agreement=min_int8_agreement)

    is_new = not output.exists()
    try:
        with draft_folder(onnx_folder) as onnx_draft, draft_folder(base) as served_draft:
            _log.info("Writing the ONNX graph and the SavedModel.")
            _write_exports(data, int8, onnx_draft, served_draft)

            drafts = [StoredModel.open(draft) for draft in (onnx_draft, served_draft)]
            comparisons = check_parity(data, drafts, list(examples), settings)
            if not all(comparison.passed for comparison in comparisons):
                raise ParityError(comparisons)
            if check is not None:
                check(served_draft)

            base.mkdir(exist_ok=True)
            version = base / str(max(layout.saved_model_versions(base), default=0) + 1)
            publish_folder(served_draft, version, replace=False)
            publish_folder(onnx_draft, onnx_folder)
            _log.info(f"Published {onnx_folder} and {version}.")
            return comparisons
    finally:
        if is_new:
            with contextlib.suppress(OSError):
                output.rmdir()  # only if nothing was published


def _write_exports(data: ModelData, int8: bool, onnx_folder: Path, served_folder: Path) -> None:
    # Imported here, since they need TensorFlow and this module must load without it.
    from bidaf_keras.graphs.onnx_graph import onnx_graph
    from bidaf_keras.graphs.saved_model import write_saved_model

    write_onnx_export(data, onnx_graph(data, int8), int8, onnx_folder)
    write_saved_model(data, served_folder)
    write_manifest(data, served_folder, "saved_model")
