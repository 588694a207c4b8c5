"""How much of the text an answer takes, where the likeliest span is too little."""

import numpy as np

from bidaf_keras.answering.decoding import Span
from bidaf_keras.answering.settings import ChoiceSettings
from bidaf_keras.documents.literals import with_whole_numbers
from bidaf_keras.documents.passages import Passage
from bidaf_keras.documents.sentences import sentence_ends
from bidaf_keras.runtimes.runtime import Logits

_MAX_SENTENCE_TOKENS = 80


def best_extent(best: Span, logits: Logits, segments: np.ndarray, max_tokens: int, settings: ChoiceSettings) -> Span:
    """Of the likely spans around the best, the one with the highest expected gain (minimum Bayes risk).

    On manuals and papers the likeliest span often stops short, while several longer ones are nearly as likely. Any of
    them may be the true answer. A span gains its F1 against that one, and something more if it holds all of it.
    """
    start, end = logits
    low, high = _segment_around(best.start, segments)
    low, high = max(low, best.end - max_tokens + 1), min(high, best.start + max_tokens)
    likely_firsts = low + np.argsort(-start[low : best.end + 1])[: settings.extent_edges, None]
    likely_lasts = best.start + np.argsort(-end[best.start : high])[: settings.extent_edges]
    rows, columns = np.nonzero((likely_firsts <= likely_lasts) & (likely_lasts - likely_firsts < max_tokens))
    if not len(rows):
        return best
    firsts, stops = likely_firsts[rows, 0], likely_lasts[columns] + 1
    span_logits = start[firsts] + end[stops - 1]
    chances = np.exp((span_logits - span_logits.max()) / settings.extent_temperature)

    # A row for each span as the one that is given, and a column for each as the true one.
    lengths = stops - firsts
    shared = np.maximum(np.minimum(stops[:, None], stops) - np.maximum(firsts[:, None], firsts), 0)
    f1 = 2 * shared / (lengths[:, None] + lengths)
    gains = f1 + settings.completeness_weight * (shared == lengths)
    choice = int((gains @ chances).argmax())
    return Span(int(firsts[choice]), int(stops[choice]) - 1, best.logit)


def whole_numbers(span: Span, passage: Passage) -> Span:
    """The span with the rest of any number that it cuts, such as the sign of -18."""
    offsets = passage.content.offsets
    start, end = int(offsets[span.start, 0]), int(offsets[span.end, 1])
    wider_start, wider_end = with_whole_numbers(passage.content.text, start, end)
    if (wider_start, wider_end) == (start, end):
        return span
    first, stop = offsets[:, 0].searchsorted([wider_start, wider_end]).tolist()
    low, high = _segment_around(span.start, passage.segments)
    return Span(max(first, low), min(stop, high) - 1, span.logit)


def whole_sentences(span: Span, passage: Passage) -> Span:
    """The span with the rest of its sentence. A span cannot say yes or no, but its sentence does."""
    token_starts = passage.content.offsets[:, 0]
    cuts = [0, passage.body_start, len(token_starts)]
    cuts += token_starts.searchsorted(list(sentence_ends(passage.content.text))).tolist()

    def sentence_of(token: int) -> np.ndarray:
        first, stop = max(cut for cut in cuts if cut <= token), min(cut for cut in cuts if cut > token)
        tokens = first + np.flatnonzero(passage.segments[first:stop] >= 0)
        # The wrapped cells of a drawn table are not one stretch of the text.
        is_one_stretch = (np.diff(passage.bounds[tokens, 0]) >= 0).all()
        return tokens if 0 < len(tokens) <= _MAX_SENTENCE_TOKENS and is_one_stretch else np.array([token])

    return Span(int(sentence_of(span.start)[0]), int(sentence_of(span.end)[-1]), span.logit)


def _segment_around(token: int, segments: np.ndarray) -> tuple[int, int]:
    """The first token of the stretch that an answer must stay in, and the one after its last."""
    outside = np.flatnonzero(segments != segments[token])
    before, after = outside[outside < token], outside[outside > token]
    return int(before[-1]) + 1 if len(before) else 0, int(after[0]) if len(after) else len(segments)
