"""How much of the text an answer takes, where the likeliest span is too little."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from bidaf_keras.answering.decoding import Span
from bidaf_keras.documents.passages import Passage
from bidaf_keras.documents.sentences import sentence_ends
from bidaf_keras.runtimes.runtime import Logits

_MAX_SENTENCE_TOKENS = 80
_EDGES_TRIED = 6
_SOFTENING = 1.5  # the model is surer of an answer's edges than it should be


def in_sentences(passage: Passage) -> Passage:
    """The passage with each answer widened to its sentence. A span cannot say yes or no, but its sentence does."""
    bounds = passage.bounds.copy()
    cuts = passage.content.offsets[:, 0].searchsorted(list(sentence_ends(passage.content.text))).tolist()
    for first, last in pairwise(sorted({0, passage.body_start, *cuts, len(bounds)})):
        tokens = first + np.flatnonzero(passage.segments[first:last] >= 0)
        # The wrapped cells of a drawn table are not one stretch of the text.
        if 0 < len(tokens) <= _MAX_SENTENCE_TOKENS and (np.diff(bounds[tokens, 0]) >= 0).all():
            bounds[tokens] = bounds[tokens[0], 0], bounds[tokens[-1], 1]
    return replace(passage, bounds=bounds)


def safest_extent(best: Span, logits: Logits, segments: np.ndarray, max_tokens: int) -> Span:
    """Of the likely spans that overlap the best, the one with the highest expected F1 against them all.

    On manuals and papers the likeliest span often stops short, while several longer ones are nearly as likely.
    """
    start, end = logits
    outside = np.flatnonzero(segments != segments[best.start])
    place = int(outside.searchsorted(best.start))
    low = max(int(outside[place - 1]) + 1 if place else 0, best.end - max_tokens + 1)
    high = min(int(outside[place]) if place < len(outside) else len(segments), best.start + max_tokens)
    firsts = low + np.argsort(-start[low : best.end + 1])[:_EDGES_TRIED, None]
    lasts = best.start + np.argsort(-end[best.start : high])[:_EDGES_TRIED]
    rows, columns = np.nonzero((firsts <= lasts) & (lasts - firsts < max_tokens))
    firsts, stops = firsts[rows, 0], lasts[columns] + 1
    if not len(firsts):
        return best
    scores = start[firsts] + end[stops - 1]
    chances = np.exp((scores - scores.max()) / _SOFTENING)
    shared = np.maximum(np.minimum(stops[:, None], stops) - np.maximum(firsts[:, None], firsts), 0)
    lengths = stops - firsts
    choice = int((shared / (lengths[:, None] + lengths) @ chances).argmax())
    return Span(int(firsts[choice]), int(stops[choice]) - 1, best.logit)
