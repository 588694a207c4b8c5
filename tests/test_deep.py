"""The second bundled model."""

import pickle
import shutil

import numpy as np
import pytest

from bidaf_keras import BiDAF, Collection, Reader, read_examples
from bidaf_keras.answering.ensemble import has_attention
from bidaf_keras.answering.prediction import predict
from bidaf_keras.data.scoring import score_answers
from bidaf_keras.runtimes.loading import read_model
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.text.tokens import Tokenized
from tests.helpers import CONTEXT, QUESTION, ROOT, python

NETWORK = layout.NAMED_MODELS["deep"]


@pytest.fixture(scope="module")
def deep():
    return Reader.load("deep", threads=1)


def test_it_answers_with_no_framework_and_no_download():
    unwanted = "{'keras', 'tensorflow', 'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    asking = f"Reader.load('deep').answer({QUESTION!r}, {CONTEXT!r}).answer"
    assert python("-c", f"import sys; from bidaf_keras import Reader; print({asking}, {unwanted})").stdout == (
        "1874 set()\n"
    )


def test_it_is_sure_of_an_answer_in_a_folder_and_not_of_one_that_is_missing(deep):
    handbook = Collection.from_paths(ROOT / "examples/handbook")
    answer = deep.answer("How long is the warranty?", handbook)
    assert "two years" in answer.answer.lower() and answer.score > 0.5
    assert deep.answer("Who painted the Night Watch?", handbook).score < 0.2


def test_a_text_past_the_encoders_positions_is_read_to_its_end(deep):
    filler = "Zyxqwv gulls circle Llanfairpwllgwyngyll daily. " * 100
    assert deep.answer(QUESTION, filler + CONTEXT).answer == "1874"


def test_a_longer_passage_does_not_make_the_answer_longer(deep):
    """The training sets differ both in the length of their passages and in that of their answers."""
    filler = "Ferries leave the harbour each morning, and the fish market opens soon after they have gone. "
    answers = [deep.answer("How tall is the lighthouse?", f"{CONTEXT} {filler * count}").answer for count in (0, 6, 14)]
    assert answers == ["41 metres"] * 3


def test_it_is_its_network_and_the_default_model_under_a_calibration_of_their_own(deep):
    by_hand = Reader.load([NETWORK, "bundled"], threads=1)
    pair = (Tokenized.of(QUESTION), Tokenized.of(CONTEXT))
    np.testing.assert_array_equal(deep.finder.runtime.logits([pair]), by_hand.finder.runtime.logits([pair]))
    own = StoredModel.open("deep").manifest[layout.ENSEMBLE_CALIBRATION]
    assert deep.finder.runtime.calibration == own != by_hand.finder.runtime.calibration


@pytest.mark.parametrize("model", ["deep", ["deep", "deep"]])
def test_it_pickles_and_gives_its_attention_alone_and_as_a_member(model):
    reader = Reader.load(model, threads=1)
    answer = reader.answer(QUESTION, CONTEXT)
    assert answer.answer == "1874"
    assert pickle.loads(pickle.dumps(reader)).answer(QUESTION, CONTEXT) == answer
    assert has_attention(reader.finder.runtime)


def test_training_and_export_say_that_they_take_its_network_alone(caplog):
    read_model(NETWORK)
    assert not caplog.text
    assert read_model("deep").config.encoder
    assert "takes its own network alone" in caplog.text


def test_the_name_means_a_model_of_the_users_own_where_there_is_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "deep").mkdir()
    assert StoredModel.open("deep").folder == NETWORK
    shutil.copytree(ROOT / "tests/formats/2/model", tmp_path / "deep", dirs_exist_ok=True)
    assert StoredModel.open("deep").folder.resolve() == (tmp_path / "deep").resolve()
    assert not Reader.load("deep").finder.runtime.config.encoder


@pytest.mark.slow
def test_its_keras_weights_are_those_of_its_graph():
    in_keras = Reader.load(BiDAF.load("deep")).answer(QUESTION, CONTEXT)
    in_int8 = Reader.load(NETWORK).answer(QUESTION, CONTEXT)
    assert in_keras.answer == in_int8.answer == "1874"
    np.testing.assert_allclose(in_keras.score, in_int8.score, atol=0.03)


@pytest.mark.slow
def test_it_beats_the_default_model_on_a_sample_of_dev(shared, deep, reader):
    """Integer products differ a little between processors, so this pins no figure."""
    examples = read_examples(shared / "data/squad/dev-v1.1.json.gz")[::20]
    deep_f1, lean_f1 = (score_answers(predict(one, examples), examples)["f1"] for one in (deep, reader))
    assert deep_f1 > lean_f1 + 1
