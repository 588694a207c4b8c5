"""From logits to spans. `exporters/graph_reader.py` has its twin inside the served graph."""

from typing import NamedTuple

import numpy as np


class Span(NamedTuple):
    start: int  # a token index
    end: int  # inclusive
    logit: float  # the start's plus the end's


def best_spans(
    start: np.ndarray, end: np.ndarray, max_tokens: int, k: int = 1, segments: np.ndarray | None = None
) -> list[Span]:
    """Up to k spans that do not overlap, best first. Ties go to the earliest, then the shortest.

    A span's first and last token must have the same number in `segments`, and not a negative one.
    """
    starts = np.arange(len(start))[:, None]
    ends = np.minimum(starts + np.arange(min(max_tokens, len(start))), len(start) - 1)  # (T, max_tokens)
    scores = start[:, None] + end[ends]
    if segments is not None and segments.any():
        # Counting changes keeps two stretches apart even if they have the same number.
        stretch = np.cumsum(np.diff(segments, prepend=segments[0]) != 0)
        scores[(stretch[ends] != stretch[starts]) | (segments[starts] < 0)] = -np.inf

    spans: list[Span] = []
    while len(spans) < k:
        if spans:
            scores[(starts <= spans[-1].end) & (ends >= spans[-1].start)] = -np.inf
        first, extra = divmod(int(scores.argmax()), scores.shape[1])
        if scores[first, extra] == -np.inf:
            break
        spans.append(Span(first, int(ends[first, extra]), float(scores[first, extra])))
    return spans


def log_total(logits: np.ndarray, no_answer: bool) -> float:
    """The logarithm of the softmax's denominator. "No answer" takes part with the logit 0."""
    highest = float(logits.max())
    total = highest + float(np.log(np.exp(logits - highest).sum()))
    return float(np.logaddexp(total, 0.0)) if no_answer else total
