"""From logits to spans. `graphs/graph_reader.py` has its twin inside the served graph."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Span(NamedTuple):
    start: int  # a token index
    end: int  # inclusive
    logit: float  # the start's plus the end's


def best_span(start: np.ndarray, end: np.ndarray, max_tokens: int) -> Span:
    return next(spans_best_first(start, end, max_tokens))


def spans_best_first(
    start: np.ndarray, end: np.ndarray, max_tokens: int, segments: np.ndarray | None = None
) -> Iterator[Span]:
    """Spans that do not overlap. Ties go to the earliest, then the shortest.

    A span's first and last token must have the same number in `segments`, and not a negative one.
    """
    segments = segments if segments is not None and segments.any() else None
    # Mostly the best start and the best end make a span, and no table of all spans is needed.
    first, last = int(start.argmax()), int(end.argmax())
    latest = None
    if first <= last < first + max_tokens and (segments is None or _is_one_segment(segments[first : last + 1])):
        latest = Span(first, last, float(start[first] + end[last]))
        yield latest

    starts = np.arange(len(start))[:, None]
    ends = np.minimum(starts + np.arange(min(max_tokens, len(start))), len(start) - 1)  # (T, max_tokens)
    scores = start[:, None] + end[ends]
    if segments is not None:
        # Counting changes keeps two stretches apart even if they have the same number.
        stretch = np.cumsum(np.diff(segments, prepend=segments[0]) != 0)
        scores[(stretch[ends] != stretch[starts]) | (segments[starts] < 0)] = -np.inf
    while True:
        if latest is not None:
            scores[(starts <= latest.end) & (ends >= latest.start)] = -np.inf
        first, extra = divmod(int(scores.argmax()), scores.shape[1])
        if scores[first, extra] == -np.inf:
            return
        latest = Span(first, int(ends[first, extra]), float(scores[first, extra]))
        yield latest


def _is_one_segment(segments: np.ndarray) -> bool:
    numbers = set(segments.tolist())
    return len(numbers) == 1 and numbers.pop() >= 0


def log_total(logits: np.ndarray, no_answer: bool) -> float:
    """The logarithm of the softmax's denominator. "No answer" takes part with the logit 0."""
    highest = float(logits.max())
    total = highest + float(np.log(np.exp(logits - highest).sum()))
    return float(np.logaddexp(total, 0.0)) if no_answer else total


def log_sum(values: list[float]) -> float:
    """The logarithm of the sum of probabilities that are given as logarithms."""
    highest = max(values)
    return highest + math.log(sum([math.exp(value - highest) for value in values]))
