"""Uses what release 0.3.0 added to the interface, in an empty folder. Never change it to suit a later release."""

import pickle
import subprocess
import sys
from pathlib import Path

from bidaf_keras import BiDAFConfig, Collection, Document, Example, Mention, Reader, SearchResult, tokenize

QUESTION, CONTEXT = "When was the mill built?", "The mill was built in 1874."

Path("notes").mkdir()
Path("notes/mill.md").write_text(f"# Mill\n\n{CONTEXT}\n")
Path("notes/yard.html").write_text("<h1>Yard</h1><p>The yard is paved.")
Path("notes/draft.txt").write_text("The mill was built in 1999.")

reader = Reader.load()
assert len(Collection.from_paths("notes", include=["*.md", "*.txt"], exclude="draft.*", index="notes.index")) == 1
notes = Collection.open("notes.index", include="*.md", exclude=())
[found] = reader.search(QUESTION, notes, k=5)
assert isinstance(found, SearchResult) and (found.heading, found.page, found.document) == ("Mill", None, 0)
assert notes.documents[0].text[found.start : found.end] == found.text and found.answer.answer == "1874"

answer = reader.answer(QUESTION, [Document(CONTEXT, "first", {"id": 7}), Document(CONTEXT, "second", {"id": 7})])
assert answer.metadata == {"id": 7} and isinstance(answer.also_in[0], Mention)
assert {answer.source, answer.also_in[0].source} == {"first", "second"}
assert Document.from_file("notes/mill.md", metadata={"id": 8}).metadata == {"id": 8}

rows = [{"question": QUESTION, "context": CONTEXT}, {"question": "", "context": CONTEXT}]
assert [answers[0].answer for answers in reader.answer_many(rows, k=2, on_error="skip")] == ["1874", ""]
assert [result["answer"] for result in reader(rows[0], rows[0], topk=1, padding=True)] == ["1874", "1874"]

examples = [Example("Who won?", f"Ann won race {number}.", ("Ann",)) for number in range(50)]
ensemble = pickle.loads(pickle.dumps(Reader.load(["bundled", "bundled"]).calibrated(examples)))
assert ensemble.answer(QUESTION, CONTEXT).answer == "1874"

tokens, offsets = tokenize("Café 42!")
assert (tokens, offsets.tolist()) == (["Café", "42", "!"], [[0, 4], [5, 7], [7, 8]])
assert Example(QUESTION, CONTEXT, heading="mill > Mill", negatives=("It is red.",), passage_scores=(2.0, -1.0)).heading
assert BiDAFConfig.preset("deep", tune_encoder=False, tune_encoder_from=2, encoder_dropout=0.0).encoder_only


def bidaf(*arguments):
    return subprocess.run([sys.executable, "-m", "bidaf_keras", *arguments], check=True, capture_output=True).stdout


bidaf("index", "notes", "--output", "all.index", "--exclude", "draft.*")
assert b"1874" in bidaf("search", QUESTION, "all.index")
bidaf("extract", "notes", "--question", QUESTION, "--output", "answers.csv")
assert "1999" in Path("answers.csv").read_text("utf-8-sig")
