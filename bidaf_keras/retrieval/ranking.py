"""Ranks passages for a question. BM25 draws up a short list, whose passages are then compared word by word."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bidaf_keras.documents.words import FILLER_WORDS, find_words
from bidaf_keras.retrieval.bm25 import idf
from bidaf_keras.retrieval.index import PassageIndex, positions_in
from bidaf_keras.text.lexicon import unit_vectors, word_rows
from bidaf_keras.text.stems import stem_words
from bidaf_keras.text.tokens import Tokenized

_SHORT_LIST = 20
_SHORT_LIST_MARGIN = 6.0  # a passage whose BM25 score is further below the best hardly ever catches up
_UNRELATED = 0.3  # words whose vectors have a lower cosine do not match at all
_NO_STEM = -1
# These last words belong to the question's form, and a text that answers it seldom has them.
_ASKS_MEANING = re.compile(r"^what do(?:es)? .{1,80} (stands? for|mean)\W*$", re.IGNORECASE)


class Signs(NamedTuple):
    """What speaks for each passage. A question word counts by its rarity."""

    bm25: np.ndarray
    pairs: np.ndarray  # neighbouring question words that are neighbours here too
    related: np.ndarray  # the same or related words, anywhere
    related_in_sentence: np.ndarray  # those in the best sentence or the headings
    heading: np.ndarray  # how nearly the heading just above is the question


# Fitted by benchmarks/ranking.py, so that a score is a log-odds.
WEIGHTS = np.array([0.48, 0.29, 0.27, 0.73, 0.85])


class _Query(NamedTuple):
    """The question's telling words, each stem once."""

    words: np.ndarray  # ids in the index, or -1
    stems: np.ndarray
    rarities: np.ndarray
    vectors: np.ndarray
    pairs: list[tuple[int, int]]  # stems that are neighbours, stop words included


class Ranking(NamedTuple):
    """The short list."""

    passages: np.ndarray  # their numbers in the index
    signs: Signs
    first_words: np.ndarray  # where each passage's words begin in `focus`
    focus: np.ndarray  # for each word, how well its sentence matches the question
    is_spare: np.ndarray  # for each passage, whether it is listed only so that its document has one

    @property
    def scores(self) -> np.ndarray:
        return WEIGHTS @ np.array(self.signs)


def rank(question: Tokenized, index: PassageIndex, documents: int = 1) -> Ranking:
    """The most promising passages, in the index's order. They come from at least so many documents."""
    query = _query(question, index)
    bm25 = index.bm25.scores([stem for stem in query.stems.tolist() if stem != _NO_STEM])
    passages = np.flatnonzero(bm25 >= bm25.max() - _SHORT_LIST_MARGIN)
    passages = short_list = passages[_highest(bm25[passages], _SHORT_LIST)]
    if documents > 1:
        firsts = index.first_passages
        best_documents = _highest(np.maximum.reduceat(bm25, firsts[:-1]), documents)
        leaders = [firsts[one] + bm25[firsts[one] : firsts[one + 1]].argmax() for one in best_documents]
        passages = np.union1d(passages, leaders)
    is_spare = np.ones(len(passages), bool)
    is_spare[passages.searchsorted(short_list)] = False
    return Ranking(passages, *_compare(query, index, passages, bm25[passages]), is_spare)


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, in rising order. Ties go to the earliest."""
    if len(scores) <= count:
        return np.arange(len(scores))
    lowest = np.partition(scores, -count)[-count]
    places = np.flatnonzero(scores >= lowest)
    above = scores[places] > lowest
    return np.sort(np.concatenate([places[above], places[~above]])[:count])


def _query(question: Tokenized, index: PassageIndex) -> _Query:
    frame = _ASKS_MEANING.search(question.text)
    offsets = question.offsets[question.offsets[:, 0] < frame.start(1)] if frame else question.offsets
    found = find_words(question.text, offsets)
    stems = stem_words(found.spellings)
    telling = {stem: word for stem, word in zip(stems, found.spellings, strict=True) if word not in FILLER_WORDS}
    telling = telling or dict(zip(stems, found.spellings, strict=True))
    stem_ids = [index.stem_ids.get(stem, _NO_STEM) for stem in telling]
    rarest = float(idf(1, len(index)))
    in_order = [index.stem_ids.get(stems[word], _NO_STEM) for word in found.ids.tolist()]
    table_rows = word_rows()
    return _Query(
        words=np.array([index.word_ids.get(word, -1) for word in telling.values()], np.int32),
        stems=np.array(stem_ids, np.int32),
        rarities=np.array([rarest if stem == _NO_STEM else index.bm25.idf[stem] for stem in stem_ids], np.float32),
        vectors=unit_vectors([table_rows.get(word, 0) for word in telling.values()]),
        pairs=[pair for pair in dict.fromkeys(pairwise(in_order)) if _NO_STEM not in pair],
    )


class _Sentences:
    """The words of the short list's passages and their headings, end to end. A heading is a sentence of its own."""

    def __init__(self, index: PassageIndex, ranges: np.ndarray) -> None:
        positions, lengths = positions_in(ranges)
        self.words = index.words[positions]
        part_of_word = np.arange(lengths.size).repeat(lengths.ravel())
        opens = index.opens_sentence[positions]
        opens[:1] = True
        opens[1:] |= part_of_word[1:] != part_of_word[:-1]
        self.starts = np.flatnonzero(opens)
        self.of_word = opens.cumsum() - 1
        self.passages, self.parts = np.divmod(part_of_word[self.starts], lengths.shape[1])
        sizes = lengths.sum(axis=1)
        self.first_words = sizes.cumsum() - sizes
        self.worded_passages = np.flatnonzero(sizes)
        self.firsts = self.passages.searchsorted(self.worded_passages)

    def best(self, values: np.ndarray) -> np.ndarray:
        """From a value for each sentence to the highest in each passage."""
        highest = np.zeros((*values.shape[:-1], len(self.first_words)), np.float32)
        highest[..., self.worded_passages] = np.maximum.reduceat(values, self.firsts, axis=-1)
        return highest


def _compare(
    query: _Query, index: PassageIndex, passages: np.ndarray, bm25: np.ndarray
) -> tuple[Signs, np.ndarray, np.ndarray]:
    """The ranking's `signs`, `first_words` and `focus`."""
    # Axes: P passages, W their words, U the distinct ones, S their sentences, J the question's words.
    ranges = index.ranges[passages]
    text = _Sentences(index, ranges)
    if not len(text.words) or not len(query.stems):
        nothing = Signs(*np.zeros((len(Signs._fields), len(passages))))
        return nothing, text.first_words, np.zeros(len(text.words))
    stems = index.stem_of_word[text.words]
    is_same = stems == query.stems[:, None]  # (J, W)
    same = query.rarities @ np.logical_or.reduceat(is_same, text.starts, axis=1)  # (S,)

    distinct, places = np.unique(text.words, return_inverse=True)
    cosines = np.vecdot(index.vectors[index.vector_of_word[distinct]], query.vectors[:, None])  # (J, U)
    likeness = np.maximum((cosines - _UNRELATED) / (1 - _UNRELATED), distinct == query.words[:, None])
    related = np.maximum.reduceat(likeness.take(places, axis=1), text.starts, axis=1)  # (J, S)
    related_in_headings = text.best(related * (text.parts > 0))  # (J, P)

    # A heading that is nearly the question points at the first sentence beneath it.
    asked = query.rarities.sum()
    overlap = 2 * same / (np.add.reduceat(index.word_weights[text.words], text.starts) + asked)  # (S,)
    opens_section = ranges[:, 1, 1] >= ranges[:, 0, 0]
    heading = opens_section * text.best((text.parts == 1) * np.minimum(overlap, 1) ** 4) * asked  # (P,)
    focus = same.copy()
    focus[text.firsts] = np.maximum(same[text.firsts], heading[text.worded_passages])

    signs = Signs(
        bm25=bm25,
        pairs=_pairs(query, index, stems, text),
        related=query.rarities @ text.best(related),
        related_in_sentence=text.best(query.rarities @ np.maximum(related, related_in_headings[:, text.passages])),
        heading=heading,
    )
    return signs, text.first_words, focus[text.of_word]


def _pairs(query: _Query, index: PassageIndex, stems: np.ndarray, text: _Sentences) -> np.ndarray:
    firsts, seconds = np.array(query.pairs, np.int32).reshape(-1, 2).T
    is_pair = np.zeros((len(firsts), len(stems)), bool)
    is_pair[:, 1:] = (stems[:-1] == firsts[:, None]) & (stems[1:] == seconds[:, None])
    worth = np.minimum(index.bm25.idf[firsts], index.bm25.idf[seconds]) + 1
    return worth @ text.best(np.logical_or.reduceat(is_pair, text.starts, axis=1))
