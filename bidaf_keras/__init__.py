"""BiDAF finds the span of a text that answers a question.

The names below and those in `bidaf_keras.layers` are the public interface. Each is imported on first use,
so that answering a question never loads a training framework.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from bidaf_keras.config import BiDAFConfig
    from bidaf_keras.data.examples import Example
    from bidaf_keras.data.reading import read_examples
    from bidaf_keras.errors import BiDAFError
    from bidaf_keras.inference.document import Document
    from bidaf_keras.inference.reader import Answer, Reader
    from bidaf_keras.model import BiDAF
    from bidaf_keras.text.vocabulary import Vocabulary
    from bidaf_keras.training.batches import Batches

__all__ = [
    "Answer",
    "Batches",
    "BiDAF",
    "BiDAFConfig",
    "BiDAFError",
    "Document",
    "Example",
    "Reader",
    "Vocabulary",
    "read_examples",
]

_MODULES = {
    "Answer": "inference.reader",
    "Batches": "training.batches",
    "BiDAF": "model",
    "BiDAFConfig": "config",
    "BiDAFError": "errors",
    "Document": "inference.document",
    "Example": "data.examples",
    "Reader": "inference.reader",
    "Vocabulary": "text.vocabulary",
    "read_examples": "data.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
