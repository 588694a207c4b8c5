import numpy as np
import pytest

from bidaf_keras import Batches, BiDAF, BiDAFConfig, BiDAFError, Example, Vocabulary, encode_inputs
from bidaf_keras.backend import keras
from bidaf_keras.data.encoding import NO_ANSWER, NO_LABEL, NO_SCORE
from bidaf_keras.fitting.batches import LabelledFeed
from bidaf_keras.fitting.loss import SpanLoss
from tests.helpers import TINY, tiny_model, toy_examples

LOGITS = np.array([[1.0, -0.5, 2.0], [0.3, 0.1, -1e9], [-1.0, 1.5, 0.0]], np.float32)
ODDS = np.exp(LOGITS).sum(axis=1)
UNSCORED = [NO_SCORE] * 3
WORDS = Vocabulary(["red", "barn", "kiln", "well", "mill", "paint"])


def loss(labels, logits=LOGITS, **settings):
    return float(SpanLoss(relevance=True, **settings)(np.array([labels], np.float32), logits[None]))


def test_the_passages_share_one_softmax_and_each_has_the_relevance_loss():
    shared = -np.log(np.exp(LOGITS[0, 1]) / ODDS.sum())
    relevance = np.log1p(1 / ODDS[0]) + np.log1p(ODDS[1:]).mean()
    assert loss([1, *UNSCORED]) == pytest.approx(shared + relevance, rel=1e-5)


def test_an_unanswerable_question_has_no_passage_to_choose():
    assert loss([NO_ANSWER, *UNSCORED]) == pytest.approx(np.log1p(ODDS[0]) + np.log1p(ODDS[1:]).mean(), rel=1e-5)


def test_a_missing_passage_adds_nothing():
    logits = np.array([LOGITS[0], [-1e9] * 3], np.float32)
    alone = float(SpanLoss(relevance=True)(np.array([1]), LOGITS[:1]))
    assert loss([1, NO_SCORE, NO_SCORE], logits) == pytest.approx(alone, rel=1e-5)
    assert loss([1, 3.0, NO_SCORE], logits) == pytest.approx(alone, rel=1e-5)


@pytest.mark.parametrize(("gold", "teacher_share"), [(1, 0.7), (NO_LABEL, 1.0)])
def test_a_teachers_scores_are_soft_targets(gold, teacher_share):
    scores = np.array([2.0, 1.0, -3.0])
    row = [gold, 1, 0.0]  # the teacher agrees on the token
    targets, softened = np.exp(scores / 2) / np.exp(scores / 2).sum(), np.sqrt(ODDS) / np.sqrt(ODDS).sum()
    choice = teacher_share * -4 * targets @ np.log(softened) - (1 - teacher_share) * np.log(ODDS[0] / ODDS.sum())
    wrong = ((1 - np.exp(scores) / np.exp(scores).sum()) * np.log1p(ODDS))[1:].mean()
    own = float(SpanLoss(relevance=True)(np.array([row], np.float32), LOGITS[:1]))
    assert loss([*row, *scores]) == pytest.approx(own + choice + wrong, rel=1e-5)


def test_given_negatives_are_drawn_with_their_own_scores():
    example = Example("What?", "red", ("red",), negatives=("barn", "kiln", "well"), passage_scores=(9, 1, 2, 3))
    batches, seen = Batches([example], WORDS, 1, passages=3), set()
    for _ in range(12):
        inputs, labels, _ = batches[0]
        words = inputs["context_words"][0, :, 0]
        assert words[0] == 2 and labels["start"][0].tolist() == [0, 9, *(words[1:] - 2)]
        seen.add(frozenset(words[1:].tolist()))
        batches.on_epoch_end()
    assert len(seen) == 3


def test_without_given_negatives_other_contexts_serve_and_padding_fills_up():
    examples = [Example("Which?", "mill", ("mill",)), Example("What?", "barn", ("barn",))]
    inputs, _, _ = Batches(examples, WORDS, 2, passages=3, shuffle=False)[0]
    assert inputs["context_words"][:, :, 0].tolist() == [[6, 3, 0], [3, 6, 0]]


def test_groups_need_a_model_that_can_learn_from_them():
    model = tiny_model()
    with pytest.raises(BiDAFError, match="relevance=True"):
        model.fit(Batches(toy_examples(9), model.vocabulary, passages=2))


@pytest.mark.parametrize(("headings", "words", "start"), [(True, [6, 1, 7, 2], 3), (False, [2], 0)])
def test_only_a_model_with_headings_reads_them(headings, words, start):
    batches = Batches([Example("What?", "red", ("red",), (0,), heading="mill > paint")], WORDS, 1)
    inputs, labels, _ = LabelledFeed(batches, BiDAFConfig(headings=headings), WORDS, training=True)[0]
    assert np.trim_zeros(inputs["context_words"][0]).tolist() == words and labels["start"].tolist() == [start]


@pytest.mark.slow
def test_fit_learns_to_choose_a_passage_by_its_heading():
    colours = {"mill": "red", "barn": "blue", "kiln": "grey", "well": "white"}
    examples = [
        Example(f"What colour is the {thing}?", f"It is {colour}.", (colour,), heading=f"farm > {thing}")
        for thing, colour in colours.items()
    ]
    keras.utils.set_random_seed(0)
    settings = {"relevance": True, "headings": True, "dropout": 0.0, "word_dropout": 0.0}
    model = BiDAF(BiDAFConfig.preset("lean", **TINY, **settings), Vocabulary.from_examples(examples, min_count=1))
    model.compile(keras.optimizers.Adam(0.02))
    model.fit(Batches(examples * 25, model.vocabulary, batch_size=16, passages=3), epochs=8, verbose=0)

    asked = [Example("What colour is the mill?", f"farm > {thing}\nIt is red.") for thing in ("mill", "barn")]
    right, wrong = np.log(np.exp(model(encode_inputs(asked, model.vocabulary))["start"]).sum(axis=1))
    assert right > wrong + 2


def test_a_heading_that_only_the_right_passage_has_is_refused():
    batches = Batches([Example("What?", "red", ("red",), heading="mill", negatives=("barn",))], WORDS, 1, passages=2)
    with pytest.raises(BiDAFError, match="give the right passage away"):
        LabelledFeed(batches, BiDAFConfig(headings=True, relevance=True), WORDS, training=True)
