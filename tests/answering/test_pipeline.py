import pandas as pd
import pytest

from bidaf_keras import BiDAFError
from tests.helpers import CONTEXT, QUESTION

HEIGHT = "How tall is it?"


def test_one_question_gives_a_dict(reader):
    result = reader(question=QUESTION, context=CONTEXT, doc_stride=128)
    assert result == {"score": reader.answer(QUESTION, CONTEXT).score, "start": 28, "end": 32, "answer": "1874"}
    assert reader(QUESTION, CONTEXT) == reader({"question": QUESTION, "context": CONTEXT}) == result
    first, _ = reader(question=QUESTION, context=CONTEXT, top_k=2)
    assert first == result


def test_several_questions_give_a_list(reader):
    records = [{"question": question, "context": CONTEXT} for question in (QUESTION, HEIGHT)]
    for results in (reader(records), reader([QUESTION, HEIGHT], CONTEXT), reader([QUESTION, HEIGHT], [CONTEXT] * 2)):
        assert [result["answer"] for result in results] == ["1874", "41 metres"]
    assert [len(results) for results in reader(records, top_k=2)] == [2, 2]


def test_the_pipelines_other_spellings(reader):
    assert reader(QUESTION, CONTEXT, topk=2) == reader(QUESTION, CONTEXT, top_k=2)
    assert reader(QUESTION, CONTEXT, top_k=None, padding="longest", num_workers=2) == reader(QUESTION, CONTEXT)
    records = [{"question": question, "context": CONTEXT} for question in (QUESTION, HEIGHT, QUESTION)]
    assert reader(*records) == reader(records) and reader(*records[:2]) == reader(records[:2])


def test_a_data_frame_or_its_columns(reader):
    table = pd.DataFrame({"question": [QUESTION, HEIGHT], "context": CONTEXT}, index=[7, 3])
    for results in (reader(table), reader(question=table.question, context=table.context)):
        assert [result["answer"] for result in results] == ["1874", "41 metres"]


def test_several_texts_say_which_one(reader):
    assert reader(QUESTION, ["Yeast makes bread rise.", CONTEXT])["document"] == 1


def test_an_impossible_answer_is_empty_only_when_asked_for(reader):
    assert reader("Who won the chess final?", CONTEXT)["answer"]
    assert reader("Who won the chess final?", CONTEXT, handle_impossible_answer=True)["answer"] == ""


def test_mistakes_are_named(reader):
    with pytest.raises(BiDAFError, match="Give a question and a context"):
        reader(QUESTION)
    with pytest.raises(BiDAFError, match="2 questions and 1 contexts"):
        reader([QUESTION, HEIGHT], [CONTEXT])
    with pytest.raises(TypeError, match="no argument 'top'"):
        reader(QUESTION, CONTEXT, top=2)
