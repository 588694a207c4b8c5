"""What an index hands to the second stage, which needs nothing else of it.

Axes: P passages, W their words end to end, U the distinct words, S the sentences, J the query's terms.
"""

from typing import NamedTuple

import numpy as np


class Priors(NamedTuple):
    """What speaks against a passage, whatever is asked."""

    is_list: np.ndarray  # how far it lacks stop words, as an index, a table of contents or a list of links does
    is_changelog: np.ndarray
    is_twin: np.ndarray  # its page is there in another format too, which is the one that people read


class Spellings(NamedTuple):
    """The distinct words, (U,)."""

    texts: list[str]
    terms: np.ndarray
    idf: np.ndarray  # 0 for stop words and numbers, which say nothing of a subject
    vectors: np.ndarray
    is_in_lexicon: np.ndarray


class ShortListWords:
    """The passages' words and sentences. A passage has fields: its text, then its headings from the nearest outwards.

    Args:
        ids: (W,) each word's number among the distinct ones.
        lengths: (P, fields) how many words each field has.
        opens_sentence: (W,)
        is_defined: (W,) whether a word names an option, a defined term or a table's row.
    """

    def __init__(self, ids: np.ndarray, lengths: np.ndarray, opens_sentence: np.ndarray, is_defined: np.ndarray):
        self.ids = ids
        self.is_defined = is_defined
        self.lengths = lengths
        sizes = lengths.sum(axis=1)
        self.first_words = sizes.cumsum() - sizes  # (P,)

        field_of_word = np.arange(lengths.size).repeat(lengths.ravel())
        self.opens_sentence = opens_sentence | (np.diff(field_of_word, prepend=-1) != 0)
        self.sentence_of_word = self.opens_sentence.cumsum() - 1
        self._sentence_starts = np.flatnonzero(self.opens_sentence)
        self.passages, self.fields = np.divmod(field_of_word[self._sentence_starts], lengths.shape[1])  # (S,)
        self.opens_passage = np.diff(self.passages, prepend=-1) != 0  # (S,)
        self._first_sentences = np.flatnonzero(self.opens_passage)
        self._worded = self.passages[self._first_sentences]  # a passage may have no words

    def texts(self) -> list[tuple[int, ...]]:
        """The ids of each passage's own words."""
        ids, ends = tuple(self.ids.tolist()), self.first_words + self.lengths[:, 0]
        return [ids[first:end] for first, end in zip(self.first_words.tolist(), ends.tolist(), strict=True)]

    def per_sentence(self, reduction: np.ufunc, of_words: np.ndarray) -> np.ndarray:
        """From (..., W) to (..., S), by `np.add` or `np.maximum`."""
        return reduction.reduceat(of_words, self._sentence_starts, axis=-1)

    def per_passage(self, reduction: np.ufunc, of_sentences: np.ndarray) -> np.ndarray:
        """From (..., S) to (..., P). A passage without words gets 0."""
        reduced = np.zeros((*of_sentences.shape[:-1], len(self.first_words)), np.float32)
        reduced[..., self._worded] = reduction.reduceat(of_sentences, self._first_sentences, axis=-1)
        return reduced

    def highest(self, of_words: np.ndarray) -> np.ndarray:
        """From (..., W) to each passage's highest, (..., P)."""
        highest = np.zeros((*of_words.shape[:-1], len(self.first_words)), np.float32)
        highest[..., self._worded] = np.maximum.reduceat(of_words, self.first_words[self._worded], axis=-1)
        return highest


class ShortList(NamedTuple):
    """The passages that the first stage found, in the documents' order."""

    documents: np.ndarray  # (P,)
    numbers: np.ndarray  # (P,) within their documents
    is_spare: np.ndarray  # (P,) whether a passage is listed only so that its document has one
    words: ShortListWords
    spellings: Spellings
    relative_lengths: np.ndarray  # (P,) to the mean of all passages
    opens_section: np.ndarray  # (P,)
    name_terms: np.ndarray  # (P, a few) those of the file's name, padded with a number that no term has
    name_idf: np.ndarray  # for each of those, and 0 for padding
    title_terms: np.ndarray  # likewise, of the page's first heading
    bm25: np.ndarray  # (J, P) each term's saturated frequency
    neighbour_bm25: np.ndarray  # (J, P) the higher of that in the passages before and after
    page_bm25: np.ndarray  # (J, P) that in the whole page
    priors: Priors
