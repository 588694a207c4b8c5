"""Uses the public interface of release 0.1.0, in an empty folder. Never change it to suit a later release."""

import dataclasses
import json
import subprocess
import sys
from pathlib import Path

from bidaf_keras import Answer, Batches, BiDAF, BiDAFConfig, BiDAFError, Document, Example, Reader, Vocabulary
from bidaf_keras import read_examples as read
from bidaf_keras.layers import AttentionFlow, BiLSTM, CharCNN, Highway, SelfAttention, SpanOutput

# isort: split
import keras
import numpy as np

QUESTION, CONTEXT = "When was the mill built?", "The mill was built in 1874. It stands 12 metres tall."


def bidaf(*arguments):
    return subprocess.check_output([sys.executable, "-m", "bidaf_keras", *arguments], text=True)


Path("mill.txt").write_text(CONTEXT)
Path("data.csv").write_text(f"question,context,answer\n{QUESTION},{CONTEXT},1874\n")

reader = Reader.load("bundled", threads=1, provider="cpu", timeout=5.0, retries=0)
answer = reader.answer(QUESTION, Document.from_file("mill.txt"), min_score=0.1)
assert dataclasses.astuple(answer)[2:7] == (22, 26, "mill.txt", "The mill was built in 1874.", 0)
assert Answer("1874", 0.5, 22, 26, None, "", 0).answer == answer.answer
assert reader.top_answers(QUESTION, [CONTEXT, Document("It is red.", "other")], 2)[0].answer == "1874"
assert [one.answer for one in reader.answer_many([(QUESTION, CONTEXT)], min_score=0.0)] == ["1874"]
try:
    reader.answer(" ", CONTEXT)
except BiDAFError as error:
    assert isinstance(error, ValueError)
else:
    raise AssertionError("a blank question was answered")

examples = [*read("data.csv"), Example("How tall is it?", CONTEXT, ("12 metres",), (38,), "2", "Mill")]
vocabulary = Vocabulary.from_examples(examples, 100, 1)
model = BiDAF(BiDAFConfig.preset("paper", hidden_size=4, word_size=6), vocabulary)
model.compile(optimizer="adam")
batches = Batches(
    examples, vocabulary, 2, max_context_tokens=50, max_question_tokens=9, no_answer=False, augment=0.1, seed=1
)
assert sum(batches.repaired.values()) == 1 and not batches.skipped  # the file gave no offset
assert np.isfinite(model.fit(batches, validation_data=batches, verbose=0).history["val_loss"][0])
model.save("model.keras")
keras.saving.load_model("model.keras").save_folder("folder", overwrite=True)
assert BiDAF.load("folder", max_answer_tokens=3).config.max_answer_tokens == 3
assert len(Vocabulary.from_vectors("bundled", 10).words) == 10

tokens = Highway("relu", -1.0)(CharCNN(8, 5, 4, "max", 0.0)(np.ones((1, 5, 16), "int32")))
encoded = BiLSTM(4, 0.0)(tokens)
attended = AttentionFlow("trilinear", True, True, False)(encoded, encoded)
start, end = SpanOutput(4, 0.0, False)(attended, SelfAttention(8)(encoded))
assert tuple(start.shape) == tuple(end.shape) == (1, 5)

assert bidaf("ask", QUESTION, "mill.txt", "--top-k", "1", "--min-score", "0.1", "--provider", "cpu") == "1874\n"
assert json.loads(bidaf("ask", QUESTION, "--context", CONTEXT, "--model", "folder", "--json"))[0]["end"] > 0
assert bidaf("explain", QUESTION, "mill.txt", "--output", "why.html") == "why.html\n"
bidaf("predict", "data.csv", "--output", "answers.json", "--threads", "1")
assert json.loads(bidaf("evaluate", "data.csv", "--predictions", "answers.json", "--json"))["f1"] == 100
flags = ["--from", "folder", "--epochs", "1", "--batch-size", "1", "--set", "dropout=0.1", "--devices", "cpu"]
assert json.loads(bidaf("train", "data.csv", "--output", "tuned", "--validation", "data.csv", *flags))["finished"]
