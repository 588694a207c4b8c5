"""Fits the weights of the score on labelled data."""

import dataclasses
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bidaf_keras.answering.candidates import Candidate
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.problems import problem
from bidaf_keras.answering.requests import Context
from bidaf_keras.answering.scores import features
from bidaf_keras.answering.settings import settings_for
from bidaf_keras.data.examples import Example, with_heading
from bidaf_keras.data.scoring import check_labelled, score_answer
from bidaf_keras.documents.document import MAX_DOCUMENT_CHARACTERS, Document
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage.model_data import Calibration

RIGHT_FROM_F1 = 0.5
MIN_EXAMPLES = 50

_MAX_EXAMPLES = 2000
_RIDGE = 1.0
_ANSWERS_A_TRIAL = 3


class Trial(NamedTuple):
    question: str
    context: Context
    is_right: Callable[[Candidate], bool]


def trial_of(example: Example, context: Context) -> Trial:
    return Trial(example.question, context, partial(_is_close, example))


def _is_close(example: Example, candidate: Candidate) -> bool:
    return bool(example.answers) and score_answer(candidate.text, example)[1] >= RIGHT_FROM_F1


def fit_or_refuse(finder: SpanFinder, examples: Iterable[Example]) -> Calibration:
    examples = list(examples)
    check_labelled(examples)
    calibration = fit_calibration(finder, [example for example in examples if not problem(example)])
    if calibration is None:
        raise BiDAFError(f"Calibration takes at least {MIN_EXAMPLES} questions that can be asked.")
    return calibration


def fit_calibration(finder: SpanFinder, examples: Sequence[Example]) -> Calibration | None:
    """A logistic fit on examples that the model was not trained on, or None if they are too few."""
    if len(examples) < MIN_EXAMPLES:
        return None
    return fit_on_trials(finder, calibration_trials(examples, _MAX_EXAMPLES, finder.runtime.config.headings))


def fit_on_trials(finder: SpanFinder, trials: Sequence[Trial]) -> Calibration:
    """On each trial's first few answers, so that the later ones get honest scores too."""
    finder = SpanFinder(finder.runtime, finder.threads, settings_for(finder.runtime.config))  # as after the fit
    rows: list[dict[str, float]] = []
    outcomes: list[bool] = []
    found = finder.find_many(((trial.question, trial.context) for trial in trials), _ANSWERS_A_TRIAL)
    for trial, candidates in zip(trials, found, strict=True):
        rows += [features(candidate.evidence) for candidate in candidates]
        outcomes += map(trial.is_right, candidates)
    names = list(dict.fromkeys(name for row in rows for name in row))
    weights = _logistic_fit(np.array([[row.get(name, 0.0) for name in names] for row in rows]), np.array(outcomes))
    return dict(zip(names, weights.round(4).tolist(), strict=True))


def articles(examples: Sequence[Example]) -> dict[str, list[str]]:
    """The distinct contexts under each title. A context without one is an article by itself."""
    contexts: dict[str, dict[str, None]] = defaultdict(dict)
    for example in examples:
        contexts[example.title or example.context][example.context] = None
    return {title: list(texts) for title, texts in contexts.items()}


def calibration_trials(examples: Sequence[Example], limit: int, headings: bool = False) -> list[Trial]:
    """Up to `limit` questions, each asked of its context.

    Half are also asked of their whole article, and the others of a text about something else, since a reader
    meets those too and a data set has none. With `headings`, a context begins with its example's heading.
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
        trials.append(trial_of(example, document((with_heading(example) if headings else example).context)))
        if number % 2 and len(by_title[title]) > 1:
            trials.append(trial_of(example, document(*by_title[title])))
        if number % 2 == 0 and (other := generator.choice(titles)) != title:
            texts = by_title[other] if number % 4 else [generator.choice(by_title[other])]
            trials.append(trial_of(dataclasses.replace(example, answers=()), document(*texts)))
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
