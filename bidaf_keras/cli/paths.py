"""The options of every command that reads files, folders and saved indexes."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from bidaf_keras.cli import options

if TYPE_CHECKING:
    from bidaf_keras.documents.patterns import Patterns
    from bidaf_keras.retrieval.sources import Sources

include = click.option("--include", multiple=True, metavar="PATTERN", help="Read only what matches, such as '*.md'.")
exclude = click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out what matches. Both may repeat.")
list_skipped = click.option("--list-skipped", is_flag=True, help="Name every file that is skipped, and say why.")
_no_update = click.option("--no-update", is_flag=True, help="Take an index as it is, without looking at its files.")


class PathOptions(NamedTuple):
    encoding: str | None
    include: Sequence[str]
    exclude: Sequence[str]
    no_update: bool
    list_skipped: bool

    def patterns(self) -> "Patterns":
        from bidaf_keras.documents.patterns import Patterns

        return Patterns(self.include, self.exclude)

    def sources(self, paths: Sequence[Path], remembers: bool = False) -> "Sources":
        from bidaf_keras.retrieval.sources import Sources

        return Sources(
            paths,
            self.encoding,
            self.patterns(),
            updates=not self.no_update,
            remembers=remembers,
            lists_skipped=self.list_skipped,
        )


def with_path_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them together, as `path_options`."""

    @options.encoding
    @include
    @exclude
    @_no_update
    @list_skipped
    @functools.wraps(command)
    def bundling(**given: Any) -> None:
        path_options = PathOptions(*(given.pop(name) for name in PathOptions._fields))
        command(path_options=path_options, **given)

    return bundling
