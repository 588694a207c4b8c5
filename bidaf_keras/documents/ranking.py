"""Ranks passages for a question with BM25, on stems and pairs of neighbouring stems."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from bidaf_keras.text.stems import stem
from bidaf_keras.text.tokens import normalize

_SATURATION = 0.9  # BM25's k1
_LENGTH_PENALTY = 0.4  # BM25's b
_PAIR_WEIGHT = 0.3
_SENTENCE_SHARE = 0.4
_NO_TERM = -1


class PassageIndex:
    """Where each stem occurs in one document. Passages and sentences are ranges of it, so overlaps cost nothing.

    Args:
        tokens: The document's tokens.
        passages: (passages, parts, 2) token ranges. Part 0 is the passage, and the others its headings.
        sentence_ends: The token index after each sentence.
    """

    def __init__(self, tokens: Iterable[str], passages: np.ndarray, sentence_ends: list[int]) -> None:
        self._term_ids: dict[str, int] = {}
        terms = np.fromiter(map(self._term_id, tokens), np.int32)
        kept = np.flatnonzero(terms != _NO_TERM)
        self._terms = np.append(terms[kept], np.int32(_NO_TERM))  # the extra one ends the last pair
        self._positions = np.argsort(terms[kept], kind="stable").astype(np.int32)
        self._first_position = np.append(0, np.cumsum(np.bincount(terms[kept])))
        # Sentences are also cut where passages are, so that each passage is a run of whole ones.
        cuts = np.unique(np.concatenate([passages[:, 0].ravel(), np.array(sentence_ends, np.int64)]))
        self._runs = np.searchsorted(cuts, passages[:, 0])
        self.passages = np.searchsorted(kept, passages)
        self.sentences = np.searchsorted(kept, np.stack([cuts[:-1], cuts[1:]], axis=1)[:, None])

    def _term_id(self, token: str) -> int:
        term = stem(normalize(token))
        return _NO_TERM if term is None else self._term_ids.setdefault(term, len(self._term_ids))

    def counts(self, stems: tuple[str, ...], ranges: np.ndarray) -> np.ndarray:
        """How often one stem, or a pair of them, occurs in each of `passages` or `sentences`."""
        if not all(term in self._term_ids for term in stems):
            return np.zeros(len(ranges), np.int64)
        first = self._term_ids[stems[0]]
        positions = self._positions[self._first_position[first] : self._first_position[first + 1]]
        if len(stems) == 2:
            positions = positions[self._terms[positions + 1] == self._term_ids[stems[1]]]
        before = np.searchsorted(positions, ranges)
        return (before[..., 1] - before[..., 0]).sum(axis=1)

    def best_in_each_passage(self, sentence_scores: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(np.append(sentence_scores, 0), self._runs.ravel())[::2]


def rank(question: list[str], indexes: Sequence[PassageIndex]) -> np.ndarray:
    """A score for every passage of all the documents, in order: its own, mixed with its best sentence's."""
    stems = [term for term in map(stem, question) if term]
    weights: dict[tuple[str, ...], float] = {(term,): 1.0 for term in stems}
    weights |= dict.fromkeys(pairwise(stems), _PAIR_WEIGHT)
    passages = _bm25(weights, [(index, index.passages) for index in indexes])
    sentences = _bm25(weights, [(index, index.sentences) for index in indexes])
    by_document = np.split(sentences, np.cumsum([len(index.sentences) for index in indexes])[:-1])
    best = np.concatenate(list(map(PassageIndex.best_in_each_passage, indexes, by_document)))
    return (1 - _SENTENCE_SHARE) * passages + _SENTENCE_SHARE * best


def _bm25(weights: dict[tuple[str, ...], float], parts: list[tuple[PassageIndex, np.ndarray]]) -> np.ndarray:
    """Scores the ranges of several documents as if they were one collection."""
    lengths = np.concatenate([ranges[:, 0, 1] - ranges[:, 0, 0] for _, ranges in parts])
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths / max(lengths.mean(), 1))
    scores = np.zeros(len(lengths))
    for term, weight in weights.items():
        counts = np.concatenate([index.counts(term, ranges) for index, ranges in parts])
        holders = np.count_nonzero(counts)
        rarity = np.log(1 + (len(lengths) - holders + 0.5) / (holders + 0.5))
        scores += weight * rarity * counts * (_SATURATION + 1) / (counts + damping)
    return scores
