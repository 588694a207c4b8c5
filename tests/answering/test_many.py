"""`answer_many` on the rows of real tables, and the metadata that answers carry."""

import numpy as np
import pandas as pd
import pytest

from bidaf_keras import Answer, BiDAFError, Collection, Document
from bidaf_keras.answering import requests
from tests.helpers import CONTEXT, QUESTION

GOOD = (QUESTION, CONTEXT)
OTHER = "Yeast makes bread rise."
BAD_PAIRS = [
    ((QUESTION, None), BiDAFError, "The context is missing"),
    ((np.nan, CONTEXT), BiDAFError, "The question is missing"),
    ((QUESTION, pd.NA), BiDAFError, "The context is missing"),
    ((QUESTION, " "), BiDAFError, "The context is blank"),
    ((QUESTION, [None, ""]), BiDAFError, "The context is blank"),
    (("why " * 257, CONTEXT), BiDAFError, "The question is longer"),
    ((QUESTION, 1874), TypeError, "A context must be a string"),
    ("ab", BiDAFError, "A pair must be"),
    ((*GOOD, "1874"), BiDAFError, "A pair must be"),
    ({"query": QUESTION, "context": CONTEXT}, BiDAFError, "A dict needs the keys"),
]


def words(answers):
    return [answer.answer for answer in answers]


@pytest.mark.parametrize(("pair", "error", "message"), BAD_PAIRS, ids=[message for *_, message in BAD_PAIRS])
def test_a_bad_pair_is_named_or_skipped(reader, caplog, pair, error, message):
    with pytest.raises(error, match=f"^Pair 1: {message}"):
        reader.answer_many([GOOD, pair])
    answers = reader.answer_many([pair, GOOD, pair, pair, GOOD, pair], on_error="skip")
    assert words(answers) == ["", "1874", "", "", "1874", ""] and answers[0] == Answer("", 0.0, 0, 0)
    assert len(caplog.messages) == 4 and caplog.messages[1].startswith(f"Pair 2 gets no answer: {message}")


def test_several_answers_a_pair(reader):
    good, bad = reader.answer_many([GOOD, (QUESTION, "")], k=2, on_error="skip")
    assert len(good) == 2 and words(good) == words(reader.top_answers(*GOOD, k=2))
    assert words(bad) == [""]
    assert list(map(words, reader.answer_many([GOOD], k=1))) == [["1874"]]


@pytest.mark.parametrize("settings", [{"k": 0}, {"on_error": "ignore"}])
def test_a_wrong_setting_is_refused(reader, settings):
    with pytest.raises(BiDAFError, match=f"{next(iter(settings))} must be"):
        reader.answer_many([GOOD], **settings)


@pytest.mark.parametrize("dtype", [object, "str", "string"])
def test_a_data_frame_or_its_columns(reader, dtype):
    columns = {"context": pd.array([None, CONTEXT], dtype), "id": [1, 2], "question": QUESTION}
    table = pd.DataFrame(columns, index=["a", "b"])
    for pairs in (table, table.to_dict("records"), zip(table.question, table.context, strict=True)):
        assert words(reader.answer_many(pairs, on_error="skip")) == ["", "1874"]
    with pytest.raises(BiDAFError, match=r"^Row 'a': The context is missing"):
        reader.answer_many(table)
    with pytest.raises(BiDAFError, match="needs the columns"):
        reader.answer_many(table.rename(columns={"context": "text"}))
    assert reader.answer(QUESTION, table.context).document == 1
    assert reader.answer_many([(QUESTION, table.context)])[0].document == 1


def test_neighbours_share_their_prepared_context(reader, monkeypatch):
    made = []

    class Counted(Document):
        def __init__(self, text):
            made.append(text)
            super().__init__(text)

    monkeypatch.setattr(requests, "Document", Counted)
    reader.answer_many([GOOD, GOOD, (QUESTION, OTHER), (QUESTION, OTHER)])
    assert made == [CONTEXT, OTHER]


def test_answers_carry_their_documents_metadata(reader, tmp_path):
    (tmp_path / "note.txt").write_text(CONTEXT)
    note = Document.from_file(tmp_path / "note.txt", metadata={"id": 7})
    documents = [Document(OTHER, metadata={"id": 1}), note]
    for context in (note, documents, Collection(documents)):
        for answer in (reader.answer(QUESTION, context), *reader.answer_many([(QUESTION, context)])):
            assert answer.metadata == {"id": 7} and answer in {answer}
            answer.metadata.clear()  # its own copy
    assert reader.answer(*GOOD).metadata == {}
    with pytest.raises(TypeError, match="metadata must be a dict"):
        Document(CONTEXT, metadata=["id"])
