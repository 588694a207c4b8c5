import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bidaf_keras import BiDAFConfig, BiDAFError, Collection, Document, Reader, read_examples
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.documents import folders
from bidaf_keras.retrieval import retriever, sources
from bidaf_keras.runtimes.runtime import Runtime
from tests.helpers import CONTEXT, QUESTION, ROOT

YEARS = [f"The mill in town {number} opened in {1900 + number}." for number in range(30)]


@pytest.fixture
def folder(tmp_path):
    files = {
        "bread.md": "# Bread\n\nYeast makes it rise.",
        "coast/north/light.html": f"<h1>Lights</h1><p>{CONTEXT}",
        "README": "These are notes.",
        "blank.txt": " \n",
        "broken.pdf": "%PDF-1.7",
        "logo.png": "PNG",
        ".git/config": "The lighthouse was built in 1999.",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_folder_is_read_past_its_bad_files(reader, folder, caplog):
    notes = Collection.from_paths([folder, folder / "bread.md"])
    assert [os.path.relpath(one.source, folder) for one in notes.documents] == [
        "README",
        "bread.md",
        "coast/north/light.html",
    ]
    reasons = {"blank.txt": "is blank", "broken.pdf": "damaged", "logo.png": "not a known kind"}
    assert notes.skipped.keys() == {str(folder / name) for name in reasons}
    assert all(reason in notes.skipped[str(folder / name)] for name, reason in reasons.items())
    assert all(words in caplog.text for words in ("blank.txt", "broken.pdf", "1 .png")) and "logo" not in caplog.text
    answer = reader.answer(QUESTION, notes)
    assert (answer.answer, answer.document, answer.heading, answer.page) == ("1874", 2, "Lights", None)
    assert answer.source == notes.documents[2].source


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
def test_loops_and_pipes_are_skipped(tmp_path):
    (tmp_path / "a.txt").write_text(CONTEXT)
    (tmp_path / "same.txt").symlink_to("a.txt")
    (tmp_path / "loop").symlink_to(".")
    (tmp_path / "self.txt").symlink_to("self.txt")
    os.mkfifo(tmp_path / "pipe.txt")
    notes = Collection.from_paths(tmp_path)
    assert len(notes) == 1 and notes.skipped.keys() == {
        str(tmp_path / name) for name in ("loop", "self.txt", "pipe.txt")
    }


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_broken_link_is_named_only_if_it_could_be_a_document(tmp_path, caplog):
    (tmp_path / "a.txt").write_text(CONTEXT)
    for name in ("jquery.js", "chapter.html"):
        (tmp_path / name).symlink_to("missing")
    Collection.from_paths(tmp_path)
    assert "chapter.html is a broken link" in caplog.text
    assert "1 .js" in caplog.text and "jquery" not in caplog.text


def test_nothing_to_read_is_an_error(folder):
    with pytest.raises(BiDAFError, match=r"missing\.txt does not exist"):
        Collection.from_paths([folder, folder / "missing.txt"])
    with pytest.raises(BiDAFError, match=r"no document to read .*blank\.txt is blank"):
        Collection.from_paths([folder / "blank.txt", folder / "broken.pdf"])
    with pytest.raises(BiDAFError, match="has no text"):
        Collection([" "])
    with pytest.raises(TypeError, match="from_paths"):
        Collection("handbook/")


@pytest.mark.parametrize(("module", "limit"), [(folders, "MAX_FILES"), (sources, "MAX_COLLECTION_CHARACTERS")])
def test_a_folder_past_a_limit_is_refused(folder, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(BiDAFError, match="more than the limit of 3 "):
        Collection.from_paths(folder)


def test_each_place_may_go_to_another_document(reader):
    answers = reader.top_answers("When did the mill open?", Collection(YEARS), k=25)
    assert len({one.document for one in answers}) > 20  # more than are read for one answer, or shortlisted
    assert all(YEARS[one.document][one.start : one.end] == one.answer for one in answers)


@pytest.mark.parametrize("k", [2, 3, 25])
def test_asking_for_more_answers_leaves_the_first_and_its_score_alone(reader, k):
    texts = Collection([*Collection.from_paths(ROOT / "examples/handbook").documents, *YEARS, CONTEXT])
    questions = [one.question for one in read_examples(ROOT / "examples/questions.csv")]
    for question in [*questions, QUESTION, "How long is the warranty?", "When did the mill open?", "Who won?"]:
        alone, first = reader.answer(question, texts), reader.top_answers(question, texts, k)[0]
        assert (first.document, first.start, first.end) == (alone.document, alone.start, alone.end)
        assert first.score == pytest.approx(alone.score, abs=1e-4)


def test_a_blank_text_keeps_its_place_in_a_list(reader):
    assert reader.answer(QUESTION, ["", CONTEXT]).document == 1
    assert reader.answer(QUESTION, [YEARS[0], " ", CONTEXT]).document == 2


def test_a_list_is_indexed_once_and_again_when_it_changes(reader, monkeypatch):
    documents = [Document(text) for text in YEARS]
    reader.answer(QUESTION, documents)
    with monkeypatch.context() as patch:
        patch.delattr(retriever, "PassageIndex")
        reader.answer(QUESTION, list(documents))
    documents.append(Document(CONTEXT))
    assert reader.answer(QUESTION, documents).answer == "1874"


def test_threads_and_processes_may_share_a_collection(reader):
    mills = Collection(YEARS)
    questions = [f"When did the mill in town {number} open?" for number in range(30)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda question: reader.answer(question, mills), questions))
    assert [one.answer for one in answers] == [str(1900 + number) for number in range(30)]
    assert reader.answer(questions[7], pickle.loads(pickle.dumps(mills))) == answers[7]


def test_ranking_needs_nothing_of_the_model():
    class WithoutWords(Runtime):
        config = BiDAFConfig()

        def logits(self, pairs):
            return [(np.zeros(len(context.tokens)),) * 2 for _, context in pairs]

    texts = Collection(["The tulip is a flower.", "The price of the vehicle is high."])
    assert Reader(SpanFinder(WithoutWords())).answer("What does the car cost?", texts).document == 1
