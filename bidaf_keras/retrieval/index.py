"""One index of the passages of any number of documents."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from bidaf_keras.documents.passages import Split
from bidaf_keras.documents.words import FILLER_WORDS
from bidaf_keras.retrieval.bm25 import BM25, Postings
from bidaf_keras.text.lexicon import unit_vectors, word_rows
from bidaf_keras.text.stems import stem_words

_PASSAGES_AT_ONCE = 5000  # keeps the working arrays small


class PassageIndex:
    """The documents' words in order, and for each stem the passages that hold it."""

    def __init__(self, documents: Sequence[Split]) -> None:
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
        self.stem_of_word = np.array([stem_ids[stem] for stem in stem_words(word_ids)], np.int32)
        self.stem_ids = dict(stem_ids)
        batches = [self._postings(first) for first in range(0, len(self), _PASSAGES_AT_ONCE)]
        postings = Postings(*map(np.concatenate, zip(*batches, strict=True)))
        del batches
        self.bm25 = BM25(postings, self.ranges[:, 0, 1] - self.ranges[:, 0, 0], len(stem_ids))
        # What a word adds to a heading's meaning. Its number adds nothing.
        is_telling = [word not in FILLER_WORDS and not word[0].isdigit() for word in word_ids]
        self.word_weights = self.bm25.idf[self.stem_of_word] * np.array(is_telling, bool)

        table_rows = word_rows()
        rows = np.array([table_rows.get(word, 0) for word in word_ids], np.int64)
        rows, self.vector_of_word = np.unique(rows, return_inverse=True)
        self.vectors = unit_vectors(rows)

    def __len__(self) -> int:
        return len(self.ranges)

    def _postings(self, first: int) -> Postings:
        positions, lengths = positions_in(self.ranges[first : first + _PASSAGES_AT_ONCE])
        passages = first + np.arange(len(lengths)).repeat(lengths.sum(axis=1))
        return Postings.count(self.stem_of_word[self.words[positions]], passages)


def positions_in(ranges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All positions of the (..., 2) ranges, one range after another, and each range's length."""
    lengths = ranges[..., 1] - ranges[..., 0]
    flat = lengths.ravel()
    ends = flat.cumsum()
    return np.arange(ends[-1]) + (ranges[..., 1].ravel() - ends).repeat(flat), lengths
