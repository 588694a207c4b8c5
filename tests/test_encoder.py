"""A model with a pretrained encoder, in Keras."""

import json
import shutil
from importlib.util import find_spec

import keras
import numpy as np
import pytest

from bidaf_keras import Batches, BiDAF, BiDAFConfig, BiDAFError, Example, Reader, Vocabulary, encode_labelled
from bidaf_keras.fitting.encoder_adamw import EncoderAdamW
from bidaf_keras.network import weight_values
from bidaf_keras.text.features import model_inputs, pad_to_round_lengths
from bidaf_keras.text.tokens import Tokenized
from tests import forking
from tests.encoders import PIECES, encoder_model, write_checkpoint
from tests.helpers import python, tiny_model, toy_examples, toy_vocabulary

PAIRS = [(["Where", "?"], ["red", "mills"] * 40), (["Who"], ["x"]), (["barns"] * 30, ["the", "well", "."])]
NO_DROPOUT = {"dropout": 0.0, "encoder_dropout": 0.0}


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return write_checkpoint(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def model(checkpoint):
    return encoder_model(checkpoint)


def start_logits(model, pairs=PAIRS):
    return np.array(model(model_inputs(pairs, model.vocabulary))["start"])


@pytest.mark.slow
@pytest.mark.parametrize("activation", ["gelu", "gelu_new", "relu"])
def test_the_encoder_equals_transformers(tmp_path, activation):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = write_checkpoint(tmp_path, hidden_act=activation)
    theirs = transformers.BertForSequenceClassification.from_pretrained(folder).eval()
    questions, contexts = ["Where is the Mill?", "Why?"], ["The barns stand at Zoé gate.", "Red."]
    encoded = transformers.BertTokenizer.from_pretrained(folder)(questions, contexts, padding=True, return_tensors="pt")
    with torch.no_grad():
        expected = theirs(**encoded, output_hidden_states=True)

    model = encoder_model(folder, tune_encoder_from=0)  # the table is then not rounded to int8
    pairs = [(Tokenized.of(one).tokens, Tokenized.of(two).tokens) for one, two in zip(questions, contexts, strict=True)]
    inputs = model_inputs(pairs, model.vocabulary)
    assert inputs["pieces"].tolist() == encoded["input_ids"].tolist()
    states, scores = model.get_layer("encoder")(inputs["pieces"], inputs["segments"])
    is_real = inputs["pieces"] > 0
    np.testing.assert_allclose(states[is_real], expected.hidden_states[-1].numpy()[is_real], atol=1e-5)
    np.testing.assert_allclose(scores, expected.logits[:, 0], atol=1e-5)


def test_padding_and_neighbours_in_other_windows_change_nothing(model):
    inputs = model_inputs(PAIRS, model.vocabulary)
    together = model(pad_to_round_lengths(inputs))["start"].numpy()
    for row, pair in zip(together, PAIRS, strict=True):
        np.testing.assert_allclose(row[: len(pair[1])], start_logits(model, [pair])[0], atol=1e-5)
        assert (row[len(pair[1]) :] < -1e8).all()


def test_batches_for_another_encoder_are_refused(model, tmp_path):
    reordered = write_checkpoint(tmp_path / "reordered")
    (reordered / "vocab.txt").write_text("\n".join([*PIECES[:4], *reversed(PIECES[4:]), ""]), encoding="utf-8")
    cased = write_checkpoint(tmp_path / "cased", lower_case=False)
    for vocabulary in (Vocabulary([]), Vocabulary.from_encoder(reordered), Vocabulary.from_encoder(cased)):
        for run in (model.fit, model.predict):
            with pytest.raises(BiDAFError, match="another vocabulary"):
                run(Batches(toy_examples(4), vocabulary))


def test_the_end_of_a_long_text_is_read(model):
    question, context = PAIRS[0]
    red, blue = (start_logits(model, [(question, [*context, last])])[0, -1] for last in ("red", "blue"))
    assert abs(red - blue) > 1e-3


def test_a_new_model_adds_half_of_the_published_score_to_every_logit(checkpoint):
    model = BiDAF(BiDAFConfig.preset("deep", hidden_size=4, encoder=str(checkpoint)), Vocabulary([]))
    inputs = model_inputs([(["Who"], ["red", "mill"])], model.vocabulary)
    _, score = model.get_layer("encoder")(inputs["pieces"], inputs["segments"])
    ranked = model(inputs)
    model.get_layer("ranking").set_weights([np.zeros(1)])
    for name, logits in model(inputs).items():
        np.testing.assert_allclose(ranked[name] - logits, np.full((1, 2), score[0] / 2), atol=1e-5)


def test_a_trained_model_gains_an_encoder_and_loses_nothing(checkpoint, tmp_path):
    before = tiny_model("lean")
    before.save(tmp_path / "model.keras")
    joined = BiDAF.load(tmp_path / "model.keras", encoder=checkpoint)
    np.testing.assert_allclose(start_logits(joined), start_logits(before), atol=1e-6)
    published = Vocabulary.from_encoder(checkpoint).encoder.weights["encoder/layer_2/qkv/kernel"]
    np.testing.assert_array_equal(weight_values(joined)["encoder/layer_2/qkv/kernel"], published)


@pytest.mark.parametrize(
    ("settings", "tuned"),
    [
        ({"tune_encoder": False}, set()),
        ({"tune_encoder_from": 2}, {"layer_2", "pooler", "ranker"}),
        (
            {"tune_encoder_from": 0},
            {"pieces", "positions", "segments", "norm", "layer_1", "layer_2", "pooler", "ranker"},
        ),
    ],
)
def test_the_encoder_is_tuned_from_a_layer_up(checkpoint, settings, tuned):
    layer = encoder_model(checkpoint, **settings).get_layer("encoder")
    assert {weight.path.split("/")[1] for weight in layer.trainable_weights} == tuned
    assert any(weight.dtype == "int8" for weight in layer.weights) == ("pieces" not in tuned)


def test_the_encoder_learns_at_its_own_rate_and_does_not_decay(checkpoint):
    model = encoder_model(checkpoint, **NO_DROPOUT)
    model.compile(EncoderAdamW(0.01, encoder_share=0.1, epsilon=1e-12, weight_decay=0.5))
    before = weight_values(model)
    model.train_on_batch(*encode_labelled(toy_examples(4), model.vocabulary))
    after = weight_values(model)
    # Adam's first step moves each weight by its rate.
    name = "encoder/layer_1/inner/kernel"
    np.testing.assert_allclose(abs(after[name] - before[name]), 0.001, rtol=0.01)
    name = "piece_projection/kernel"
    np.testing.assert_allclose(abs(after[name] - before[name] * 0.995), 0.01, rtol=0.01)
    np.testing.assert_array_equal(after["encoder/positions"], before["encoder/positions"])


@pytest.mark.slow
def test_fit_and_predict_take_batches_of_any_lengths(checkpoint):
    model = encoder_model(checkpoint)
    model.compile(EncoderAdamW(0.01, encoder_share=0.5))
    examples = toy_examples(32)
    losses = model.fit(Batches(examples, model.vocabulary, 8, augment=0.5), epochs=4, verbose=0).history["loss"]
    assert losses[-1] < losses[0]
    model.fit(Batches(examples[:6], model.vocabulary, 16, augment=1.0), epochs=6, verbose=0)  # one batch an epoch
    unlike = [Example("Who?", context) for context in ("red", "blue", "zzzzzz")]
    assert model.predict(Batches(unlike, model.vocabulary, 1, shuffle=False), verbose=0)["start"].shape[0] == 3


@pytest.mark.slow
@pytest.mark.parametrize("beside", [False, True])
def test_it_is_stored_whole_and_needs_its_checkpoint_no_more(checkpoint, tmp_path, beside):
    model = encoder_model(shutil.copytree(checkpoint, tmp_path / "bert"), beside, encoder=str(tmp_path / "bert"))
    shutil.rmtree(tmp_path / "bert")
    model.compile()
    model.train_on_batch(*encode_labelled(toy_examples(2), model.vocabulary))
    model.save(tmp_path / "model.keras")
    model.save_folder(tmp_path / "model")
    restored = keras.saving.load_model(tmp_path / "model.keras")
    assert type(restored.optimizer) is EncoderAdamW and int(restored.optimizer.iterations) == 1
    thawed = BiDAF.load(tmp_path / "model", tune_encoder_from=0)
    thawed.save(tmp_path / "thawed.keras")
    frozen_again = BiDAF.load(tmp_path / "thawed.keras", tune_encoder=False)
    for loaded in (restored, BiDAF.load(tmp_path / "model"), thawed, frozen_again):
        np.testing.assert_allclose(start_logits(loaded), start_logits(model), atol=1e-5)

    pair = Tokenized.of("Where is it?"), Tokenized.of("The mills are red.")
    similarities = [Reader.load(one).finder.runtime.similarity(pair) for one in (model, tmp_path / "model")]
    assert similarities[0].shape == (5, 4)
    np.testing.assert_allclose(*similarities, atol=1e-4)
    with pytest.raises(BiDAFError, match="cannot lose or change"):
        BiDAF.load(tmp_path / "model", encoder="another")
    (tmp_path / "model/piece_table.bin").write_bytes(b"cut")
    with pytest.raises(BiDAFError, match=r"piece_table\.bin does not match"):
        Reader.load(tmp_path / "model")


@pytest.mark.slow
def test_replicas_and_other_backends_train_as_one_device_does(checkpoint):
    def trained(where, backend="tensorflow"):
        run = forking.python if backend == "tensorflow" else python
        env = {"KERAS_BACKEND": backend, "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"}
        return json.loads(run("-m", "tests.fit_an_encoder", checkpoint, where, env=env).stdout)

    expected = trained("one")
    assert np.abs(np.subtract(expected["after"], expected["before"])).max() > 0.01
    others = [trained("two"), *(trained("one", backend) for backend in ("torch", "jax") if find_spec(backend))]
    for result in others:
        np.testing.assert_allclose(result["after"], expected["after"], atol=1e-4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "roberta"}, "must have BERT's architecture, but .* has 'roberta'"),
        ({"position_embedding_type": "relative_key"}, "has position_embedding_type='relative_key'"),
        ({"hidden_act": "silu"}, "has hidden_act='silu'"),
        ({"num_hidden_layers": 3}, r"incomplete or damaged .*encoder\.layer\.2"),
        ({"intermediate_size": 5}, "layer_1/inner/kernel does not fit"),
    ],
)
def test_another_architecture_is_refused(tmp_path, changes, message):
    with pytest.raises(BiDAFError, match=message):
        encoder_model(write_checkpoint(tmp_path, **changes))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "has no model.safetensors"),
        ("vocab.txt", None, "has no vocab.txt"),
        ("config.json", None, "has no config.json"),
        ("model.safetensors", "cut", "model.safetensors is damaged"),
        ("config.json", "{", "config.json is damaged"),
        ("vocab.txt", "a\nb\n", r"must start with \[PAD\]"),
        ("tokenizer.json", '{"model": {"type": "Unigram"}}', "does not use BERT's WordPiece"),
    ],
)
def test_a_missing_or_damaged_file_is_named(tmp_path, file, content, message):
    path = write_checkpoint(tmp_path) / file
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(BiDAFError, match=message):
        Vocabulary.from_encoder(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [("someone/some-bert", "Check the name and the network"), ("no/such/folder", "neither a folder")],
)
def test_no_network_and_a_wrong_name_are_explained(monkeypatch, tmp_path, name, message):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(BiDAFError, match=message):
        Vocabulary.from_encoder(name)


def test_settings_that_do_not_fit_the_vocabulary_are_refused(checkpoint):
    pieces = Vocabulary.from_encoder(checkpoint)
    for config, vocabulary, message in [
        (BiDAFConfig.preset("deep"), toy_vocabulary(), "has no words"),
        (BiDAFConfig(), pieces, "must name it"),
        (BiDAFConfig(encoder="tiny"), pieces, "needs encoder_only=True"),
        (BiDAFConfig.preset("deep", tune_encoder_from=3), pieces, "has 2 layers"),
    ]:
        with pytest.raises(BiDAFError, match=message):
            BiDAF(config, vocabulary)
