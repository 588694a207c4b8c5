"""How many passages of a long text are read, and how much their ranking counts."""

from typing import NamedTuple

from bidaf_keras.config import BiDAFConfig


class Strategy(NamedTuple):
    most_passages: int
    ranking_margin: float  # a passage that ranks this far below the best is not read
    ranking_weight: float  # of a passage's ranking score, which is added to its spans' logits
    sentence_weight: float = 1.0  # of how well a span's sentence matches the question
    command_weight: float = 3.0  # for a command, path or option, where the question asks how to do something
    headings: bool = False  # whether a passage is read after a line `page > heading`


# Without the relevance loss, logits from different passages hardly compare, so the ranking must weigh in more.
_PLAIN = Strategy(most_passages=3, ranking_margin=float("inf"), ranking_weight=2.0)
_WITH_RELEVANCE = Strategy(most_passages=8, ranking_margin=3.3, ranking_weight=1.5)


def strategy_for(config: BiDAFConfig) -> Strategy:
    return (_WITH_RELEVANCE if config.relevance else _PLAIN)._replace(headings=config.headings)
