"""The `bidaf` command: argument parsing and printing. Each command imports what it needs when it runs."""

import typer

from bidaf_keras import __version__
from bidaf_keras.cli import answering, deploying, training
from bidaf_keras.cli.process import user_errors

app = typer.Typer(
    help="Find the span of a text that answers a question.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    answering.ask,
    answering.predict,
    answering.evaluate,
    answering.explain,
    training.train,
    training.label,
    training.download,
    deploying.export,
    deploying.parity,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_print_version, help="Print the version."),
) -> None:
    pass


def main() -> None:
    with user_errors():
        app(prog_name="bidaf")
