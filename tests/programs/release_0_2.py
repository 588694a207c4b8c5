"""Uses what release 0.2.0 added to the interface, in an empty folder. Never change it to suit a later release."""

import pickle
from pathlib import Path

from bidaf_keras import (
    Answer,
    BiDAFConfig,
    Collection,
    Document,
    Example,
    Reader,
    Vocabulary,
    decode_spans,
    encode_inputs,
    encode_labelled,
)

QUESTION, CONTEXT = "When was the mill built?", "The mill was built in 1874."

Path("notes").mkdir()
Path("notes/mill.md").write_text(f"# Mill\n\n{CONTEXT}\n")
Path("notes/yard.html").write_text("<h1>Yard</h1><p>The yard is paved.")

reader = pickle.loads(pickle.dumps(Reader.load()))
notes = Collection.from_paths(["notes"], "utf-8")
answer = reader.answer(QUESTION, notes)
assert (answer.answer, answer.page, answer.heading) == ("1874", None, "Mill")
assert len(notes) == 2 and not notes.skipped and notes.documents[answer.document].source == answer.source
assert Answer("1874", 0.5, 22, 26, None, "", 0, 3, "Mill", 0).heading == "Mill"
assert reader.answer(QUESTION, Collection([CONTEXT, Document("It is red.", "other")])).document == 0
assert reader(QUESTION, CONTEXT, handle_impossible_answer=False, doc_stride=128)["answer"] == "1874"
assert len(reader({"question": QUESTION, "context": CONTEXT}, top_k=2)) == 2

examples = [Example(QUESTION, CONTEXT, ("1874",), (22,), "1", "Mill", None, "mill.md")]
vocabulary = Vocabulary.from_examples(examples, 100, 1)
inputs, labels = encode_labelled(examples, vocabulary, max_context_tokens=50, max_question_tokens=9, no_answer=False)
assert (labels["start"].tolist(), labels["end"].tolist()) == ([5], [5])
assert encode_inputs(examples, vocabulary)["context_words"].tolist() == inputs["context_words"].tolist()
is_year = (inputs["context_words"] == inputs["context_words"][0, 5]).astype("float32")
config = BiDAFConfig.preset("lean", relevance=True, char_encoder="lstm")
assert decode_spans(examples, {"start": is_year, "end": is_year}, config)[0].text == "1874"
