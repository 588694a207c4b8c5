import numpy as np
import pytest

from bidaf_keras import Batches, BiDAF, BiDAFConfig, BiDAFError, Example, Vocabulary
from bidaf_keras.backend import keras
from bidaf_keras.fitting.loss import SpanLoss
from bidaf_keras.text.features import model_inputs
from tests.helpers import TINY, tiny_model, toy_examples

LOGITS = np.array([1.0, -0.5, 2.0, -1e9], np.float32)
ODDS = np.exp(LOGITS[:3]).sum()


def loss(labels, **settings):
    return float(SpanLoss(**settings)(np.array([labels]), LOGITS[None]))


@pytest.mark.parametrize("labels", [1, [1, 2, 0, 3, 1], [-2, 2, 0, 3, 1]], ids=["gold", "both", "teacher"])
def test_a_passage_with_the_answer_adds_its_log_odds(labels):
    assert loss(labels, relevance=True) == pytest.approx(loss(labels) + np.log1p(1 / ODDS), rel=1e-5)


@pytest.mark.parametrize("labels", [-1, [-1, -2, -2, -2, -2]])
def test_a_passage_without_it_has_no_other_loss(labels):
    assert loss(labels, relevance=True) == pytest.approx(np.log1p(ODDS), rel=1e-5)


def test_negatives_need_a_model_that_can_learn_from_them():
    model = tiny_model()
    with pytest.raises(BiDAFError, match="relevance=True"):
        model.fit(Batches(toy_examples(9), model.vocabulary, negatives=0.5))


@pytest.mark.slow
def test_plain_fit_learns_which_passage_is_the_wrong_one():
    def sentence(thing, colour):
        return f"The {thing} is {colour}."

    things, colours = ["mill", "barn", "kiln", "well"], ["red", "blue", "grey"]
    examples = [
        Example(f"What colour is the {thing}?", sentence(thing, colour), (colour,))
        for thing, colour in zip(things, [*colours, "white"], strict=True)
    ] * 40
    keras.utils.set_random_seed(0)
    vocabulary = Vocabulary.from_examples(examples, min_count=1)
    model = BiDAF(BiDAFConfig.preset("lean", **TINY, relevance=True, dropout=0.0, word_dropout=0.0), vocabulary)
    model.compile(keras.optimizers.Adam(0.02))
    model.fit(Batches(examples, vocabulary, batch_size=16), epochs=6, verbose=0)  # no word of negatives

    question = ["What", "colour", "is", "the", "mill", "?"]
    contexts = [["The", "mill", "is", "red", "."], ["The", "barn", "is", "blue", "."]]
    start = model(model_inputs([(question, context) for context in contexts], vocabulary))["start"]
    right, wrong = np.log(np.exp(start).sum(axis=1))
    assert right > 1 and wrong < -1
