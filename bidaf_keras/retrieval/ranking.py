"""Ranks passages in two stages: BM25 draws up a short list, and a linear model of closer features orders it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bidaf_keras.retrieval.features import Comparison, Matches, PassageFeatures, compare
from bidaf_keras.retrieval.index import Index
from bidaf_keras.retrieval.query import Query, TermFeatures
from bidaf_keras.retrieval.settings import RankingSettings
from bidaf_keras.retrieval.short_list import ShortList


class Ranking(NamedTuple):
    listed: ShortList
    comparison: Comparison
    scores: np.ndarray  # for each listed passage


def rank(query: Query, index: Index, settings: RankingSettings, documents: int = 1) -> Ranking:
    """The most promising passages, which come from at least so many documents."""
    term_weights = np.exp(_weighted_sum(query.features, settings.term_weights))
    listed = index.short_list(query, term_weights, settings, documents)
    comparison = compare(query, listed)
    by_term = _weighted_sum(comparison.matches, settings.second_stage)  # (terms, passages)
    scores = (term_weights[:, None] * by_term).sum(axis=0) + _weighted_sum(comparison.features, settings.second_stage)
    return Ranking(listed, comparison, scores)


def _weighted_sum(features: TermFeatures | Matches | PassageFeatures, weights: Mapping[str, float]) -> np.ndarray:
    return np.sum([weights[name] * values for name, values in features._asdict().items()], axis=0)
