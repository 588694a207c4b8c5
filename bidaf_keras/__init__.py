"""BiDAF finds the span of a text that answers a question.

The names below and those in `bidaf_keras.layers` are the public interface. Each is imported on first use,
so that answering a question never loads a training framework.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from bidaf_keras.version import __version__ as __version__

if TYPE_CHECKING:
    from bidaf_keras.answering.answers import Answer as Answer
    from bidaf_keras.answering.answers import Mention as Mention
    from bidaf_keras.answering.reader import Reader as Reader
    from bidaf_keras.answering.search import SearchResult as SearchResult
    from bidaf_keras.answering.spans import decode_spans as decode_spans
    from bidaf_keras.config import BiDAFConfig as BiDAFConfig
    from bidaf_keras.data.examples import Example as Example
    from bidaf_keras.data.reading import read_examples as read_examples
    from bidaf_keras.documents.document import Document as Document
    from bidaf_keras.errors import BiDAFError as BiDAFError
    from bidaf_keras.fitting.arrays import encode_inputs as encode_inputs
    from bidaf_keras.fitting.arrays import encode_labelled as encode_labelled
    from bidaf_keras.fitting.batches import Batches as Batches
    from bidaf_keras.fitting.encoder_adamw import EncoderAdamW as EncoderAdamW
    from bidaf_keras.model import BiDAF as BiDAF
    from bidaf_keras.publishing.release import export_model as export_model
    from bidaf_keras.retrieval.collection import Collection as Collection
    from bidaf_keras.text.tokens import tokenize as tokenize
    from bidaf_keras.text.vocabulary import Vocabulary as Vocabulary
    from bidaf_keras.training.calibrating import calibrate as calibrate
    from bidaf_keras.training.span_scores import SpanScores as SpanScores

_PLAIN = {
    "Answer": "answering.answers",
    "BiDAFConfig": "config",
    "BiDAFError": "errors",
    "Collection": "retrieval.collection",
    "Document": "documents.document",
    "Example": "data.examples",
    "Mention": "answering.answers",
    "Reader": "answering.reader",
    "SearchResult": "answering.search",
    "Vocabulary": "text.vocabulary",
    "decode_spans": "answering.spans",
    "encode_inputs": "fitting.arrays",
    "encode_labelled": "fitting.arrays",
    "read_examples": "data.reading",
    "tokenize": "text.tokens",
}
_ON_KERAS = {
    "Batches": "fitting.batches",
    "BiDAF": "model",
    "EncoderAdamW": "fitting.encoder_adamw",
    "SpanScores": "training.span_scores",
    "calibrate": "training.calibrating",
    "export_model": "publishing.release",
}
_MODULES = _PLAIN | _ON_KERAS

# `import *` takes only what this install can load.
__all__ = list(_PLAIN)
if find_spec("keras") and any(map(find_spec, ("tensorflow", "torch", "jax"))):
    __all__ += list(_ON_KERAS)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
