"""`ask`, `predict`, `evaluate` and `explain`."""

import dataclasses
import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bidaf_keras.atomic import check_output, new_file
from bidaf_keras.cli.options import AsJson, MinScore, Model, Provider, Threads
from bidaf_keras.cli.process import load_framework
from bidaf_keras.errors import BiDAFError
from bidaf_keras.progress import note

if TYPE_CHECKING:
    from bidaf_keras import Answer, Document, Reader

Files = Annotated[list[Path] | None, Argument(help="Text or Markdown files. '-' or none reads standard input.")]
Context = Annotated[str | None, Option(help="The text itself, in place of a file.")]
Data = Annotated[Path, Argument(help="A data set: JSON, JSON Lines, Parquet, CSV or TSV.")]


def ask(
    question: str,
    files: Files = None,
    context: Context = None,
    model: Model = "bundled",
    top_k: Annotated[int, Option(min=1, help="How many answers to give.")] = 1,
    min_score: MinScore = 0.0,
    provider: Provider = "auto",
    as_json: AsJson = False,
) -> None:
    """Answer a question about one or more texts."""
    documents = _documents(files, context)
    answers = _reader(model, provider).top_answers(question, documents, top_k, min_score=min_score)
    if as_json:
        print(json.dumps(list(map(dataclasses.asdict, answers)), indent=2))
    else:
        for answer in answers:
            _print_answer(answer)


def predict(
    data: Data,
    output: Annotated[Path, Option(help="A JSON file that maps each question's id to its answer.")],
    model: Model = "bundled",
    min_score: MinScore = 0.0,
    threads: Threads = None,
    provider: Provider = "auto",
) -> None:
    """Answer every question of a data set."""
    from bidaf_keras.data.reading import read_examples
    from bidaf_keras.data.scoring import check_distinct_ids
    from bidaf_keras.inference import prediction

    check_output(output, [data])
    examples = read_examples(data)
    check_distinct_ids(examples)
    with new_file(output) as draft:
        answers = prediction.predict(_reader(model, provider, threads), examples, min_score)
        by_id = {example.id: answer for example, answer in zip(examples, answers, strict=True)}
        draft.write_text(json.dumps(by_id, ensure_ascii=False, indent=1) + "\n", "utf-8", "backslashreplace")
    note(f"Wrote {len(by_id):,} answers to {output}.")


def evaluate(
    data: Data,
    model: Annotated[str | None, Option(help="As for `ask`. By default the bundled model.")] = None,
    predictions: Annotated[Path | None, Option(help="Score this {id: answer} file instead.")] = None,
    min_score: MinScore = 0.0,
    threads: Threads = None,
    provider: Provider = "auto",
    as_json: AsJson = False,
) -> None:
    """Exact match and F1, in percent."""
    from bidaf_keras.data import scoring
    from bidaf_keras.data.reading import read_examples, read_predictions
    from bidaf_keras.inference import prediction

    if model and predictions:
        raise BiDAFError("Give --model or --predictions, not both.")
    examples = read_examples(data)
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


def explain(
    question: str,
    files: Files = None,
    context: Context = None,
    output: Annotated[Path, Option(help="The HTML page to write.")] = Path("explanation.html"),
    model: Model = "bundled",
) -> None:
    """Write a page that shows where the model looked."""
    from bidaf_keras.inference.explanation import render_explanation

    check_output(output, files or [])
    page = render_explanation(_reader(model, "auto"), question, _documents(files, context))
    with new_file(output) as draft:
        draft.write_text(page, "utf-8", "replace")
    print(output)


def _reader(model: str, provider: str, threads: int | None = None) -> "Reader":
    from bidaf_keras.inference.reader import Reader, needs_framework

    if needs_framework(model):
        load_framework()
    return Reader.load(model, provider=provider, threads=threads)


def _documents(files: list[Path] | None, context: str | None) -> "list[Document]":
    from bidaf_keras.inference.document import MAX_DOCUMENT_BYTES, Document
    from bidaf_keras.text.files import decode, read_stream

    def standard_input() -> Document:
        name = "Standard input"
        return Document(decode(read_stream(sys.stdin.buffer, name, MAX_DOCUMENT_BYTES), name))

    if not files and context is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise BiDAFError("There is no text to read. Name a file, pass --context, or pipe the text in.")
        return [standard_input()]
    documents = [] if context is None else [Document(context)]
    for path in dict.fromkeys(files or []):
        documents.append(standard_input() if str(path) == "-" else Document.from_file(path))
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
    marked = typer.style(_one_line(answer.answer), fg="green", bold=True)
    details = ", ".join(filter(None, [f"score {answer.score:.2f}", answer.source]))
    typer.echo(f"{marked}  ({_one_line(details)})")
    typer.echo(f"  {_one_line(answer.sentence[:first])}{marked}{_one_line(answer.sentence[last:])}")


def _one_line(text: str) -> str:
    """Control characters would be commands to a terminal."""
    return re.sub(r"[\s\0-\x1f\x7f-\x9f]+", " ", text)
