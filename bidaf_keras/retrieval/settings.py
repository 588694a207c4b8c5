"""The ranking's constants."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class RankingSettings:
    """The weights go by the names of the features in query.py and features.py."""

    term_weights: Mapping[str, float]  # give the logarithm of a question term's weight
    first_stage: Mapping[str, float]  # choose the short list
    second_stage: Mapping[str, float]  # order it, so that a score is a log-odds
    short_list: int = 64
    passage_k1: float = 0.9
    passage_b: float = 0.4
    page_k1: float = 1.2
    page_b: float = 0.75
    title_boost: int = 5  # a word of a page's name or title counts as so many in its text


# Fitted by scripts/fit_ranking.py.
SETTINGS = RankingSettings(
    term_weights={"idf": 0.59, "burstiness": 0.26, "letters": 0.32, "is_name": 0.18, "question_idf": -0.59},
    first_stage={"bm25": 0.77, "page_bm25": 0.15, "is_list": -2.0, "is_changelog": -2.05, "is_twin": -1.0},
    second_stage={
        "bm25": -0.02,
        "page_bm25": 0.07,
        "neighbour_bm25": 0.05,
        "repeats": 0.43,
        "same_stem": 0.48,
        "same_form": 0.28,
        "similar_word": 0.8,
        "word_part": 0.55,
        "defined": 0.1,
        "best_sentence": 0.33,
        "bigrams": 0.2,
        "sentence_overlap": 1.89,
        "heading_is_question": 0.35,
        "heading_precision": 0.95,
        "name_precision": 1.33,
        "length": -0.29,
        "is_list": -1.5,
        "is_changelog": -2.11,
        "is_twin": -0.7,
    },
)
