"""`ask`, `predict`, `evaluate` and `explain`."""

import dataclasses
import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.console import note
from bidaf_keras.cli.process import load_framework
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.atomic import check_output, new_file

if TYPE_CHECKING:
    from bidaf_keras.answering.answers import Answer
    from bidaf_keras.answering.reader import Reader
    from bidaf_keras.documents.document import Document

_files = click.argument("files", nargs=-1, type=options.PATH)
_context = click.option("--context", help="The text itself, in place of a file.")


@click.command()
@click.argument("question")
@_files
@_context
@options.model
@click.option("--top-k", type=options.COUNT, default=1, help="How many answers to give.")
@options.min_score
@options.provider
@options.encoding
@options.as_json
def ask(
    question: str,
    files: Sequence[Path],
    context: str | None,
    model: str,
    top_k: int,
    min_score: float,
    provider: str,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Answer a question about one or more texts.

    FILES are plain text or Markdown. '-', or no file and no --context, reads standard input.
    """
    documents = _documents(files, context, encoding)
    answers = _reader(model, provider).top_answers(question, documents, top_k, min_score=min_score)
    if as_json:
        print(json.dumps(list(map(dataclasses.asdict, answers)), indent=2))
    else:
        for answer in answers:
            _print_answer(answer)


@click.command()
@options.data
@click.option("--output", type=options.PATH, required=True, help="A JSON file that maps each id to its answer.")
@options.model
@options.min_score
@options.threads
@options.provider
@options.encoding
def predict(
    data: Path, output: Path, model: str, min_score: float, threads: int | None, provider: str, encoding: str | None
) -> None:
    """Answer every question of a data set.

    DATA is JSON, JSON Lines, Parquet, CSV or TSV.
    """
    from bidaf_keras.answering import prediction
    from bidaf_keras.data.reading import read_examples
    from bidaf_keras.data.scoring import check_distinct_ids

    check_output(output, [data])
    examples = read_examples(data, encoding)
    check_distinct_ids(examples)
    with new_file(output) as draft:
        answers = prediction.predict(_reader(model, provider, threads), examples, min_score)
        by_id = {example.id: answer for example, answer in zip(examples, answers, strict=True)}
        draft.write_text(json.dumps(by_id, ensure_ascii=False, indent=1) + "\n", "utf-8", "backslashreplace")
    note(f"Wrote {len(by_id):,} answers to {output}.")


@click.command()
@options.data
@click.option("--model", help="As for `ask`. By default the bundled model.")
@click.option("--predictions", type=options.PATH, help="Score this {id: answer} file instead.")
@options.min_score
@options.threads
@options.provider
@options.encoding
@options.as_json
def evaluate(
    data: Path,
    model: str | None,
    predictions: Path | None,
    min_score: float,
    threads: int | None,
    provider: str,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Print exact match and F1 on a data set, in percent."""
    from bidaf_keras.answering import prediction
    from bidaf_keras.data import scoring
    from bidaf_keras.data.reading import read_examples, read_predictions

    if model and predictions:
        raise BiDAFError("Give --model or --predictions, not both.")
    examples = read_examples(data, encoding)
    scoring.check_labelled(examples)
    if predictions:
        scores = scoring.score_predictions(read_predictions(predictions), examples)
    else:
        reader = _reader(model or "bundled", provider, threads)
        scores = scoring.score_answers(prediction.predict(reader, examples, min_score), examples)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        for name, value in scores.items():
            print(f"{name}: {value:.2f}" if isinstance(value, float) else f"{name}: {value}")


@click.command()
@click.argument("question")
@_files
@_context
@click.option("--output", type=options.PATH, default="explanation.html", help="The HTML page to write.")
@options.model
@options.encoding
def explain(
    question: str, files: Sequence[Path], context: str | None, output: Path, model: str, encoding: str | None
) -> None:
    """Write a page that shows where the model looked."""
    from bidaf_keras.answering.explanation import render_explanation

    check_output(output, files)
    page = render_explanation(_reader(model, "auto"), question, _documents(files, context, encoding))
    with new_file(output) as draft:
        draft.write_text(page, "utf-8", "replace")
    print(output)


def _reader(model: str, provider: str, threads: int | None = None) -> "Reader":
    from bidaf_keras.answering.reader import Reader
    from bidaf_keras.runtimes.loading import needs_framework

    if needs_framework(model):
        load_framework()
    return Reader.load(model, provider=provider, threads=threads)


def _documents(files: Sequence[Path], context: str | None, encoding: str | None) -> "list[Document]":
    from bidaf_keras.documents.document import MAX_DOCUMENT_BYTES, Document
    from bidaf_keras.support.files import decode, read_stream

    def standard_input() -> Document:
        name = "Standard input"
        return Document(decode(read_stream(sys.stdin.buffer, name, MAX_DOCUMENT_BYTES), name, encoding))

    if not files and context is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise BiDAFError("There is no text to read. Name a file, pass --context, or pipe the text in.")
        return [standard_input()]
    documents = [] if context is None else [Document(context)]
    for path in dict.fromkeys(files):
        documents.append(standard_input() if str(path) == "-" else Document.from_file(path, encoding))
    return documents


def _print_answer(answer: "Answer") -> None:
    """In a pipe, the answer alone, on one line. In a terminal, also its score, source and sentence."""
    if not answer.answer:
        note("No answer.")
        return
    if not sys.stdout.isatty():
        print(_one_line(answer.answer))
        return
    first, last = answer.start - answer.sentence_start, answer.end - answer.sentence_start
    marked = click.style(_one_line(answer.answer), fg="green", bold=True)
    details = ", ".join(filter(None, [f"score {answer.score:.2f}", answer.source]))
    click.echo(f"{marked}  ({_one_line(details)})")
    click.echo(f"  {_one_line(answer.sentence[:first])}{marked}{_one_line(answer.sentence[last:])}")


def _one_line(text: str) -> str:
    """Control characters would be commands to a terminal."""
    return re.sub(r"[\s\0-\x1f\x7f-\x9f]+", " ", text)
