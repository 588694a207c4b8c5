"""From the Keras model's logits back to spans of the text."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bidaf_keras.answering.decoding import best_span, log_total
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.data.examples import Example
from bidaf_keras.documents.literals import with_whole_numbers
from bidaf_keras.errors import BiDAFError
from bidaf_keras.text.tokens import is_blank, token_offsets


class TextSpan(NamedTuple):
    """`context[start:end] == text`. No answer is "" with offsets of 0."""

    text: str
    start: int
    end: int
    probability: float  # the model's own, which is overconfident. A Reader's scores are calibrated.


_NO_SPAN = TextSpan("", 0, 0, 0.0)


def decode_spans(examples: Iterable[Example], logits: Mapping[str, Any], config: BiDAFConfig) -> list[TextSpan]:
    """Each example's best span, with the attributes `text`, `start`, `end` and `probability`.

    >>> logits = {"start": [[9.0, 0.0, 0.0, 0.0]], "end": [[0.0, 9.0, 0.0, 0.0]]}
    >>> [span] = decode_spans([Example("Who won?", "Ann Reed won.")], logits, BiDAFConfig())
    >>> span.text, span.start, span.end
    ('Ann Reed', 0, 8)

    Args:
        examples: Those that `encode_inputs` or `Batches` got.
        logits: What `model.predict` gave for them: `start` and `end`, with a row for each example.
        config: The model's settings, for `max_answer_tokens` and `no_answer`.
    """
    examples = list(examples)
    starts, ends = np.asarray(logits["start"]), np.asarray(logits["end"])
    if starts.ndim != 2 or starts.shape != ends.shape or len(starts) != len(examples):
        raise BiDAFError(
            f"The logits need one row for each of the {len(examples):,} examples. "
            f"Received the shapes {starts.shape} and {ends.shape}."
        )
    if not (np.isfinite(starts).all() and np.isfinite(ends).all()):
        raise BiDAFError("The logits are not all finite, so the model's weights are damaged.")
    return [_best(example, start, end, config) for example, start, end in zip(examples, starts, ends, strict=True)]


def _best(example: Example, start: np.ndarray, end: np.ndarray, config: BiDAFConfig) -> TextSpan:
    offsets = token_offsets(example.context)
    if not len(offsets) or is_blank(example.question):
        return _NO_SPAN
    start, end = start[: len(offsets)], end[: len(offsets)]
    span = best_span(start, end, config.max_answer_tokens)
    if config.no_answer and span.logit <= 0:
        return _NO_SPAN
    first, last = with_whole_numbers(example.context, int(offsets[span.start, 0]), int(offsets[span.end, 1]))
    log_probability = span.logit - log_total(start, config.no_answer) - log_total(end, config.no_answer)
    return TextSpan(example.context[first:last], first, last, min(1.0, math.exp(log_probability)))
