import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaf_keras import Batches, BiDAF, BiDAFConfig, BiDAFError, Reader, Vocabulary, decode_spans, encode_labelled
from bidaf_keras.answering.prediction import predict
from bidaf_keras.data.scoring import score_answers
from bidaf_keras.model import model_data
from bidaf_keras.network import weight_values
from bidaf_keras.runtimes.keras_runtime import KerasRuntime
from bidaf_keras.text.features import model_inputs, token_ids
from bidaf_keras.text.tokens import Tokenized
from tests import reference
from tests.helpers import TINY, VARIANTS, python, tiny_model, toy_examples, toy_vocabulary

PAIRS = [
    (["Where", "is", "the", "Mill", "zebra", "?"], ["The", "mill", "is", "red", ",", "zebra", "okapi", "."]),
    (["mill"], ["barn", "is"]),
    (["What", "colour"], ["red"]),
]


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_model_follows_the_equations(variant):
    model = tiny_model(variant)
    vocabulary, weights = model.vocabulary, weight_values(model)
    outputs = model(model_inputs(PAIRS, vocabulary))
    for logits, (question, context) in zip(np.stack([outputs["start"], outputs["end"]], 2), PAIRS, strict=True):
        texts = (token_ids(tokens, vocabulary) for tokens in (context, question))
        expected = reference.model(*texts, weights, vocabulary.table, model.config)
        np.testing.assert_allclose(logits[: len(context)], expected, atol=2e-5)
        assert (logits[len(context) :] == -1e9).all()


@pytest.fixture(scope="module", params=["paper", "no answer"])
def runtime(request):
    return KerasRuntime(model_data(tiny_model(request.param)))


texts = st.lists(st.sampled_from(["The", "mill", "Mill", "is", "zebra", "?"]), min_size=1).map(" ".join)


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(st.tuples(texts.map(Tokenized.of), texts.map(Tokenized.of)), min_size=2, max_size=4))
def test_padding_and_neighbours_change_nothing(runtime, pairs):
    for pair, batched in zip(pairs, runtime.logits(pairs), strict=True):
        np.testing.assert_allclose(batched, runtime.logits([pair])[0], atol=2e-5)


@pytest.mark.slow
def test_plain_fit_learns_to_answer_unseen_questions():
    keras.utils.set_random_seed(0)
    seen = toy_examples(640)
    contexts = {example.context for example in seen}
    unseen = [example for example in toy_examples(100, seed=1) if example.context not in contexts]
    vocabulary = Vocabulary.from_examples(seen)
    model = BiDAF(BiDAFConfig.preset("plus", **TINY | {"hidden_size": 16, "dropout": 0.05}), vocabulary)

    def f1():
        return score_answers(predict(Reader.load(model), unseen), unseen)["f1"]

    before = f1()
    model.compile(optimizer=keras.optimizers.Adam(0.01))
    model.fit(Batches(seen, vocabulary, batch_size=32), epochs=12, verbose=0)
    # Ignoring the question's subject would score about 60.
    assert before < 40 and f1() > 90
    logits = model.predict(Batches(unseen, vocabulary, shuffle=False), verbose=0)
    assert [span.text for span in decode_spans(unseen, logits, model.config)] == predict(Reader.load(model), unseen)


@pytest.mark.slow
def test_the_character_lstm_learns_from_spelling_alone():
    keras.utils.set_random_seed(0)
    settings = TINY | {"char_encoder": "lstm", "char_filters": 16, "use_words": False, "end_lstm": False, "dropout": 0}
    model = BiDAF(BiDAFConfig(**settings), toy_vocabulary())
    model.calibration = {"bias": 1.0}
    model.compile(optimizer=keras.optimizers.Adam(0.02))
    inputs, labels = encode_labelled(toy_examples(160), model.vocabulary)
    losses = model.fit(inputs, labels, batch_size=16, epochs=5, verbose=0).history["loss"]
    assert losses[-1] < 0.6 * losses[0]
    assert model.calibration == {"bias": 1.0}  # until `calibrate` fits it anew


@pytest.mark.slow
def test_a_keras_file_loads_in_a_fresh_process(tmp_path):
    inputs = model_inputs(PAIRS, toy_vocabulary())
    np.savez(tmp_path / "inputs.npz", **inputs)
    models = {"frozen": tiny_model("plus"), "trained": tiny_model("paper", frozen=False)}
    for name, model in models.items():
        model.compile(optimizer="adam")
        model.save(tmp_path / f"{name}.keras")
    code = """
from bidaf_keras import BiDAF
import keras, numpy as np
for name in ("frozen", "trained"):
    model = keras.saving.load_model(f"{name}.keras")
    assert isinstance(model, BiDAF) and model.compiled
    np.savez(f"{name}.npz", words=model.vocabulary.words, **model(dict(np.load("inputs.npz"))))
"""
    python("-c", code, cwd=tmp_path)
    for name, model in models.items():
        loaded = np.load(tmp_path / f"{name}.npz")
        assert tuple(loaded["words"]) == model.vocabulary.words
        np.testing.assert_allclose(loaded["end"], model(inputs)["end"], atol=1e-5)


def test_initial_values():
    weights = weight_values(BiDAF(BiDAFConfig.preset("paper"), toy_vocabulary()))
    np.testing.assert_allclose(weights["attention_flow/similarity"].mean(axis=1), [0, 0, 0.3], atol=0.03)
    assert (weights["embedding/highway_0/gate/bias"] == -1).all()
    assert weights["contextual/forward/bias"].tolist() == [0] * 100 + [1] * 100 + [0] * 200


def test_batches_for_another_model_are_refused():
    model = tiny_model()
    with pytest.raises(BiDAFError, match="another vocabulary"):
        model.fit(Batches(toy_examples(4), Vocabulary(["mill"])))
    with pytest.raises(BiDAFError, match="needs no_answer=True"):
        model.fit(Batches(toy_examples(4, unanswerable=1), model.vocabulary, no_answer=True))


@pytest.mark.parametrize(
    "changes",
    [
        {"hidden_size": 0},
        {"dropout": 1},
        {"fusion": "sum"},
        {"no_answer": "yes"},
        {"depth": 3},
        {"char_filters": 5, "char_encoder": "lstm"},
    ],
)
def test_a_bad_setting_is_named(changes):
    with pytest.raises(BiDAFError, match=next(iter(changes))):
        BiDAFConfig.preset("paper", **changes)
