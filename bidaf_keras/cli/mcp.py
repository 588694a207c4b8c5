"""`mcp`."""

from collections.abc import Sequence
from pathlib import Path

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.models import load_reader
from bidaf_keras.cli.paths import PathOptions, with_path_options
from bidaf_keras.errors import require_extra


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--about", help="What the documents are, in a few words for the agent. By default their paths' names.")
@options.models
@options.provider
@with_path_options
def mcp(
    paths: Sequence[Path], about: str | None, models: Sequence[str], provider: str, path_options: PathOptions
) -> None:
    """Give an agent the tools `ask` and `search`, by the Model Context Protocol.

    PATHS are files, folders or an index. An MCP client starts this command, and talks to it over standard input and
    output.
    """
    require_extra("mcp", "bidaf mcp", "mcp")
    from bidaf_keras.integrations.mcp import make_server
    from bidaf_keras.retrieval.collection import Collection

    reader = load_reader(models, provider=provider)
    collection = Collection.from_contents(path_options.sources(paths).read())
    subject = about or f"the user's documents in {', '.join(repr(path.resolve().name) for path in paths)}"
    make_server(reader, collection, subject).run()
