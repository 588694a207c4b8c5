"""One index of the passages of any number of documents."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from bidaf_keras.documents.words import FILLER_WORDS, search_stem
from bidaf_keras.text.lexicon import unit_vectors, word_rows

_SATURATION = 0.9  # BM25's k1
_LENGTH_PENALTY = 0.4  # BM25's b
_PASSAGES_AT_ONCE = 5000  # keeps the working arrays small


class Searchable(NamedTuple):
    """What one document gives the index. Positions count its words."""

    spellings: list[str]
    words: np.ndarray  # each word's place in `spellings`
    opens_sentence: np.ndarray  # for each word
    ranges: np.ndarray  # (passages, parts, 2): part 0 is the passage, and the others its headings


class PassageIndex:
    """The documents' words in order, and for each stem the passages that hold it."""

    def __init__(self, documents: Sequence[Searchable]) -> None:
        word_ids: dict[str, int] = defaultdict(count().__next__)
        renumbered = [np.array([word_ids[word] for word in one.spellings], np.int32)[one.words] for one in documents]
        first_words = np.cumsum([0, *map(len, renumbered)]).tolist()
        self.word_ids = dict(word_ids)
        self.spellings = list(word_ids)
        self.words = np.concatenate(renumbered)
        del renumbered
        self.word_counts = np.bincount(self.words, minlength=len(word_ids))
        self.opens_sentence = np.concatenate([one.opens_sentence for one in documents])
        self.ranges = np.concatenate([one.ranges + first for one, first in zip(documents, first_words, strict=False)])
        self.first_passages = np.cumsum([0, *(len(one.ranges) for one in documents)])

        stem_ids: dict[str, int] = defaultdict(count().__next__)
        self.stem_of_word = np.array([stem_ids[search_stem(word)] for word in word_ids], np.int32)
        self.stem_ids = dict(stem_ids)
        self._post()
        # What a word adds to a heading's meaning. Its number adds nothing.
        is_telling = [word not in FILLER_WORDS and not word[0].isdigit() for word in word_ids]
        self.word_weights = self.rarities[self.stem_of_word] * np.array(is_telling, bool)

        table_rows = word_rows()
        rows = np.array([table_rows.get(word, 0) for word in word_ids], np.int64)
        rows, self.vector_of_word = np.unique(rows, return_inverse=True)
        self.vectors = unit_vectors(rows)
        # For the reader to keep passages in. Nothing else changes after this, so threads may share an index.
        self.recent: dict[tuple[int, int], Any] = {}

    def __len__(self) -> int:
        return len(self.ranges)

    def _post(self) -> None:
        """Lists each stem's passages, with its BM25 score in each."""
        lengths = self.ranges[:, 0, 1] - self.ranges[:, 0, 0]
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths / max(lengths.mean(), 1))
        batches = [self._counts(first) for first in range(0, len(self), _PASSAGES_AT_ONCE)]
        stems, passages, counts = (np.concatenate(column) for column in zip(*batches, strict=True))
        del batches
        holders = np.bincount(stems, minlength=len(self.stem_ids))
        self.rarities = self.rarity(holders).astype(np.float32)
        scores = self.rarities[stems] * counts * (_SATURATION + 1) / (counts + damping.astype(np.float32)[passages])
        order = np.argsort(stems, kind="stable")
        self._passages, self._scores = passages[order], scores[order]
        self._first_posting = np.append(0, np.cumsum(holders))

    def _counts(self, first: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(stem, passage, count) for each stem of a batch of passages."""
        ranges = self.ranges[first : first + _PASSAGES_AT_ONCE]
        positions, lengths = positions_in(ranges)
        stems = self.stem_of_word[self.words[positions]].astype(np.int64)
        owners = np.repeat(np.arange(len(ranges)), lengths.sum(axis=1))
        keys, counts = np.unique(stems * len(ranges) + owners, return_counts=True)
        stems, owners = np.divmod(keys, len(ranges))
        return stems.astype(np.int32), (owners + first).astype(np.int32), counts.astype(np.float32)

    def rarity(self, holders: np.ndarray | int) -> np.ndarray:
        return np.log(1 + (len(self) - holders + 0.5) / (holders + 0.5))

    def bm25(self, stems: list[int]) -> np.ndarray:
        """A score for every passage."""
        scores = np.zeros(len(self), np.float32)
        for stem in stems:
            postings = slice(self._first_posting[stem], self._first_posting[stem + 1])
            np.add.at(scores, self._passages[postings], self._scores[postings])
        return scores


def positions_in(ranges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All positions of the (..., 2) ranges, one range after another, and each range's length."""
    lengths = ranges[..., 1] - ranges[..., 0]
    flat = lengths.ravel()
    ends = flat.cumsum()
    return np.arange(ends[-1]) + (ranges[..., 1].ravel() - ends).repeat(flat), lengths
