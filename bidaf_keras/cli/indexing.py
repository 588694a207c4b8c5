"""`index`."""

from collections.abc import Sequence
from pathlib import Path

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.console import note
from bidaf_keras.cli.paths import exclude, include, list_skipped
from bidaf_keras.errors import BiDAFError


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--output", type=options.PATH, help="The index to make or update, which is a folder.")
@options.encoding
@include
@exclude
@click.option("--rebuild", is_flag=True, help="Read every file again and reuse nothing, as a damaged index needs.")
@list_skipped
def index(
    paths: Sequence[Path],
    output: Path | None,
    encoding: str | None,
    include: Sequence[str],
    exclude: Sequence[str],
    rebuild: bool,
    list_skipped: bool,
) -> None:
    """Save an index, so that a big folder is read only once.

    PATHS are files and folders. The index then stands wherever they do, and takes up their changes. It holds the
    documents' text, so only you may read it.

    To update an index with the paths and patterns that it has, name it alone: bidaf index NAME
    """
    from bidaf_keras.documents.folders import is_index, report_skipped
    from bidaf_keras.documents.patterns import Patterns
    from bidaf_keras.retrieval.saved.opening import SavedState, recipe_for
    from bidaf_keras.retrieval.saved.updating import update_index

    if output:
        recipe = recipe_for(paths, Patterns(include, exclude), encoding)
    elif len(paths) > 1 or not is_index(paths[0]):
        raise BiDAFError("Say where the index goes, with --output NAME.")
    elif include or exclude or encoding:
        raise BiDAFError(
            f"To change what an index reads, name its files again: bidaf index PATH... --output {paths[0]}"
        )
    else:
        output, recipe = paths[0], None

    update = update_index(output, recipe, rebuild=rebuild)
    state = SavedState(output, Patterns())
    report_skipped(state.skipped, list_skipped)
    for warning in update.warnings:
        note(warning)
    if not state.sources:
        raise state.emptiness()
    size = f"{_counted(len(state.sources), 'document')} in {_counted(len(state.whole.lengths), 'passage')}"
    note(f"{output} holds {size}. Files read: {update.read:,}. Forgotten: {update.forgotten:,}.")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
