"""Ranks passages for a question. BM25 draws up a short list, whose passages are then compared word by word."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bidaf_keras.documents.index import PassageIndex, positions_in
from bidaf_keras.documents.lexicon import unit_vectors, word_rows
from bidaf_keras.documents.words import find_words, search_stem
from bidaf_keras.text.stop_words import STOP_WORDS
from bidaf_keras.text.tokens import Tokenized

_SHORT_LIST = 20
_UNRELATED = 0.3  # words whose vectors have a lower cosine do not match at all
_NO_STEM = -1
_STOP_WORDS = STOP_WORDS | {"i", "my", "me", "you"}


class Signs(NamedTuple):
    """What speaks for each passage. A question word counts by its rarity."""

    bm25: np.ndarray
    pairs: np.ndarray  # neighbouring question words that are neighbours here too
    sentence: np.ndarray  # question words in the best sentence
    related: np.ndarray  # the same or related words, anywhere
    related_in_sentence: np.ndarray  # those in the best sentence or the headings
    heading: np.ndarray  # how nearly the heading just above is the question
    neighbours: np.ndarray  # the better BM25 score of the passages before and after


WEIGHTS = np.array([0.41, 0.26, 0.07, 0.4, 0.5, 3.0, 0.0])


class _Query(NamedTuple):
    """The question's telling words, each stem once."""

    words: np.ndarray  # ids in the index, or -1
    stems: np.ndarray
    rarities: np.ndarray
    vectors: np.ndarray
    pairs: list[tuple[int, int]]  # stems that are neighbours, stop words included


def rank(question: Tokenized, index: PassageIndex, documents: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The most promising passages and their scores, best first. They come from at least so many documents."""
    passages, signs = short_list(question, index, documents)
    scores = WEIGHTS @ np.array(signs)
    order = np.argsort(-scores, kind="stable")
    return passages[order], scores[order]


def short_list(question: Tokenized, index: PassageIndex, documents: int = 1) -> tuple[np.ndarray, Signs]:
    query = _query(question, index)
    bm25 = index.bm25([stem for stem in query.stems.tolist() if stem != _NO_STEM])
    passages = _highest(bm25, _SHORT_LIST)
    if documents > 1:
        firsts = index.first_passages
        best_documents = _highest(np.maximum.reduceat(bm25, firsts[:-1]), documents)
        leaders = [firsts[one] + bm25[firsts[one] : firsts[one + 1]].argmax() for one in best_documents]
        passages = np.union1d(passages, leaders)
    return passages, _signs(query, index, passages, bm25)


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, in rising order. Ties go to the earliest."""
    if len(scores) <= count:
        return np.arange(len(scores))
    lowest = np.partition(scores, -count)[-count]
    places = np.flatnonzero(scores >= lowest)
    above = scores[places] > lowest
    return np.sort(np.concatenate([places[above], places[~above]])[:count])


def _query(question: Tokenized, index: PassageIndex) -> _Query:
    found = find_words(question.text, question.offsets)
    stems = [search_stem(word) for word in found.spellings]
    telling = {stem: word for stem, word in zip(stems, found.spellings, strict=True) if word not in _STOP_WORDS}
    telling = telling or dict(zip(stems, found.spellings, strict=True))
    stem_ids = [index.stem_ids.get(stem, _NO_STEM) for stem in telling]
    rarest = float(index.rarity(1))
    in_order = [index.stem_ids.get(stems[word], _NO_STEM) for word in found.ids.tolist()]
    table_rows = word_rows()
    return _Query(
        words=np.array([index.word_ids.get(word, -1) for word in telling.values()], np.int32),
        stems=np.array(stem_ids, np.int32),
        rarities=np.array([rarest if stem == _NO_STEM else index.rarities[stem] for stem in stem_ids], np.float32),
        vectors=unit_vectors([table_rows.get(word, 0) for word in telling.values()]),
        pairs=[pair for pair in dict.fromkeys(pairwise(in_order)) if _NO_STEM not in pair],
    )


def _signs(query: _Query, index: PassageIndex, passages: np.ndarray, bm25: np.ndarray) -> Signs:
    # Axes: P passages, W their words end to end, U the distinct ones, S their sentences, J the question's words.
    positions, lengths = positions_in(index.ranges[passages])
    if not len(positions) or not len(query.stems):
        return Signs(*np.zeros((len(Signs._fields), len(passages))))
    words = index.words[positions]
    stems = index.stem_of_word[words]
    rarities = index.rarities[stems]

    distinct, places = np.unique(words, return_inverse=True)
    cosines = np.vecdot(index.vectors[index.vector_of_word[distinct]], query.vectors[:, None])  # (J, U)
    likeness = np.maximum((cosines - _UNRELATED) / (1 - _UNRELATED), distinct == query.words[:, None])

    # A heading is a sentence of its own.
    part_of_word = np.arange(lengths.size).repeat(lengths.ravel())
    opens = index.opens_sentence[positions]
    opens[0] = True
    opens[1:] |= part_of_word[1:] != part_of_word[:-1]
    sentences = np.flatnonzero(opens)
    owners, parts = np.divmod(part_of_word[sentences], lengths.shape[1])  # (S,)
    is_same = stems == query.stems[:, None]  # (J, W)
    same = np.logical_or.reduceat(is_same, sentences, axis=1)  # (J, S)
    related = np.maximum.reduceat(likeness.take(places, axis=1), sentences, axis=1)

    has_words = np.flatnonzero(lengths.any(axis=1))
    first_sentences = owners.searchsorted(has_words)

    def best(values: np.ndarray) -> np.ndarray:
        """(..., S) to (..., P)."""
        highest = np.zeros((*values.shape[:-1], len(passages)), np.float32)
        highest[..., has_words] = np.maximum.reduceat(values, first_sentences, axis=-1)
        return highest

    in_headings = best(related * (parts > 0))
    in_sentence = query.rarities @ same
    weight_of_sentence = np.add.reduceat(rarities, sentences)
    overlap = 2 * in_sentence / (weight_of_sentence + query.rarities.sum())

    pairs = np.zeros(len(passages))
    if query.pairs:
        firsts, seconds = np.array(query.pairs, np.int32).T
        is_pair = np.zeros((len(firsts), len(stems)), bool)
        is_pair[:, 1:] = (stems[:-1] == firsts[:, None]) & (stems[1:] == seconds[:, None])
        worth = np.minimum(index.rarities[firsts], index.rarities[seconds]) + 1
        pairs = worth @ best(np.logical_or.reduceat(is_pair, sentences, axis=1))

    ranges = index.ranges[passages]
    opens_section = ranges[:, 1, 1] >= ranges[:, 0, 0]
    return Signs(
        bm25=bm25[passages],
        pairs=pairs,
        sentence=best(in_sentence),
        related=query.rarities @ best(related),
        related_in_sentence=best(query.rarities @ np.maximum(related, in_headings[:, owners])),
        heading=opens_section * best((parts == 1) * overlap**4),
        neighbours=np.maximum(bm25.take(passages - 1, mode="wrap"), bm25.take(passages + 1, mode="wrap")),
    )
