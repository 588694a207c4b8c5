"""A model with an encoder as ONNX and as a SavedModel, and the served graph's twins of pieces and windows."""

import json
from collections import Counter

import numpy as np
import onnx
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from bidaf_keras import BiDAF, Reader, Vocabulary, export_model
from bidaf_keras.graphs.graph_pieces import GraphPieces
from bidaf_keras.model import model_data
from bidaf_keras.publishing.compact import save_compact
from bidaf_keras.runtimes.onnx_runtime import open_session
from bidaf_keras.storage import layout
from bidaf_keras.text.features import model_inputs, token_ids
from bidaf_keras.text.tokens import tokenize
from tests.encoders import LAYERS, encoder_model, write_checkpoint
from tests.helpers import CONTEXT, QUESTION, python, valid_text

# One window, several, and a question that takes more than one.
PAIRS = [(["Who"], ["x"]), (["Where", "?"], ["red", "mills"] * 40), (["barns"] * 30, ["the", "well"] * 30)]


@pytest.fixture(scope="module", params=[True, False], ids=["uncased", "cased"])
def twins(request, tmp_path_factory):
    vocabulary = Vocabulary.from_encoder(write_checkpoint(tmp_path_factory.mktemp("bert"), lower_case=request.param))
    return vocabulary, GraphPieces(vocabulary.splitter)


def check_pieces(twins, text):
    vocabulary, graph = twins
    tokens, _ = tokenize(text)
    actual = graph.piece_ids(tf.constant(tokens, tf.string))
    np.testing.assert_array_equal(actual, token_ids(tokens, vocabulary).pieces)


@given(valid_text)
def test_the_pieces_of_random_text(twins, text):
    check_pieces(twins, text)


def test_the_pieces_of_every_character_alone_and_in_a_word(twins):
    codes = [*range(0xD800), 0xE000, *range(0xF900, 0x20000), *range(0x2F800, 0x2FA20), 0xE0100, 0xF0000]
    check_pieces(twins, " ".join(f"{chr(code)} a{chr(code)}" for code in codes))
    check_pieces(twins, f"## {'a' * 100} {'a' * 101} {'é' * 100} {'é' * 101} aΣ")


@given(*[st.lists(st.sampled_from(["red", "mills", "zzzzz", "?"]), min_size=1, max_size=most) for most in (40, 99)])
def test_the_windows_agree(twins, question, context):
    vocabulary, graph = twins
    expected = model_inputs([(question, context)], vocabulary)
    for name, actual in graph.inputs(*(token_ids(text, vocabulary).pieces for text in (question, context))).items():
        np.testing.assert_array_equal(actual, expected[name], name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("checkpoint", "settings"),
    [({}, {}), ({"ranks": False, "hidden_act": "gelu_new"}, {"beside": True, "tune_encoder_from": 0})],
    ids=["alone", "beside"],
)
def test_both_exports_pass_the_gate(tmp_path, checkpoint, settings):
    model = encoder_model(write_checkpoint(tmp_path / "bert", **checkpoint), **settings)
    assert all(comparison.passed for comparison in export_model(model, tmp_path / "out"))
    answers = [Reader.load(one).answer(QUESTION, CONTEXT) for one in (model, *sorted((tmp_path / "out").iterdir()))]
    assert len({(answer.start, answer.end) for answer in answers}) == 1
    if not settings:
        python("export/check_export.py", tmp_path / "out/saved_model/1")


@pytest.mark.slow
@pytest.mark.parametrize("activation", ["gelu", "relu"])
def test_one_onnx_file_takes_a_padded_batch_of_windows(tmp_path, activation):
    model = encoder_model(write_checkpoint(tmp_path / "bert", hidden_act=activation))
    model.export(tmp_path / "model.onnx", format="onnx")
    session = open_session(str(tmp_path / "model.onnx"), "cpu")
    inputs = model_inputs(PAIRS, model.vocabulary)
    expected = model(inputs)
    np.testing.assert_allclose(session.run(["start", "end"], inputs), [expected["start"], expected["end"]], atol=1e-4)
    description = json.loads(session.get_modelmeta().custom_metadata_map["bidaf"])
    assert description["encoder"]["pieces"].startswith("[PAD]\n[UNK]\n")


@pytest.mark.slow
def test_a_compact_folder_answers_in_int8_under_its_name_and_loads_in_keras(tmp_path, monkeypatch):
    model = encoder_model(write_checkpoint(tmp_path / "bert"))
    save_compact(model_data(model), tmp_path / "compact")
    monkeypatch.setitem(layout.NAMED_MODELS, "second", tmp_path / "compact")
    graph = onnx.load(tmp_path / "compact/model.onnx", load_external_data=False).graph
    nodes = Counter(node.op_type for node in graph.node)
    assert (nodes["QAttention"], nodes["DynamicQuantizeLSTM"]) == (LAYERS, 2) and nodes["MatMulInteger"] >= 3 * LAYERS
    with np.load(tmp_path / "compact/weights.npz") as weights:
        assert {weights[name].dtype.name for name in weights} == {"float16"}

    inputs = model_inputs(PAIRS[1:2], model.vocabulary)
    expected = model(inputs)["start"]
    np.testing.assert_allclose(BiDAF.load("second")(inputs)["start"], expected, atol=0.01)
    [quantized] = Reader.load("second").finder.runtime.run(inputs, ["start"])
    assert np.corrcoef(quantized[0], expected[0])[0, 1] > 0.99

    frameworks = "{'keras', 'tensorflow', 'onnx', 'safetensors'} & set(sys.modules)"
    asking = f"Reader.load({str(tmp_path / 'compact')!r}).answer('Who?', 'Ann')"
    assert (
        python("-c", f"import sys; from bidaf_keras import Reader; {asking}; print({frameworks})").stdout == "set()\n"
    )
