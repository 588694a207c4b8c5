from collections import Counter

import numpy as np
import onnx
import pytest

from bidaf_keras import Reader
from bidaf_keras.publishing.parity_inputs import AWKWARD_PAIRS, ORDINARY_PAIRS
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.text.features import model_inputs
from bidaf_keras.text.tokens import Tokenized
from tests.helpers import FEW_LAYERS, tiny_model, toy_examples

TEXTS = [*AWKWARD_PAIRS[:-1], ORDINARY_PAIRS[0], *((one.question, one.context) for one in toy_examples(4))]
PAIRS = [(Tokenized.of(question).tokens, Tokenized.of(context).tokens) for question, context in TEXTS]

# Between them they have every setting of `helpers.VARIANTS`. A conversion takes seconds, so unrelated ones share one.
MODELS = {
    "paper": {},
    "plus": {"variant": "no answer", "frozen": False},
    "lean": {"variant": "lean", "char_encoder": "lstm"},
    "words": {"use_chars": False, "context_to_query": False, "highway_activation": "tanh", "fusion": "dense"},
    "characters": {"use_words": False, "query_to_context": False, "similarity": "dot", "char_pooling": "mean"},
}


def check_graph(path, config):
    onnx.checker.check_model(path, full_check=True)
    nodes = onnx.load(path, load_external_data=False).graph.node
    counts = Counter(node.op_type for node in nodes)
    lstms = 4 + config.end_lstm + (config.char_encoder == "lstm")
    assert (counts["Loop"], counts["Scan"], counts["LSTM"]) == (0, 0, lstms)
    assert all(
        onnx.helper.get_node_attr_value(n, "direction") == b"bidirectional" for n in nodes if n.op_type == "LSTM"
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_the_graph_has_native_lstms_and_matches_keras(tmp_path, name):
    model = tiny_model(**MODELS[name])
    model.save_folder(tmp_path / "model")
    check_graph(tmp_path / "model/model.onnx", model.config)
    runtime = Reader.load(tmp_path / "model").finder.runtime
    for pairs in (PAIRS, [(["Who"], ["x"])]):
        inputs = model_inputs(pairs, model.vocabulary)
        expected = model(inputs)
        actual = runtime.run(inputs, ["start", "end"])
        np.testing.assert_allclose(actual, [expected["start"], expected["end"]], atol=1e-4, rtol=0)


def test_the_bundled_graph_reads_the_one_word_table(exported):
    check_graph(exported / "onnx/model.onnx", StoredModel.open("bundled").config)
    graph = onnx.load(layout.BUNDLED / "model.onnx", load_external_data=False).graph
    files = {entry.value for one in graph.initializer for entry in one.external_data if entry.key == "location"}
    assert files == {layout.WORD_TABLE}


def test_other_users_of_tf2onnx_keep_its_own_handlers(tmp_path):
    from tf2onnx.handler import tf_op

    tiny_model(**FEW_LAYERS).save_folder(tmp_path / "model")
    handlers = [one[0] for domain in tf_op.get_opsets().values() for opset in domain for one in opset.values()]
    assert handlers and not [one for one in handlers if one.__module__.startswith("bidaf_keras")]
