"""Loads the model, or the ensemble, that a command's --model names."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bidaf_keras.cli.process import load_framework

if TYPE_CHECKING:
    from bidaf_keras.answering.reader import Reader


def load_reader(model: str | Sequence[str], **options: Any) -> "Reader":
    """`Reader.load`, without a framework's start-up chatter."""
    from bidaf_keras.answering.reader import Reader
    from bidaf_keras.runtimes.loading import needs_framework, prepare_framework

    models = [model] if isinstance(model, str) else list(model)
    if any(map(needs_framework, models)):
        for name in models:
            prepare_framework(name)
        load_framework()
    return Reader.load(models, **options)
