"""The second stage's features: a query compared word by word with each passage of the short list.

The axes are those of short_list.py.
"""

from typing import NamedTuple

import numpy as np

from bidaf_keras.retrieval.query import Query
from bidaf_keras.retrieval.short_list import ShortList, Spellings

_UNRELATED = 0.3  # words whose vectors have a lower cosine do not match at all
_TEXT, _NEAREST_HEADING = 0, 1  # fields
_SHORTEST_PART = 3  # letters
_REPEATS_K1 = 4.0  # slow to saturate, so that it tells a subject from a mention
_TINY = 1e-3


class Matches(NamedTuple):
    """How well each passage matches each term, (J, P). They count by the terms' weights."""

    bm25: np.ndarray
    page_bm25: np.ndarray
    neighbour_bm25: np.ndarray
    repeats: np.ndarray  # the term's frequency in the passage's own text
    same_stem: np.ndarray  # in the text, its headings, or the page's name or title
    same_form: np.ndarray  # the very word of the question
    similar_word: np.ndarray  # by vectors, where the stem is missing
    word_part: np.ndarray  # where the stem is missing but within a name, as "tree" is in "rmtree"
    defined: np.ndarray  # the passage describes an option, a term or a table's row of that name
    best_sentence: np.ndarray  # the same or a similar word in the one best sentence, or else above it


class PassageFeatures(NamedTuple):
    """Those of a passage and the whole query, (P,)."""

    bigrams: np.ndarray  # neighbours in the question that are neighbours here too
    sentence_overlap: np.ndarray  # Dice's coefficient of the question and the closest sentence, by IDF
    heading_is_question: np.ndarray  # as in an FAQ
    heading_precision: np.ndarray  # the share of the nearest heading that the question has, by IDF
    name_precision: np.ndarray  # likewise of the file's name, squared
    length: np.ndarray  # a logarithm, since a long passage matches more by chance
    is_list: np.ndarray
    is_changelog: np.ndarray
    is_twin: np.ndarray


class Comparison(NamedTuple):
    matches: Matches
    features: PassageFeatures
    sentence_match: np.ndarray  # (W,) the summed IDF of the query's terms in each word's sentence


def compare(query: Query, listed: ShortList) -> Comparison:
    words, spellings = listed.words, listed.spellings
    terms = spellings.terms[words.ids]  # (W,)
    is_same = terms == query.terms[:, None]  # (J, W)
    matches = _matches(query, listed, is_same)

    # Overlaps of the question with each sentence. A heading is a sentence of its own.
    shared = query.idf @ words.per_sentence(np.maximum, is_same)  # (S,)
    sentence_idf = words.per_sentence(np.add, spellings.idf[words.ids])
    question_idf = query.idf.sum()
    dice = np.minimum(2 * shared / (sentence_idf + question_idf + _TINY), 1)
    precision = np.minimum(shared / (sentence_idf + _TINY), 1)
    is_heading = words.fields == _NEAREST_HEADING
    heading_dice = words.per_passage(np.maximum, dice * is_heading)
    heading_is_question = listed.opens_section * heading_dice**4 * question_idf  # the power asks for nearly all of it

    name_idf_asked = (listed.name_idf * (listed.name_terms == query.terms[:, None, None]).any(axis=0)).sum(axis=1)
    features = PassageFeatures(
        bigrams=_bigrams(query, listed, terms),
        sentence_overlap=words.per_passage(np.maximum, dice * (words.fields == _TEXT)),
        heading_is_question=heading_is_question,
        heading_precision=words.per_passage(np.maximum, precision * is_heading),
        name_precision=(name_idf_asked / (listed.name_idf.sum(axis=1) + _TINY)) ** 2,
        length=np.log(listed.relative_lengths + 0.1),
        **listed.priors._asdict(),
    )
    # A heading that is the question points at the first sentence beneath it.
    sentence_match = np.maximum(shared, heading_is_question[words.passages] * words.opens_passage)
    return Comparison(matches, features, sentence_match[words.sentence_of_word])


def _matches(query: Query, listed: ShortList, is_same: np.ndarray) -> Matches:
    words, spellings = listed.words, listed.spellings
    page_terms = np.concatenate([listed.name_terms, listed.title_terms], axis=1)
    in_title = (page_terms == query.terms[:, None, None]).any(axis=2)  # (J, P)
    same_stem = (listed.bm25 > 0) | in_title
    in_text = words.fields == _TEXT  # (S,)
    counts = words.per_passage(np.add, words.per_sentence(np.add, is_same.astype(np.float32)) * in_text)
    length_norms = 0.6 + 0.4 * listed.relative_lengths

    cosines = np.vecdot(spellings.vectors, query.vectors[:, None])  # (J, U); `@` would start BLAS's threads
    is_stem = spellings.terms == query.terms[:, None]  # (J, U)
    similarity = np.maximum((cosines - _UNRELATED) / (1 - _UNRELATED), is_stem)
    by_sentence = words.per_sentence(np.maximum, similarity.take(words.ids, axis=1))  # (J, S)
    above = np.maximum(words.per_passage(np.maximum, by_sentence * ~in_text), in_title)  # (J, P)
    with_headings = np.maximum(by_sentence, above[:, words.passages])
    # Sorted by passage, and within each by falling match, every passage's best sentence stands in place of its first.
    best_first = np.lexsort((-(query.idf @ with_headings), words.passages))
    best_sentence = words.per_passage(np.maximum, with_headings[:, best_first] * words.opens_passage)

    numbers = {spellings.texts[word]: word for word in np.flatnonzero(is_stem.any(axis=0)).tolist()}
    forms = np.array([numbers.get(word, -1) for word in query.words], np.int64)
    return Matches(
        bm25=listed.bm25,
        page_bm25=listed.page_bm25,
        neighbour_bm25=listed.neighbour_bm25,
        repeats=counts / (counts + _REPEATS_K1 * length_norms),
        same_stem=same_stem,
        same_form=words.highest(words.ids == forms[:, None]),
        similar_word=words.per_passage(np.maximum, by_sentence) * ~same_stem,
        word_part=words.highest(_is_part(query, spellings).take(words.ids, axis=1)) * ~same_stem,
        defined=words.highest(is_same & words.is_defined),
        best_sentence=best_sentence,
    )


def _is_part(query: Query, spellings: Spellings) -> np.ndarray:
    """(J, U): whether a stem lies within a word that the lexicon lacks, which is likely a name of several words."""
    is_part = np.zeros((len(query.stems), len(spellings.texts)), bool)
    names = [(word, spellings.texts[word]) for word in np.flatnonzero(~spellings.is_in_lexicon).tolist()]
    for row, stem in zip(is_part, query.stems, strict=True):
        if len(stem) >= _SHORTEST_PART and stem.isalpha():
            row[[word for word, name in names if stem in name]] = True
    return is_part


def _bigrams(query: Query, listed: ShortList, terms: np.ndarray) -> np.ndarray:
    firsts, seconds = query.bigrams.T
    ends_pair = np.zeros((len(firsts), len(terms)), bool)
    ends_pair[:, 1:] = (terms[:-1] == firsts[:, None]) & (terms[1:] == seconds[:, None])
    return (query.bigram_idf + 1) @ listed.words.highest(ends_pair & ~listed.words.opens_sentence)
