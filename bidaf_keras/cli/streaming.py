"""`stream`, which serving/onnx_inference.py runs too."""

import json
import os
import sys
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.console import discard_output, note
from bidaf_keras.cli.models import load_reader
from bidaf_keras.errors import BiDAFError

if TYPE_CHECKING:
    from bidaf_keras.answering.reader import Reader

BATCH_SIZE = 256


@click.command()
@click.argument("source", metavar="[INPUT]", default="-")
@options.models
@options.provider
@click.option("--batch-size", type=options.COUNT, default=BATCH_SIZE, help="The most lines answered at once.")
@options.threads
@options.min_score
@options.encoding
def stream(models: Sequence[str], **chosen: Any) -> None:
    """Answer JSON Lines: one line out for each line in, in order.

    INPUT is a file, or by default standard input. Each line has a "question", a "context", and an optional "id".
    The exit status is 1 if any line was bad.
    """
    sys.exit(answer_stream(model=models, **chosen))


def answer_stream(source: str, encoding: str | None, batch_size: int, min_score: float, **loading: Any) -> int:
    """Returns the exit status. `loading` goes to `load_reader`."""
    if encoding:
        _check_encoding(encoding)
    if source == "-" and sys.__stdin__ is None:
        raise BiDAFError("Standard input is closed. Name a file to read.")
    # A second handle on standard input, because Python cannot exit while a thread is reading its own.
    data = open(os.dup(0) if source == "-" else source, "rb")  # noqa: PTH123, SIM115
    reader = load_reader(**loading)
    try:
        return _print_answers(reader, data, encoding, batch_size, min_score)
    except BrokenPipeError:  # as with `| head`, which is no bad line
        discard_output(sys.stdout)
        return 0
    except (EOFError, UnicodeError, zlib.error) as error:
        raise BiDAFError(str(error)) from None


def _print_answers(reader: "Reader", data: BinaryIO, encoding: str | None, batch_size: int, min_score: float) -> int:
    from bidaf_keras.cli.json_lines import answer, in_batches, parse, read_lines

    status = 0
    for batch in in_batches(read_lines(data, encoding), batch_size):
        parsed = [parse(line, bool(encoding)) for line in batch]
        answers = iter(answer(reader, [pair for _, pair in parsed if pair], min_score))
        for result, pair in parsed:
            result |= next(answers) if pair else {}
            print(json.dumps(result))
            if "error" in result:
                note(f"Line {result['line']}: {result['error']}")
                status = 1
        sys.stdout.flush()
    return status


def _check_encoding(name: str) -> None:
    try:
        b"{}  ".decode(name, "replace")
    except (LookupError, ValueError):
        raise BiDAFError(f"{name!r} is not a text encoding. Name one such as utf-8, cp1250 or big5.") from None
