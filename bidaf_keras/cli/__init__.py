"""The `bidaf` command: argument parsing and printing. Each command imports what it needs when it runs."""

import click

from bidaf_keras.cli import answering, deploying, extracting, indexing, mcp, serving, streaming, training
from bidaf_keras.cli.console import show_log
from bidaf_keras.cli.process import user_errors
from bidaf_keras.version import __version__


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110})
@click.version_option(__version__, message="%(version)s")
def app() -> None:
    """Find the span of a text that answers a question."""
    show_log()


for command in (
    answering.ask,
    extracting.extract,
    answering.search,
    indexing.index,
    answering.predict,
    answering.evaluate,
    answering.explain,
    streaming.stream,
    serving.serve,
    mcp.mcp,
    training.train,
    training.average,
    training.label,
    training.download,
    deploying.export,
    deploying.parity,
):
    app.add_command(command)


def main() -> None:
    with user_errors():
        # Not standalone, so that click's errors too are shown without their control characters.
        app(prog_name="bidaf", standalone_mode=False)
