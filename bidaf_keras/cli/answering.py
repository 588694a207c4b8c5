"""`ask`, `search`, `predict`, `evaluate` and `explain`."""

import dataclasses
import json
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.console import note, print_path, visible
from bidaf_keras.cli.models import load_reader
from bidaf_keras.cli.paths import PathOptions, with_path_options
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.atomic import check_output, new_file

if TYPE_CHECKING:
    from bidaf_keras.answering.answers import Answer
    from bidaf_keras.answering.search import SearchResult
    from bidaf_keras.documents.document import Document
    from bidaf_keras.retrieval.collection import Collection

_SECONDS_WORTH_AN_INDEX = 3
_NOT_JSON = (".csv", ".tsv", ".xlsx", ".xls", ".jsonl", ".parquet")

_files = click.argument("files", nargs=-1, type=options.PATH)
_context = click.option("--context", help="The text itself, in place of a file.")


@click.command()
@click.argument("question")
@_files
@_context
@options.models
@click.option("--top-k", type=options.COUNT, default=1, help="How many answers to give.")
@options.min_score
@options.provider
@with_path_options
@options.as_json
def ask(
    question: str,
    files: Sequence[Path],
    context: str | None,
    models: Sequence[str],
    top_k: int,
    min_score: float,
    provider: str,
    path_options: PathOptions,
    as_json: bool,
) -> None:
    """Answer a question about one or more documents.

    FILES are documents, such as PDF, Word, HTML, Markdown or text files, folders of them, or an index.
    '-', or no file and no --context, reads standard input.
    """
    asked, documents = _read(files, context, path_options)
    answers = load_reader(models, provider=provider).top_answers(question, asked, top_k, min_score=min_score)
    if as_json:
        print(json.dumps(list(map(dataclasses.asdict, answers)), indent=2))
    else:
        for place, answer in enumerate(answers):
            if place and sys.stdout.isatty():
                print()
            _print_answer(answer, documents, question)


@click.command()
@click.argument("question")
@_files
@_context
@options.models
@click.option("--top-k", type=options.COUNT, default=5, help="How many passages to give.")
@options.provider
@with_path_options
@options.as_json
def search(
    question: str,
    files: Sequence[Path],
    context: str | None,
    models: Sequence[str],
    top_k: int,
    provider: str,
    path_options: PathOptions,
    as_json: bool,
) -> None:
    """Show the passages that best answer a question.

    FILES are files, folders or an index, as for `ask`.
    """
    asked, documents = _read(files, context, path_options)
    results = load_reader(models, provider=provider).search(question, asked, top_k)
    if as_json:
        print(json.dumps(list(map(dataclasses.asdict, results)), indent=2))
    else:
        for rank, result in enumerate(results, 1):
            if rank > 1:
                print()
            _print_passage(rank, result, documents[result.document])


@click.command()
@options.data
@click.option("--output", type=options.PATH, required=True, help="A JSON file that maps each id to its answer.")
@options.models
@options.min_score
@options.threads
@options.provider
@options.encoding
def predict(
    data: Path,
    output: Path,
    models: Sequence[str],
    min_score: float,
    threads: int | None,
    provider: str,
    encoding: str | None,
) -> None:
    """Answer every question of a data set.

    DATA is JSON, JSON Lines, Parquet, CSV, TSV or Excel. A question may name a `file` or folder in place of a
    `context`.
    """
    from bidaf_keras.answering import prediction
    from bidaf_keras.data.reading import read_examples
    from bidaf_keras.data.scoring import check_distinct_ids

    examples = read_examples(data, encoding)
    documents = {Path(example.file) for example in examples if example.file}
    check_output(output, [data, *map(Path, models), *documents])
    if output.suffix.lower() in _NOT_JSON:
        raise BiDAFError(
            "predict writes one JSON object, so --output should end in .json. For a table, use bidaf extract."
        )
    check_distinct_ids(examples)
    with new_file(output) as draft:
        answers = prediction.predict(load_reader(models, provider=provider, threads=threads), examples, min_score)
        by_id = {example.id: answer for example, answer in zip(examples, answers, strict=True)}
        draft.write_text(json.dumps(by_id, ensure_ascii=False, indent=1) + "\n", "utf-8", "backslashreplace")
    note(f"Wrote {len(by_id):,} answers to {output}.")


@click.command()
@options.data
@click.option("--model", "models", multiple=True, help="As for `ask`. By default the bundled model.")
@click.option("--predictions", type=options.PATH, help="Score this {id: answer} file instead.")
@options.min_score
@options.threads
@options.provider
@options.encoding
@options.as_json
def evaluate(
    data: Path,
    models: Sequence[str],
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

    if models and predictions:
        raise BiDAFError("Give --model or --predictions, not both.")
    examples = read_examples(data, encoding)
    scoring.check_labelled(examples)
    if predictions:
        scores = scoring.score_predictions(read_predictions(predictions), examples)
    else:
        reader = load_reader(models or ["bundled"], provider=provider, threads=threads)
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
@options.models
@with_path_options
def explain(
    question: str,
    files: Sequence[Path],
    context: str | None,
    output: Path,
    models: Sequence[str],
    path_options: PathOptions,
) -> None:
    """Write a page that shows where the model looked.

    FILES are files, folders or an index, as for `ask`.
    """
    from bidaf_keras.answering.explanation import render_explanation
    from bidaf_keras.documents.folders import is_own_page
    from bidaf_keras.retrieval.collection import Collection

    # An earlier page is no document of its folder, so it may be replaced.
    inputs = [path for path in files if not (is_own_page(output) and path.is_dir())]
    check_output(output, [*inputs, *map(Path, models)])
    reader = load_reader(models)
    asked, _ = _read(files, context, path_options)
    if isinstance(asked, Collection) and not is_own_page(output):
        check_output(output, [Path(source) for source in asked.sources if source])
    page = render_explanation(reader, question, asked)
    with new_file(output) as draft:
        draft.write_text(page, "utf-8", "replace")
    print_path(output)


def _read(
    files: Sequence[Path], context: str | None, path_options: PathOptions
) -> "tuple[Collection | list[Document], Sequence[Document]]":
    """What to ask, and its documents."""
    from bidaf_keras.documents.document import Document
    from bidaf_keras.formats.limits import MAX_DOCUMENT_BYTES
    from bidaf_keras.formats.loading import load_bytes
    from bidaf_keras.retrieval.collection import Collection
    from bidaf_keras.retrieval.sources import within_limit
    from bidaf_keras.support.files import read_stream

    paths = [path for path in files if str(path) != "-"]
    reads_input = len(paths) < len(files) or (not files and context is None)
    if reads_input and (sys.stdin is None or (not files and sys.stdin.isatty())):
        raise BiDAFError("There is no text to read. Name a file, pass --context, or pipe the text in.")
    documents = [] if context is None else [Document(context)]
    if reads_input:
        name = "Standard input"
        data = read_stream(sys.stdin.buffer, name, MAX_DOCUMENT_BYTES)
        documents.append(Document.from_loaded(load_bytes(data, name, path_options.encoding), None))
    if not paths:
        return documents, documents

    started = time.monotonic()
    sources = path_options.sources(paths)
    contents = sources.read(may_find_nothing=bool(documents))
    if contents.saved and not documents:
        return Collection.from_contents(contents), contents.documents
    if not sources.indexes and (seconds := time.monotonic() - started) > _SECONDS_WORTH_AN_INDEX:
        note(
            f"Reading took {seconds:.0f} s. To do it only once, run `bidaf index PATH... --output NAME`, "
            "and then ask NAME."
        )
    if contents.saved:
        within_limit(contents.saved.characters)
    documents += contents.documents
    return documents, documents


def _print_answer(answer: "Answer", documents: "Sequence[Document]", question: str) -> None:
    """In a pipe, the answer alone, on one line. In a terminal, also what a card of the page shows."""
    if answer.document is None:
        note("No answer.")
        return
    document = documents[answer.document]
    if not sys.stdout.isatty():
        print(_one_line(document.places.as_prose(answer.start, answer.end)[1]))
        return
    from bidaf_keras.answering.questions import what_it_wants
    from bidaf_keras.cli.quotations import highlighted_lines, print_quotation
    from bidaf_keras.documents.quoting import quote_around

    click.echo(f"{highlighted_lines(answer.answer)}  (score {answer.score:.2f}{_place(answer, document)})")
    print_quotation(quote_around(document, answer.start, answer.end, what_it_wants(question).how_to))
    others = dict.fromkeys(one.source for one in answer.also_in if one.source and one.source != answer.source)
    if others:
        click.echo(f"  Also in {visible(', '.join(others))}")


def _print_passage(rank: int, result: "SearchResult", document: "Document") -> None:
    from bidaf_keras.cli.quotations import print_quotation
    from bidaf_keras.documents.quoting import quote_passage

    answer = result.answer
    click.echo(f"{rank}. score {result.score:.2f}{_place(result, document)}")
    print_quotation(quote_passage(document, (result.start, result.end), mark=(answer.start, answer.end)))


def _place(found: "Answer | SearchResult", document: "Document") -> str:
    """The file, page and path of headings, each after a comma."""
    path = " > ".join(document.places.headings_above(found.end - 1, found.end))
    details = [found.source, found.page and f"page {found.page}", path]
    return "".join(f", {visible(detail)}" for detail in details if detail)


def _one_line(text: str) -> str:
    """Control characters would be commands to a terminal."""
    return re.sub(r"[\s\0-\x1f\x7f-\x9f]+", " ", text)
