import numpy as np
import pytest

from bidaf_keras.backend import keras
from bidaf_keras.fitting.loss import SpanLoss
from bidaf_keras.training.optimizers import WeightAverage, make_optimizer
from bidaf_keras.training.recipes import RECIPES
from tests.reference import softmax

LOGITS = np.array([1.0, -0.5, 2.0, -1e9], np.float32)


def loss(labels, **settings):
    return float(SpanLoss(**settings)(np.array([labels]), LOGITS[None]))


def test_cross_entropy_with_and_without_no_answer():
    assert loss(1) == pytest.approx(-np.log(softmax(LOGITS)[1]))
    with_null = -np.log(softmax(np.r_[0, LOGITS[:3]]))
    assert [loss(-1, no_answer=True), loss(2, no_answer=True)] == pytest.approx(with_null[[0, 3]], rel=1e-5)
    assert np.isnan(loss(-1))


def test_distillation_mixes_gold_and_teacher():
    teacher = -4 * softmax(np.array([3, 1]) / 2) @ np.log(softmax(LOGITS[:3] / 2))[[2, 0]]
    assert loss([1, 2, 0, -2, 3, 1, 9]) == pytest.approx(0.3 * loss(1) + 0.7 * teacher, rel=1e-5)
    assert loss([-2, 2, 0, -2, 3, 1, 9]) == pytest.approx(teacher, rel=1e-5)
    assert loss([1, -2, -2, -2, 3, 1, 9]) == pytest.approx(loss(1))


def test_the_average_warms_up():
    weight = keras.Variable([0.0])
    average = WeightAverage({"weight": weight}, 0.999)
    weight.assign([1.0])
    average.update(steps_done=1)
    assert average.values()["weight"] == pytest.approx(9 / 11)
    average.update(steps_done=10**6)
    assert average.values()["weight"] == pytest.approx(9 / 11 + 0.001 * 2 / 11)


def test_the_rates_of_the_recipes():
    assert float(make_optimizer(RECIPES["paper"], 100).learning_rate) == 0.5
    optimizer, rates = make_optimizer(RECIPES["adamw"], 100), []
    for step in (0, 4, 100):
        optimizer.iterations.assign(step)
        rates.append(float(optimizer.learning_rate))
    assert rates == pytest.approx([3e-3 / 4, 3e-3, 3e-3 * 0.02], rel=1e-4)
