"""Loads the model that a command's --model names."""

from typing import TYPE_CHECKING, Any

from bidaf_keras.cli.process import load_framework

if TYPE_CHECKING:
    from bidaf_keras.answering.reader import Reader


def load_reader(model: str, **options: Any) -> "Reader":
    """`Reader.load`, without a framework's start-up chatter."""
    from bidaf_keras.answering.reader import Reader
    from bidaf_keras.runtimes.loading import needs_framework

    if needs_framework(model):
        load_framework()
    return Reader.load(model, **options)
