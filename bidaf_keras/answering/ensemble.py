"""Several models that answer as one."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from bidaf_keras.config import BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.loading import ModelSource, RuntimeOptions, open_runtime
from bidaf_keras.runtimes.runtime import Logits, Pair, Runtime, TokenIdRuntime
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import Calibration

_MUST_MATCH = {
    "headings": "they read different texts",
    "no_answer": "a logit of 0 means another thing to each",
    "relevance": "only one's logits compare across passages",
}


class Ensemble(Runtime):
    """Its logits are the mean of its members', which may differ in architecture, words and runtime."""

    def __init__(self, members: Sequence[Runtime], calibration: Calibration | None = None) -> None:
        if not members:
            raise BiDAFError("An ensemble needs at least one model, but the list is empty.")
        self.members = list(members)
        self._own_calibration = calibration
        self._follow_members()

    def _follow_members(self) -> None:
        """Done after every batch too, because a member on a server may move to another version."""
        configs = [member.config for member in self.members]
        _check_alike(configs)
        # The slowest member decides how many passages are read.
        self.config = max(configs, key=lambda config: (bool(config.encoder), config.max_answer_tokens))
        self.calibration = self._own_calibration or _mean_calibration([one.calibration for one in self.members])

    def logits(self, pairs: Sequence[Pair]) -> list[Logits]:
        by_member = [member.logits(pairs) for member in self.members]
        self._follow_members()
        means = [np.mean(rows, axis=0) for rows in zip(*by_member, strict=True)]
        return [(start, end) for start, end in means]

    def similarity(self, pair: Pair) -> np.ndarray:
        """That of the first member that gives its attention."""
        return next(filter(has_attention, self.members), self.members[0]).similarity(pair)


def open_model(model: ModelSource, options: RuntimeOptions) -> Runtime:
    """The network of "deep" and the default model go wrong in different places, so that name opens both."""
    runtime = open_runtime(model, options)
    if not layout.is_deep(model):
        return runtime
    calibration = StoredModel.open("deep").manifest.get(layout.ENSEMBLE_CALIBRATION)
    return Ensemble([runtime, open_runtime("bundled", options)], calibration)


def members_of(runtime: Runtime) -> list[Runtime]:
    return runtime.members if isinstance(runtime, Ensemble) else [runtime]


def has_attention(runtime: Runtime) -> bool:
    if isinstance(runtime, Ensemble):
        return any(map(has_attention, runtime.members))
    return isinstance(runtime, TokenIdRuntime)


def _check_alike(configs: list[BiDAFConfig]) -> None:
    for setting, reason in _MUST_MATCH.items():
        values = [getattr(config, setting) for config in configs]
        if len(set(values)) > 1:
            raise BiDAFError(
                f"Models 1 and {values.index(not values[0]) + 1} cannot form an ensemble: "
                f"only one of them has the setting {setting}, so {reason}."
            )


def _mean_calibration(calibrations: list[Calibration | None]) -> Calibration | None:
    """The mean of the members' weights, if each has some."""
    known = [calibration for calibration in calibrations if calibration]
    if len(known) < len(calibrations):
        return None
    names = dict.fromkeys(name for calibration in known for name in calibration)
    return {name: fmean(calibration.get(name, 0.0) for calibration in known) for name in names}
