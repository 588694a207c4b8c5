"""Training on the torch backend, and the teacher. Both need the `teacher` extra."""

import json
from importlib.util import find_spec

import numpy as np
import pytest

from bidaf_keras import BiDAF, Example, Reader, read_examples
from bidaf_keras.text.tokens import Tokenized
from tests.helpers import TINY, bidaf, python, set_flags, toy_examples, toy_vocabulary, write_examples

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (find_spec("torch") and find_spec("transformers")), reason="no 'teacher' extra"),
]

# A random teacher will do. Its window is short, so that the long context takes several.
MAKE_TEACHER = """
import sys, transformers
pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sys.argv[1:]]
transformers.set_seed(0)
transformers.BertTokenizerFast(vocab={piece: row for row, piece in enumerate(pieces)}).save_pretrained("teacher")
config = transformers.DistilBertConfig(vocab_size=len(pieces), max_position_embeddings=48, n_layers=1, n_heads=1, dim=8)
transformers.DistilBertForQuestionAnswering(config).save_pretrained("teacher")
from bidaf_keras.cli import app
app(["label", "data.jsonl", "--output", "labelled.jsonl", "--teacher", "teacher"])
"""
TRAIN_WITHOUT_TENSORFLOW = """
import sys
sys.modules.update(dict.fromkeys(["tensorflow", "tensorflow_text", "tf2onnx"]))
from bidaf_keras.cli import app
app(standalone_mode=False)
import numpy
from bidaf_keras import Reader
from bidaf_keras.text.tokens import Tokenized
pair = Tokenized.of("Where is the mill?"), Tokenized.of("The mill stands at river bend.")
numpy.save("logits.npy", Reader.load("model").finder.runtime.logits([pair]))
print(Reader.load("model").answer(pair[0].text, pair[1].text).answer)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    unlabelled = [Example("Where is the mill?", "The barn is red. " * 40), Example(" ", "The barn is red.")]
    write_examples(folder / "data.jsonl", toy_examples(20) + unlabelled)
    python("-c", MAKE_TEACHER, *toy_vocabulary().words, cwd=folder)
    return folder


def test_labels_point_at_pieces_of_the_context(folder):
    *labelled, blank = read_examples(folder / "labelled.jsonl")
    assert blank.teacher is None
    assert [one.answers for one in labelled] == [one.answers for one in toy_examples(20)] + [None]
    for example in labelled:
        offsets = Tokenized.of(example.context).offsets
        assert all(set(example.teacher.offsets[side]) <= set(offsets[:, side]) for side in (0, 1))
        assert (np.diff(example.teacher.logits) <= 0).all()
    assert labelled[-1].teacher.offsets.max() > 300


def test_a_model_distilled_on_torch_exports_under_tensorflow(folder):
    options = ["--recipe", "distilled", "--vectors", "bundled", "--epochs", 3, "--batch-size", 7]
    settings = set_flags(**TINY, vocabulary_size=2000, max_context_tokens=200)
    command = ["train", "labelled.jsonl", "--output", "model", *options, *settings]
    result = python("-c", TRAIN_WITHOUT_TENSORFLOW, *command, cwd=folder, env={"KERAS_BACKEND": "torch"})
    summary, answer_on_torch = result.stdout.splitlines()
    losses = [epoch["loss"] for epoch in json.loads(summary)["history"]]
    assert "on torch" in result.stderr and "Using 21 of 22" in result.stderr and losses[-1] < losses[0]

    BiDAF.load(folder / "model").save_folder(folder / "converted")
    pair = Tokenized.of("Where is the mill?"), Tokenized.of("The mill stands at river bend.")
    logits = Reader.load(folder / "converted").finder.runtime.logits([pair])
    np.testing.assert_allclose(logits, np.load(folder / "logits.npy"), atol=1e-5)
    asked = bidaf("ask", pair[0].text, "--context", pair[1].text, "--model", folder / "converted")
    assert answer_on_torch and asked.stdout == f"{answer_on_torch}\n"
