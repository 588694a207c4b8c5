"""Okapi BM25 on an inverted index (Robertson and Zaragoza 2009)."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from bidaf_keras.text.stems import stem
from bidaf_keras.text.stop_words import STOP_WORDS

K1 = 0.9
B = 0.4

_SAMPLE_FACTOR = 50

TermScores = tuple[np.ndarray, np.ndarray]  # the rows that hold a term, rising, and its saturated frequency in each


class Postings(NamedTuple):
    """One entry for each term that a row holds. A row is whatever is ranked. Each term's rows must rise."""

    terms: np.ndarray
    rows: np.ndarray
    frequencies: np.ndarray

    @classmethod
    def counted(cls, terms: np.ndarray, rows: np.ndarray, frequencies: np.ndarray | None = None) -> "Postings":
        """From the term and the row of each occurrence, which counts once unless `frequencies` says otherwise."""
        width = int(rows.max(initial=0)) + 1
        keys = terms.astype(np.int64) * width + rows
        if frequencies is None:
            keys, totals = np.unique(keys, return_counts=True)
        else:
            keys, entries = np.unique(keys, return_inverse=True)
            totals = np.bincount(entries, frequencies)
        terms, rows = np.divmod(keys, width)
        return cls(terms.astype(np.int32), rows.astype(np.int32), totals.astype(np.float32))

    @classmethod
    def joined(cls, parts: Sequence["Postings"]) -> "Postings":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Scorer(ABC):
    """Scores rows by the saturated frequencies of their terms."""

    _row_count: int

    @abstractmethod
    def _postings(self, term: int) -> TermScores: ...

    def scores(self, terms: Sequence[int], weights: np.ndarray) -> np.ndarray:
        """A score for every row, in which the terms count by their weights."""
        scores = np.zeros(self._row_count, np.float32)
        for term, weight in zip(terms, weights.tolist(), strict=True):
            rows, saturated = self._postings(term)
            np.add.at(scores, rows, weight * saturated)
        return scores

    def matches(self, terms: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each term's saturated frequency in rows of shape (..., R), as (..., terms, R). A negative term is in none."""
        matches = np.zeros((*rows.shape[:-1], len(terms), rows.shape[-1]), np.float32)
        rows = rows.astype(np.int32)
        for number, term in enumerate(terms.tolist()):
            if term < 0:
                continue
            holders, saturated = self._postings(term)
            if len(holders):
                entries = np.minimum(holders.searchsorted(rows), len(holders) - 1)
                matches[..., number, :] = saturated[entries] * (holders[entries] == rows)
        return matches


class LoadedTerms(Scorer):
    """For just the terms of one query."""

    def __init__(self, postings: Mapping[int, TermScores], row_count: int) -> None:
        self._loaded = postings
        self._row_count = row_count

    def _postings(self, term: int) -> TermScores:
        return self._loaded[term]


class BM25(Scorer):
    """Terms are numbers below `term_count`. `k1` is how slowly repeats saturate, and `b` how much length counts."""

    def __init__(self, postings: Postings, lengths: np.ndarray, term_count: int, k1: float = K1, b: float = B) -> None:
        terms, rows, frequencies = postings
        self._row_count = len(lengths)
        document_frequencies = np.bincount(terms, minlength=term_count)
        self.idf = idf(document_frequencies, self._row_count).astype(np.float32)

        saturated = saturate(frequencies, length_norms(lengths, b)[rows], k1)
        by_term = np.argsort(terms, kind="stable")
        self._rows, self._saturated = rows[by_term], saturated[by_term]
        self._first_postings = np.append(0, np.cumsum(document_frequencies))

    def scores(self, terms: Sequence[int], weights: np.ndarray | None = None) -> np.ndarray:
        """The weights are by default the terms' IDF."""
        return super().scores(terms, self.idf[list(terms)] if weights is None else weights)

    def _postings(self, term: int) -> TermScores:
        entries = slice(self._first_postings[term], self._first_postings[term + 1])
        return self._rows[entries], self._saturated[entries]


class TokenIndex:
    """BM25 over plain lists of tokens, by their stems.

    >>> index = TokenIndex([["The", "mill", "opened"], ["The", "yards", "closed"]])
    >>> best_rows(index.scores(["Which", "yard", "?"]), 1).tolist()
    [1]
    """

    def __init__(self, texts: Sequence[Sequence[str]], k1: float = K1, b: float = B) -> None:
        token_ids: dict[str, int] = defaultdict(count().__next__)
        tokens = np.fromiter((token_ids[token] for text in texts for token in text), np.int32)
        rows = np.arange(len(texts)).repeat([len(text) for text in texts])

        self._term_ids: dict[str, int] = {}
        term_of_token = np.full(len(token_ids), -1, np.int32)
        for token, token_id in token_ids.items():
            if token.lower() not in STOP_WORDS and (term := stem(token)):
                term_of_token[token_id] = self._term_ids.setdefault(term, len(self._term_ids))
        terms = term_of_token[tokens]
        terms, rows = terms[terms >= 0], rows[terms >= 0]
        lengths = np.bincount(rows, minlength=len(texts))
        self._bm25 = BM25(Postings.counted(terms, rows), lengths, len(self._term_ids), k1, b)

    def scores(self, question: Iterable[str]) -> np.ndarray:
        """A score for every text, given the question's tokens."""
        terms = dict.fromkeys(map(stem, question))
        return self._bm25.scores([self._term_ids[term] for term in terms if term in self._term_ids])


def idf(document_frequency: np.ndarray | int, row_count: int) -> np.ndarray:
    """Inverse document frequency, in Lucene's form, which is never negative."""
    return np.log(1 + (row_count - document_frequency + 0.5) / (document_frequency + 0.5))


def length_norms(lengths: np.ndarray, b: float) -> np.ndarray:
    mean_length = max(lengths.sum() / max(len(lengths), 1), 1)
    return (1 - b + b * lengths / mean_length).astype(np.float32)


def saturate(frequencies: np.ndarray, norms: np.ndarray, k1: float) -> np.ndarray:
    return frequencies * (k1 + 1) / (frequencies + k1 * norms)


def best_rows(scores: np.ndarray, k: int) -> np.ndarray:
    """The rows with the k highest scores, best first. Ties go to the earliest."""
    if len(scores) <= k:
        return np.argsort(-scores, kind="stable")
    # The k-th highest of a sample is a floor that few rows reach, and is far quicker to find than that of them all.
    sample = scores[:: max(1, len(scores) // (_SAMPLE_FACTOR * k))]
    floor = np.sort(sample)[-k]
    rows = np.flatnonzero(scores >= floor)
    return rows[np.argsort(-scores[rows], kind="stable")][:k]
