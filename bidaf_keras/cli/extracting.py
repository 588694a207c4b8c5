"""`extract`."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.console import note
from bidaf_keras.cli.paths import PathOptions, with_path_options
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.atomic import check_output, new_file
from bidaf_keras.support.cores import available_cores
from bidaf_keras.support.progress import Progress

if TYPE_CHECKING:
    from bidaf_keras.cli.extraction import Extraction
    from bidaf_keras.retrieval.saved.opening import SavedState


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--question", "questions", multiple=True, required=True, help="What to ask of each file. Repeat it.")
@click.option("--output", type=options.PATH, required=True, help="The table to write: .csv, .xlsx or .jsonl.")
@options.models
@options.min_score
@options.threads
@options.provider
@with_path_options
def extract(
    paths: Sequence[Path],
    questions: tuple[str, ...],
    output: Path,
    models: tuple[str, ...],
    min_score: float,
    threads: int | None,
    provider: str,
    path_options: PathOptions,
) -> None:
    """Ask the same questions of each file, and write a table with a row for each.

    PATHS are files, folders or an index. Each answer comes with its score, page and sentence. A file that cannot be
    read has the cause in its row.
    """
    from bidaf_keras.cli.extraction import Extraction
    from bidaf_keras.cli.tables import writer_for

    write = writer_for(output)
    extraction = Extraction(questions, models, min_score, provider, path_options.encoding)
    _check_questions(extraction)
    check_output(output, [*paths, *map(Path, models)])
    files, indexes, unreachable = _find_documents(paths, path_options)
    check_output(output, [path for index in indexes for path in index.paths])
    cores = threads or available_cores()
    saved = chain.from_iterable(index.documents for index in indexes)

    total = len(files) + sum(len(index.documents) for index in indexes)
    with new_file(output) as draft, Progress("Extracting", total) as bar:
        rows = []
        for row in chain(extraction.rows(files, cores), extraction.rows_of_documents(saved, cores)):
            rows.append(row)
            bar.update(len(rows))
        rows += [extraction.error_row(file, cause) for file, cause in unreachable.items()]
        write(draft, extraction.header(), rows)
    unread = sum(error is not None for *_, error in rows)
    note(f"Wrote {output}. Files read: {len(rows) - unread:,} of {len(rows):,}.")


def _check_questions(extraction: "Extraction") -> None:
    from bidaf_keras.answering.requests import tokenize_question

    for question in extraction.questions:
        tokenize_question(question)
    [(column, count)] = Counter(extraction.header()).most_common(1)
    if count > 1:
        raise BiDAFError(f"Two columns would be named {column!r}. Leave out or reword that question.")


def _find_documents(
    paths: Sequence[Path], path_options: PathOptions
) -> "tuple[list[Path], list[SavedState], dict[str, str]]":
    """The files, the indexes, and why some other files cannot be reached. Pictures and the like get no row."""
    from bidaf_keras.documents.folders import UNKNOWN_KIND, own_pages, report_skipped, survey

    sources = path_options.sources(paths)
    files, skipped, _ = survey(sources.others, path_options.patterns())
    skipped |= own_pages(files, sources.others)
    files = [file for file in files if file not in skipped]
    indexes = sources.open_indexes()
    for index in indexes:
        skipped |= index.skipped
    if not files and not any(index.documents for index in indexes):
        raise BiDAFError(f"There is no document to read in {', '.join(map(str, paths))}.")
    unknown = {file: cause for file, cause in skipped.items() if cause.endswith(UNKNOWN_KIND)}
    report_skipped(skipped if path_options.list_skipped else unknown, path_options.list_skipped)
    return list(map(Path, files)), indexes, {file: cause for file, cause in skipped.items() if file not in unknown}
