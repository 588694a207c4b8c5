import numpy as np

from bidaf_keras.answering.calibration import _logistic_fit, fit_calibration
from bidaf_keras.answering.reader import finder_of
from bidaf_keras.answering.scores import score
from tests.helpers import toy_examples


def test_the_fit_recovers_known_weights():
    generator = np.random.default_rng(0)
    features = np.c_[np.ones(20_000), generator.normal(size=(20_000, 2))]
    outcomes = generator.random(20_000) < 1 / (1 + np.exp(-features @ [0.5, 2, -1]))
    np.testing.assert_allclose(_logistic_fit(features, outcomes), [0.5, 2, -1], atol=0.08)


def test_a_fitted_score_prefers_a_text_that_has_the_answer(reader):
    calibration = fit_calibration(finder_of(reader), toy_examples(80))
    scores = [
        score(finder_of(reader).find("What colour is the mill?", context)[0].evidence, calibration)
        for context in ("The barn is blue. The mill is red.", "The wagon stands at river bend.")
    ]
    assert scores[0] > 0.5 > scores[1]


def test_too_few_examples_give_no_calibration(reader):
    assert fit_calibration(finder_of(reader), toy_examples(10)) is None
