"""What `fit`, `evaluate` and `predict` report does not depend on how the examples are batched."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from bidaf_keras import Batches, BiDAFError, Example, Vocabulary, encode_inputs, encode_labelled
from tests.helpers import FEW_LAYERS, NO_DROPOUT, compile_to_stand_still, tiny_model, toy_examples, true_figures

pytestmark = pytest.mark.slow

EXAMPLES = toy_examples(11)


@pytest.fixture(scope="module")
def model():
    return compile_to_stand_still(tiny_model(**FEW_LAYERS, **NO_DROPOUT))


@pytest.fixture(scope="module")
def expected(model):
    figures = true_figures(model, EXAMPLES)
    assert 0 < figures["start_in_top_8"] < 1 and 0 < figures["end_in_top_8"] < 1
    return figures


@pytest.mark.parametrize(("batch_size", "shuffle"), [(4, True), (60, True), (3, False)])
def test_evaluate_gives_the_mean_over_the_examples(model, expected, batch_size, shuffle):
    batches = Batches(EXAMPLES, model.vocabulary, batch_size, shuffle=shuffle)
    assert model.evaluate(batches, return_dict=True, verbose=0) == pytest.approx(expected, rel=1e-5)


def test_fit_and_its_validation_give_that_mean(model, expected):
    training, validation = (Batches(EXAMPLES, model.vocabulary, size) for size in (5, 4))
    history = model.fit(training, validation_data=validation, verbose=0).history
    for prefix in ("", "val_"):
        assert {name: history[prefix + name][0] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_one_graph_trains_on_batches_of_all_lengths(monkeypatch):
    model, traced = compile_to_stand_still(tiny_model(**FEW_LAYERS, **NO_DROPOUT)), []
    step = type(model).train_step
    monkeypatch.setattr(type(model), "train_step", lambda self, batch: traced.append(batch) or step(self, batch))
    model.fit(Batches(EXAMPLES, model.vocabulary, 2, augment=0.5), epochs=2, verbose=0)
    assert len(traced) == 1 and int(model.optimizer.iterations) == 12


def test_a_generator_may_give_none_for_the_weights(model, expected):
    batches = (batch for batch in [(*encode_labelled(EXAMPLES, model.vocabulary), None)] * 3)
    history = model.fit(batches, steps_per_epoch=1, shuffle=False, verbose=0).history
    assert history["loss"] == pytest.approx([expected["loss"]], rel=1e-5)


def test_a_pipeline_of_ones_own_gives_that_mean(model, expected):
    dataset = tf.data.Dataset.from_tensor_slices(encode_labelled(EXAMPLES, model.vocabulary)).batch(4)
    assert model.evaluate(dataset, return_dict=True, verbose=0) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("options", [{}, {"batch_size": 2, "shuffle": False, "augment": 1}])
def test_predict_gives_one_row_for_each_example_in_order(model, options):
    unusable = [Example("Where?", "The mill is red."), Example("Who?", "The barn.", ("Ann",)), Example("Who?", " ")]
    examples = [EXAMPLES[0], *unusable, EXAMPLES[1]]
    logits = model.predict(Batches(examples, model.vocabulary, **options), verbose=0)
    assert isinstance(logits["end"], np.ndarray) and len(logits["end"]) == 5
    for row, example in zip(logits["end"], examples, strict=True):
        [alone] = model(encode_inputs([example], model.vocabulary))["end"]
        np.testing.assert_allclose(row[: len(alone)], alone, atol=1e-5)


def test_predict_needs_no_answers_and_fit_does(model):
    batches = Batches([Example("Where?", "The mill is red.")], model.vocabulary, shuffle=False)
    assert model.predict(batches, verbose=0)["start"].shape == (1, 5)
    with pytest.raises(BiDAFError, match="Skipped 1: no answer given"):
        model.fit(batches)


def test_every_call_checks_the_vocabulary(model):
    own, foreign = Batches(EXAMPLES, model.vocabulary), Batches(EXAMPLES, Vocabulary(["mill"]))
    for call in (model.fit, model.evaluate, model.predict, lambda batches: model.fit(own, validation_data=batches)):
        with pytest.raises(BiDAFError, match="another vocabulary"):
            call(foreign)


def test_only_training_gets_negatives_by_default(monkeypatch):
    model, seen = tiny_model("lean", relevance=True), {}

    def count_negatives(feed):
        return sum(int((labels["start"][weights > 0] == -1).sum()) for _, labels, weights in feed)

    def record(_, x, validation_data=None, callbacks=None):
        seen.update(x=count_negatives(x), validation=count_negatives(validation_data or []))

    monkeypatch.setattr(keras.Model, "fit", record)
    monkeypatch.setattr(keras.Model, "evaluate", record)
    batches = Batches(toy_examples(40), model.vocabulary, 8)
    model.fit(batches, validation_data=batches)
    assert seen == {"x": 12, "validation": 0}
    model.evaluate(batches)
    assert seen["x"] == 0
