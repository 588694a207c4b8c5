"""Okapi BM25 on an inverted index (Robertson and Zaragoza 2009)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from bidaf_keras.text.stems import stem
from bidaf_keras.text.stop_words import STOP_WORDS

K1 = 0.9
B = 0.4


class Postings(NamedTuple):
    """One entry for each term that a row holds. A row is whatever is ranked: a passage, or a document."""

    terms: np.ndarray
    rows: np.ndarray
    frequencies: np.ndarray

    @classmethod
    def count(cls, terms: np.ndarray, rows: np.ndarray) -> "Postings":
        """From the term and the row of each occurrence."""
        width = int(rows.max(initial=0)) + 1
        keys, frequencies = np.unique(terms.astype(np.int64) * width + rows, return_counts=True)
        terms, rows = np.divmod(keys, width)
        return cls(terms.astype(np.int32), rows.astype(np.int32), frequencies.astype(np.float32))


class BM25:
    """Terms are numbers below `term_count`. `k1` is how slowly repeats saturate, and `b` how much length counts."""

    def __init__(self, postings: Postings, lengths: np.ndarray, term_count: int, k1: float = K1, b: float = B) -> None:
        terms, rows, frequencies = postings
        self._row_count = len(lengths)
        document_frequencies = np.bincount(terms, minlength=term_count)
        self.idf = idf(document_frequencies, self._row_count).astype(np.float32)

        mean_length = max(lengths.sum() / max(self._row_count, 1), 1)
        length_norms = (1 - b + b * lengths / mean_length).astype(np.float32)
        scores = self.idf[terms] * frequencies * (k1 + 1) / (frequencies + k1 * length_norms[rows])
        by_term = np.argsort(terms, kind="stable")
        self._rows, self._scores = rows[by_term], scores[by_term]
        self._first_postings = np.append(0, np.cumsum(document_frequencies))

    def scores(self, terms: Iterable[int]) -> np.ndarray:
        """A score for every row."""
        scores = np.zeros(self._row_count, np.float32)
        for term in terms:
            postings = slice(self._first_postings[term], self._first_postings[term + 1])
            np.add.at(scores, self._rows[postings], self._scores[postings])
        return scores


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
        self._bm25 = BM25(Postings.count(terms, rows), lengths, len(self._term_ids), k1, b)

    def scores(self, question: Iterable[str]) -> np.ndarray:
        """A score for every text, given the question's tokens."""
        terms = dict.fromkeys(map(stem, question))
        return self._bm25.scores(self._term_ids[term] for term in terms if term in self._term_ids)


def idf(document_frequency: np.ndarray | int, row_count: int) -> np.ndarray:
    """Inverse document frequency, in Lucene's form, which is never negative."""
    return np.log(1 + (row_count - document_frequency + 0.5) / (document_frequency + 0.5))


def best_rows(scores: np.ndarray, k: int) -> np.ndarray:
    """The rows with the k highest scores, best first. Ties go to the earliest."""
    rows = np.arange(len(scores))
    if len(scores) > k:
        lowest = np.partition(scores, -k)[-k]
        rows = np.concatenate([np.flatnonzero(scores > lowest), np.flatnonzero(scores == lowest)[:k]])
    return rows[np.argsort(-scores[rows], kind="stable")][:k]
