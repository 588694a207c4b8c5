"""Fits the weights of the score on labelled data."""

import dataclasses
import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bidaf_keras.answering.candidates import Evidence
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.data.examples import Example
from bidaf_keras.data.scoring import score_answer
from bidaf_keras.documents.document import MAX_DOCUMENT_CHARACTERS, Document
from bidaf_keras.storage.model_data import Calibration

RIGHT_FROM_F1 = 0.5
MIN_EXAMPLES = 50

_MAX_EXAMPLES = 2000
_RIDGE = 1.0

Trial = tuple[Example, Document]  # a question with its answers, and the text that it is asked of


def fit_calibration(finder: SpanFinder, examples: Sequence[Example]) -> Calibration | None:
    """A logistic fit on examples that the model was not trained on, or None if they are too few."""
    if len(examples) < MIN_EXAMPLES:
        return None
    return fit_on_trials(finder, calibration_trials(examples, _MAX_EXAMPLES))


def fit_on_trials(finder: SpanFinder, trials: Sequence[Trial]) -> Calibration:
    candidates = list(finder.find_many((example.question, document) for example, document in trials))
    is_right = [
        bool(example.answers) and score_answer(candidate.text, example)[1] >= RIGHT_FROM_F1
        for candidate, (example, _) in zip(candidates, trials, strict=True)
    ]
    weights = _logistic_fit(np.array([(1.0, *one.evidence) for one in candidates]), np.array(is_right))
    return dict(zip(("bias", *Evidence._fields), weights.round(4).tolist(), strict=True))


def articles(examples: Sequence[Example]) -> dict[str, list[str]]:
    """The distinct contexts under each title. A context without one is an article by itself."""
    contexts: dict[str, dict[str, None]] = defaultdict(dict)
    for example in examples:
        contexts[example.title or example.context][example.context] = None
    return {title: list(texts) for title, texts in contexts.items()}


def calibration_trials(examples: Sequence[Example], limit: int) -> list[Trial]:
    """Up to `limit` questions, each asked of its context.

    Half are also asked of their whole article, and the others of a text about something else, since a reader
    meets those too and a data set has none.
    """
    generator = random.Random(0)
    by_title = articles(examples)
    titles = list(by_title)
    documents: dict[str, Document] = {}

    def document(*texts: str) -> Document:
        text = "\n\n".join(texts)[:MAX_DOCUMENT_CHARACTERS]
        return documents.get(text) or documents.setdefault(text, Document(text))

    trials = []
    for number, example in enumerate(generator.sample(examples, min(len(examples), limit))):
        title = example.title or example.context
        trials.append((example, document(example.context)))
        if number % 2 and len(by_title[title]) > 1:
            trials.append((example, document(*by_title[title])))
        if number % 2 == 0 and (other := generator.choice(titles)) != title:
            texts = by_title[other] if number % 4 else [generator.choice(by_title[other])]
            trials.append((dataclasses.replace(example, answers=()), document(*texts)))
    return trials


def _logistic_fit(features: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Newton's method, with a ridge that keeps the weights finite when all outcomes are alike."""
    weights = np.zeros(features.shape[1])
    for _ in range(50):
        predicted = 0.5 + 0.5 * np.tanh(features @ weights / 2)
        gradient = features.T @ (predicted - outcomes) + _RIDGE * weights
        curvature = (features.T * predicted * (1 - predicted)) @ features + _RIDGE * np.eye(len(weights))
        weights -= 0.5 * np.linalg.solve(curvature, gradient)  # half steps do not overshoot
    return weights
