"""`extract`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.console import note
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.atomic import check_output, new_file
from bidaf_keras.support.progress import Progress

if TYPE_CHECKING:
    from bidaf_keras.cli.extraction import Extraction


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--question", "questions", multiple=True, required=True, help="What to ask of each file. Repeat it.")
@click.option("--output", type=options.PATH, required=True, help="The table to write: .csv, .xlsx or .jsonl.")
@options.models
@options.min_score
@options.threads
@options.provider
@options.encoding
def extract(
    paths: Sequence[Path],
    questions: tuple[str, ...],
    output: Path,
    models: tuple[str, ...],
    min_score: float,
    threads: int | None,
    provider: str,
    encoding: str | None,
) -> None:
    """Ask the same questions of each file, and write a table with a row for each.

    PATHS are files or folders. Each answer comes with its score, page and sentence. A file that cannot be read has
    the cause in its row.
    """
    from bidaf_keras.answering.reader import available_cores
    from bidaf_keras.cli.extraction import Extraction
    from bidaf_keras.cli.tables import writer_for

    write = writer_for(output)
    extraction = Extraction(questions, models, min_score, provider, encoding)
    _check_questions(extraction)
    check_output(output, [*paths, *map(Path, models)])
    files, unreachable = _find_files(paths)

    with new_file(output) as draft, Progress("Extracting", len(files)) as bar:
        rows = []
        for row in extraction.rows(files, threads or available_cores()):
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


def _find_files(paths: Sequence[Path]) -> tuple[list[Path], dict[str, str]]:
    """The documents, and why some others cannot be reached. Pictures and the like are only counted."""
    from bidaf_keras.documents.folders import UNKNOWN_KIND, find_files

    files, skipped = find_files(paths)
    unreachable = {file: cause for file, cause in skipped.items() if not cause.endswith(UNKNOWN_KIND)}
    if not files:
        raise BiDAFError(f"There is no document to read in {', '.join(map(str, paths))}.")
    if unknown := Counter(Path(file).suffix.lower() for file in skipped if file not in unreachable):
        counts = ", ".join(f"{count:,} {suffix}" for suffix, count in unknown.most_common())
        note(f"Skipped, as no known kind of document: {counts}")
    return files, unreachable
