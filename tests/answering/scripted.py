import numpy as np

from bidaf_keras import BiDAFConfig
from bidaf_keras.runtimes.runtime import Runtime


class Scripted(Runtime):
    """Each token has the logit that `by_token` gives its text, as a start and as an end."""

    def __init__(self, by_token=(), calibration=None, **settings):
        self.by_token, self.calibration, self.config = dict(by_token), calibration, BiDAFConfig(**settings)

    def logits(self, pairs):
        rows = [np.float32([self.by_token.get(token, -9) for token in context.tokens]) for _, context in pairs]
        return [(row, row) for row in rows]
