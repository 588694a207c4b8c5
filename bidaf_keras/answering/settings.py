"""The constants of the choice of answers. docs/answering.md shows where each takes effect."""

import math
from typing import NamedTuple

from bidaf_keras.config import BiDAFConfig
from bidaf_keras.storage.model_data import Calibration


class ChoiceSettings(NamedTuple):
    """Weights are in logits. The defaults are those of release 0.2, whose calibrations rest on them."""

    # Which passages are read
    passages: int = 8
    margin: float = 3.3  # a passage that ranks this far below the best is not read

    # What is added to a span's log-probability within its passage
    relevance_weight: float = 1.0  # of the passage's log-sum-exp of logits; at 1, spans compare by their own logits
    ranking_weight: float = 1.5  # of the passage's score in the ranking
    sentence_weight: float = 1.0  # of how well the span's sentence matches the question
    command_weight: float = 3.0  # for a command, path or option, where the question asks how to do something
    heading_weight: float = 0.0  # for the heading, in the line `page > heading`

    # How far the answer reaches; see extent.py
    extent_edges: int = 6  # so many of the likeliest starts and ends are tried; 0 keeps the likeliest span
    extent_temperature: float = 1.5  # the model is surer of an answer's edges than it should be
    completeness_weight: float = 0.0  # the gain for holding all of the true answer, beside an F1 of up to 1
    extends_facts: bool = False  # whether names, dates and numbers get an extent too
    sentence_for_yes_or_no: bool = True


# Without the relevance loss, logits from different passages hardly compare, so the ranking must weigh in more.
_PLAIN = ChoiceSettings(passages=3, margin=math.inf, ranking_weight=2.0)
_OLDER = ChoiceSettings()
# The next two were fitted by scripts/fit_choice.py, on release 0.2's bundled model and on today's.
_WITH_RELEVANCE = ChoiceSettings(margin=4.0, relevance_weight=2.0, ranking_weight=3.0, extent_temperature=3.0)
# The margin gives up 0.3 points for speed. The fit would bar headings, which users' own data may have as answers.
_WITH_HEADINGS = ChoiceSettings(
    margin=3.0, sentence_weight=0.25, command_weight=0.0, heading_weight=-4.0, extent_edges=12, extends_facts=True
)
# Fitted likewise on "deep", whose encoder ranks passages itself. The margin costs nothing.
_WITH_ENCODER = _WITH_HEADINGS._replace(
    passages=12, margin=4.0, relevance_weight=0.75, ranking_weight=0.75, sentence_weight=0.1
)


def settings_for(config: BiDAFConfig, calibration: Calibration | None = None) -> ChoiceSettings:
    """A calibration from before the evidence `log_within` keeps the settings that it was fitted with."""
    if not config.relevance:
        return _PLAIN
    if config.headings:
        return _WITH_ENCODER if config.encoder else _WITH_HEADINGS
    return _OLDER if calibration and "log_within" not in calibration else _WITH_RELEVANCE
