"""`export` and `parity`."""

import dataclasses
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.console import note
from bidaf_keras.cli.process import load_framework
from bidaf_keras.publishing.settings import ParitySettings, require_export_packages

if TYPE_CHECKING:
    from bidaf_keras.data.examples import Example
    from bidaf_keras.publishing.parity import Comparison

_model = click.option("--model", default="bundled", help="'deep', a model folder or a .keras file.")
_data = click.option("--data", type=options.PATH, help="Your own questions, checked besides the built-in ones.")
_agreement = click.option(
    "--min-int8-agreement",
    type=options.SHARE,
    default=ParitySettings.min_int8_agreement,
    help="The share of answers that int8 must keep.",
)


@click.command()
@click.option("--output", type=options.PATH, required=True, help="Gets onnx/ and the next version in saved_model/.")
@_model
@click.option("--int8", is_flag=True, help="Quantise the ONNX graph.")
@_data
@options.encoding
@_agreement
@options.as_json
def export(
    output: Path,
    model: str,
    int8: bool,
    data: Path | None,
    encoding: str | None,
    min_int8_agreement: float,
    as_json: bool,
) -> None:
    """Export to ONNX and SavedModel. Nothing is published unless both match Keras."""
    examples = _prepare("bidaf export", model, data, encoding)
    from bidaf_keras.publishing.release import ParityError, export_model

    try:
        results = export_model(model, output, int8=int8, examples=examples, min_int8_agreement=min_int8_agreement)
    except ParityError as error:
        results = error.comparisons
    _report(results, as_json, "The exports do not match the Keras model, so nothing was published.")


@click.command()
@click.argument("folder", type=options.PATH)
@_model
@_data
@options.encoding
@click.option(
    "--limit", type=options.COUNT, default=ParitySettings.limit, help="How many questions to take from --data."
)
@click.option(
    "--tolerance",
    type=options.AMOUNT,
    default=ParitySettings.tolerance,
    help="The largest logit difference that passes.",
)
@_agreement
@click.option("--provider", type=options.PROVIDERS, default="cpu", help="Where ONNX Runtime computes.")
@options.as_json
def parity(folder: Path, model: str, data: Path | None, encoding: str | None, as_json: bool, **settings: Any) -> None:
    """Compare exports with the Keras model.

    FOLDER is the output of `bidaf export`, or one export in it. The exit status is 1 if they differ.
    """
    examples = _prepare("bidaf parity", model, data, encoding)
    from bidaf_keras.publishing.parity import check_parity, find_exports
    from bidaf_keras.runtimes.loading import read_model

    exports = find_exports(folder)
    results = check_parity(read_model(model), exports, examples, ParitySettings(**settings))
    _report(results, as_json, f"{folder} does not match the Keras model '{model}'.")


def _prepare(command: str, model: str, data: Path | None, encoding: str | None) -> "list[Example]":
    """Find the quick mistakes before TensorFlow takes its seconds to load."""
    from bidaf_keras.data.reading import read_examples
    from bidaf_keras.runtimes.loading import open_stored

    require_export_packages(command)
    open_stored(model)
    examples = read_examples(data, encoding) if data else []
    load_framework()
    from bidaf_keras.backend import require_tensorflow

    require_tensorflow(command)
    return examples


def _report(results: "list[Comparison]", as_json: bool, failure: str) -> None:
    passed = all(result.passed for result in results)
    if as_json:
        print(json.dumps({"passed": passed, "comparisons": list(map(dataclasses.asdict, results))}, indent=2))
    else:
        row = "{:<20} {:>5} {:>9} {:>16} {:>13}  {}".format
        print(row("against Keras", "batch", "questions", "logit difference", "equal answers", "result"))
        for one in results:
            difference = "-" if one.max_difference is None else f"{one.max_difference:.1e}"
            verdict = "ok" if one.passed else "FAILED"
            print(row(one.runtime, one.batch_size, one.questions, difference, f"{one.equal_answers:.1%}", verdict))
    if not passed:
        note(failure)
        sys.exit(1)
