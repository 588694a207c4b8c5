"""Exports a model, checks the exports, and only then publishes them."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from bidaf_keras import storage
from bidaf_keras.atomic import draft_folder, publish_folder
from bidaf_keras.data.examples import Example
from bidaf_keras.errors import BiDAFError
from bidaf_keras.exporters.onnx_graph import write_onnx_graph
from bidaf_keras.exporters.parity import Comparison, check_parity
from bidaf_keras.exporters.parity_defaults import MIN_INT8_AGREEMENT
from bidaf_keras.exporters.saved_model import write_saved_model
from bidaf_keras.model import BiDAF
from bidaf_keras.progress import note


def export_model(
    source: str,
    output: Path,
    int8: bool = False,
    examples: Sequence[Example] = (),
    min_int8_agreement: float = MIN_INT8_AGREEMENT,
) -> list[Comparison]:
    """Replace `output/onnx` and add the next `output/saved_model/<version>`, if every comparison passes."""
    onnx_folder, base = output / "onnx", output / "saved_model"
    if (output / storage.MANIFEST).exists() or output.is_file():
        raise BiDAFError(f"{output} is a model or a file. Give the exports a folder of their own.")
    storage.check_replaceable(onnx_folder, overwrite=True, kind="onnx")
    model = BiDAF.load(source)
    calibration = storage.StoredModel.open(source).manifest.get("calibration")

    is_new = not output.exists()
    try:
        with draft_folder(onnx_folder) as onnx_draft, draft_folder(base) as served_draft:
            note("Writing the ONNX graph and the SavedModel.")
            storage.write_vocabulary(onnx_draft, model.vocabulary)
            write_onnx_graph(model, onnx_draft, int8)
            storage.write_manifest(onnx_draft, "onnx", model.config, {"calibration": calibration, "int8": int8})
            write_saved_model(model, served_draft, calibration)

            drafts = [storage.StoredModel.open(draft) for draft in (onnx_draft, served_draft)]
            results = check_parity(model, drafts, examples, min_int8_agreement=min_int8_agreement)
            if all(result.passed for result in results):
                base.mkdir(exist_ok=True)
                version = base / str(max(storage.saved_model_versions(base), default=0) + 1)
                publish_folder(served_draft, version, replace=False)
                publish_folder(onnx_draft, onnx_folder)
                note(f"Published {onnx_folder} and {version}.")
            return results
    finally:
        if is_new:
            with contextlib.suppress(OSError):
                output.rmdir()  # only if nothing was published
