"""A question as the terms that are searched for, each with a weight. A term is a stem."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bidaf_keras.documents.words import FILLER_WORDS, find_words
from bidaf_keras.text.lexicon import unit_vectors, word_rows
from bidaf_keras.text.stems import stem_words
from bidaf_keras.text.tokens import Tokenized

if TYPE_CHECKING:
    from bidaf_keras.retrieval.index import Index

# These last words belong to the question's form, and a text that answers it seldom has them.
_ASKS_MEANING = re.compile(r"^what do(?:es)? .{1,80} (stands? for|mean)\W*$", re.IGNORECASE)
_ASKS_ABOUT_VERSIONS = re.compile(
    r"\b(?:(?:which|what) (?:\w+ )?(?:version|release)|change ?log|release notes|new in|changed in"
    r"|when (?:was|were|did)|v?\d+\.\d+)\b",
    re.IGNORECASE,
)
# Features are measured from usual values, so that a usual term weighs about 1.
_USUAL_LETTERS = 5
_USUAL_QUESTION_IDF = 20


class TermFeatures(NamedTuple):
    """What tells how much each term matters. All but `is_name` are logarithms."""

    idf: np.ndarray
    burstiness: np.ndarray  # its mean count in the passages that have it: a topic is repeated, and "get" is not
    letters: np.ndarray
    is_name: np.ndarray  # capitalised, a number or an option
    question_idf: np.ndarray  # of all the terms together, since each matters less in a long question


class Query(NamedTuple):
    """The question's terms, each once. Stop words are left out, unless there is nothing else."""

    words: list[str]  # as they were written, in lower case
    stems: list[str]
    terms: np.ndarray  # their numbers in the index, or -1
    idf: np.ndarray
    features: TermFeatures
    vectors: np.ndarray
    bigrams: np.ndarray  # (pairs, 2) terms that are neighbours, stop words included
    bigram_idf: np.ndarray  # that of each pair's commoner term
    is_about_versions: bool


def make_query(question: Tokenized, index: "Index") -> Query:
    frame = _ASKS_MEANING.search(question.text)
    offsets = question.offsets[question.offsets[:, 0] < frame.start(1)] if frame else question.offsets
    found = find_words(question.text, offsets)
    all_words = [found.spellings[word] for word in found.ids.tolist()]
    all_stems = stem_words(all_words)
    all_terms, all_idf, all_burstiness = index.term_statistics(all_stems)

    telling = [number for number, word in enumerate(all_words) if word not in FILLER_WORDS]
    chosen = list({all_stems[number]: number for number in telling or range(len(all_words))}.values())
    words = [all_words[number] for number in chosen]
    idf = all_idf[chosen]
    features = TermFeatures(
        idf=np.log(idf + 0.1),
        burstiness=np.log(all_burstiness[chosen]),
        letters=np.log([len(word) / _USUAL_LETTERS for word in words]),
        is_name=np.array([_is_name(all_words[number], found.tokens[number], question) for number in chosen]),
        question_idf=np.full(len(chosen), np.log((idf.sum() + 0.1) / _USUAL_QUESTION_IDF)),
    )

    neighbours = pairwise(zip(all_terms.tolist(), all_idf.tolist(), strict=True))
    bigrams = {
        (first, second): min(first_idf, second_idf)
        for (first, first_idf), (second, second_idf) in neighbours
        if first >= 0 and second >= 0
    }
    return Query(
        words=words,
        stems=[all_stems[number] for number in chosen],
        terms=all_terms[chosen],
        idf=idf,
        features=features,
        vectors=unit_vectors([word_rows().get(word, 0) for word in words]),
        bigrams=np.array(list(bigrams), np.int32).reshape(-1, 2),
        bigram_idf=np.array(list(bigrams.values()), np.float32),
        is_about_versions=bool(_ASKS_ABOUT_VERSIONS.search(question.text)),
    )


def _is_name(word: str, token: int, question: Tokenized) -> bool:
    is_capitalised = token > 0 and question.tokens[token] != question.tokens[token].lower()
    return bool(is_capitalised) or not word[0].isalpha()
