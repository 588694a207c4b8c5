"""Fits the weights of retrieval/settings.py on the tuning questions, and prints them.

It makes the passages that answer likely under a softmax over each short list. The lists are drawn up with the present
weights, so after a large change run it again.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from benchmarks.ranking import parse_arguments
from benchmarks.ranking_sets import Corpus, corpora
from bidaf_keras.retrieval.features import Matches, PassageFeatures
from bidaf_keras.retrieval.index import PassageIndex
from bidaf_keras.retrieval.query import TermFeatures, make_query
from bidaf_keras.retrieval.ranking import rank
from bidaf_keras.retrieval.settings import SETTINGS
from bidaf_keras.retrieval.spelling import respell
from bidaf_keras.text.tokens import Tokenized

# How much each set counts. People's questions are few, and count for more than their number. manuals/dev is a check.
_SHARES = {
    "folders": 2,
    "Debian's guides": 3,
    "an FAQ's own questions": 2,
    "manuals/train, whole": 8,
    "manuals/train, rebuilt": 5,
    "covidqa": 4,
    "cpgqa": 3,
    "aws": 0.5,
    "SQuAD articles": 6,
}
_NAMES = [*TermFeatures._fields, *Matches._fields, *PassageFeatures._fields]
_FIRST_MATCH = len(TermFeatures._fields)
_FIRST_FEATURE = _FIRST_MATCH + len(Matches._fields)
# These keep their weights. Most questions were written on the prose of rendered pages, so a fit would turn against
# specification sheets and tables more than their readers would like, and it cannot tell which twin people would open.
_NOT_FITTED = ("is_list", "is_twin")
_RIDGE = 0.0005
_STEPS = 10
_STEP_SIZE = 0.7


class Listed(NamedTuple):
    """One question's short list."""

    group: str
    terms: np.ndarray  # (terms, term features)
    matches: np.ndarray  # (terms, passages, matches)
    features: np.ndarray  # (passages, passage features)
    is_right: np.ndarray


def short_lists(sets: Iterable[Corpus]) -> Iterator[Listed]:
    for corpus in sets:
        index = PassageIndex(corpus.documents, SETTINGS)
        for question, right in corpus.questions:
            query = make_query(respell(Tokenized.of(question), index)[0], index)
            listed, comparison, _ = rank(query, index, SETTINGS)
            places = zip(listed.documents.tolist(), listed.numbers.tolist(), strict=True)
            arrays = (query.features, comparison.matches, comparison.features)
            terms, matches, features = (np.stack(one, axis=-1).astype(np.float32) for one in arrays)
            yield Listed(corpus.group, terms, matches, features, np.array([place in right for place in places]))


def scores_and_slopes(listed: Listed, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The scores that retrieval/ranking.py gives, and their derivatives by each weight."""
    of_terms, of_matches, of_features = np.split(weights.astype(np.float32), [_FIRST_MATCH, _FIRST_FEATURE])
    matches = np.exp(listed.terms @ of_terms)[:, None, None] * listed.matches
    by_term = matches @ of_matches
    scores = by_term.sum(axis=0) + listed.features @ of_features
    return scores, np.hstack([by_term.T @ listed.terms, matches.sum(axis=0), listed.features])


def fit(lists: list[Listed], start: Mapping[str, float], free: Collection[str]) -> dict[str, float]:
    """Gauss-Newton steps on the weights named in `free`. The others keep their value in `start`, or else 0."""
    sizes = Counter(listed.group for listed in lists)
    usable = [listed for listed in lists if listed.group in _SHARES and listed.is_right.any()]
    shares = np.array([_SHARES[listed.group] / sizes[listed.group] for listed in usable])
    weights = np.array([start.get(name, 0.0) for name in _NAMES])
    moved = [_NAMES.index(name) for name in free if name not in _NOT_FITTED]
    for _ in range(_STEPS):
        gradient, curvature = _RIDGE * weights[moved], _RIDGE * np.eye(len(moved))
        for listed, share in zip(usable, shares / shares.sum(), strict=True):
            scores, slopes = scores_and_slopes(listed, weights)
            chances = _softmax(scores)
            centred = slopes[:, moved] - chances @ slopes[:, moved]
            gradient -= share * _softmax(scores[listed.is_right]) @ centred[listed.is_right]
            curvature += share * (centred.T * chances) @ centred
        weights[moved] -= _STEP_SIZE * np.linalg.solve(curvature, gradient)
    return {name: round(float(weights[_NAMES.index(name)]), 2) for name in free}


def _softmax(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores - np.logaddexp.reduce(scores))


def print_weights(lists: list[Listed]) -> None:
    second_stage = fit(lists, {**SETTINGS.term_weights, **SETTINGS.second_stage}, _NAMES)
    term_weights = {name: second_stage.pop(name) for name in TermFeatures._fields}
    first_stage = fit(lists, {**term_weights, **SETTINGS.first_stage}, SETTINGS.first_stage)
    print(f"term_weights={term_weights},\nfirst_stage={first_stage},\nsecond_stage={second_stage},")


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    print_weights(list(short_lists(corpora(arguments.data, arguments.root))))
