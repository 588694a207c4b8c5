import numpy as np
import pytest

from bidaf_keras import Reader
from bidaf_keras.answering.calibration import Trial, _logistic_fit, fit_calibration, fit_on_trials
from bidaf_keras.answering.evidence import Evidence
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.scores import score
from tests.answering.scripted import Scripted
from tests.helpers import toy_examples


def test_the_fit_recovers_known_weights():
    generator = np.random.default_rng(0)
    features = np.c_[np.ones(20_000), generator.normal(size=(20_000, 2))]
    outcomes = generator.random(20_000) < 1 / (1 + np.exp(-features @ [0.5, 2, -1]))
    np.testing.assert_allclose(_logistic_fit(features, outcomes), [0.5, 2, -1], atol=0.08)


def test_a_fitted_score_prefers_a_text_that_has_the_answer(reader):
    calibration = fit_calibration(reader.finder, toy_examples(80))
    scores = [
        score(reader.finder.find("What colour is the mill?", context)[0].evidence, calibration)
        for context in ("The barn is blue. The mill is red.", "The wagon stands at river bend.")
    ]
    assert scores[0] > 0.5 > scores[1]


def test_too_few_examples_give_no_calibration(reader):
    assert fit_calibration(reader.finder, toy_examples(10)) is None


def test_a_later_answer_that_is_often_right_scores_so(reader):
    texts = [["The mill opened in 1934.", f"The mill opened again in {year}."] for year in range(1940, 2000)]
    trials = [Trial("When did the mill open?", pair, lambda candidate: candidate.text.isdigit()) for pair in texts]
    calibration = fit_on_trials(reader.finder, trials)
    _, second, third = reader.finder.find("When did the mill open?", texts[0], k=3)
    assert score(second.evidence, calibration) > 0.8 and score(third.evidence, calibration) < 0.2


def test_an_older_calibration_keeps_its_meaning():
    evidence = Evidence(*np.ones(len(Evidence._fields)))._replace(logit=3.0, unranked_shares=None)
    assert score(evidence, {"bias": -1.0, "logit": 0.5}) == pytest.approx(1 / (1 + np.exp(-0.5)))


def test_a_respelt_word_finds_its_passage_but_does_not_raise_the_score():
    texts = ["The sulfate level is 250.", "The nitrate level is 10.", "The mill is red."]
    weights = {"bias": 0.0, "coverage": 1.0, "log_share": 1.0, "log_rank_share": 1.0}
    reader = Reader(SpanFinder(Scripted({"250": 3, "10": 3}, weights, relevance=True)))
    found, respelt = (reader.answer(f"What is the {word} level?", texts) for word in ("sulfate", "sulfite"))
    unknown = reader.answer("What is the cadmium level?", texts)
    assert found.answer == respelt.answer == "250"
    assert respelt.score <= unknown.score + 1e-6 < found.score


def test_a_near_word_does_not_get_a_sure_answer(reader):
    texts = ["The sulfate level is 250 mg/L.", "The chloride level is 30 mg/L.", "The plant opened in 1967."]
    assert reader.answer("What is the sulfate level?", texts).score > 0.5
    assert reader.answer("What is the sulfite level?", texts).score < 0.5
