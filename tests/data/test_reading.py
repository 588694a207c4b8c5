import csv
import gzip
import io
import json

import pyarrow
import pyarrow.parquet
import pytest

from bidaf_keras import BiDAFError, Example, read_examples

CLEAN = [
    Example("Who said “stop”?", 'Zoë said "stop", then left;\nnobody followed.', ("Zoë",), (0,), "1"),
    Example("When?", "It opened in 1932.", ("1932",), (13,), "2"),
    Example("What ends it?", "word " * 40_000 + "end", ("end",), (200_000,), "3"),
]


def flat(example):
    answers = {"text": list(example.answers), "answer_start": list(example.answer_starts)}
    return {"id": example.id, "question": example.question, "context": example.context, "answers": answers}


def squad():
    def paragraph(one):
        answers = [{"text": one.answers[0], "answer_start": one.answer_starts[0]}]
        return {"context": one.context, "qas": [{"id": one.id, "question": one.question, "answers": answers}]}

    return json.dumps({"version": "1.1", "data": [{"paragraphs": list(map(paragraph, CLEAN))}]}, ensure_ascii=False)


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def mrqa(one):
    found = [{"text": one.answers[0], "char_spans": [[one.answer_starts[0], 0]]}]
    question = {"qid": one.id, "question": one.question, "answers": list(one.answers), "detected_answers": found}
    return {"context": one.context, "qas": [question]}


def table(delimiter=",", header=("id", "question", "context", "answer", "answer_start"), above=(), between=()):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([*above, header])
    for one in CLEAN:
        writer.writerows([[one.id, one.question, one.context, one.answers[0], one.answer_starts[0]], *between])
    return text.getvalue()


LAYOUTS = {
    "squad": squad(),
    "json lines": lines(map(flat, CLEAN)),
    "json list": json.dumps(list(map(flat, CLEAN)), indent=1),
    "numbers": lines(map(flat, CLEAN)).replace('"1932"', "1932").replace('"id": "2"', '"id": 2'),
    "no ids": lines({key: value for key, value in flat(one).items() if key != "id"} for one in CLEAN),
    "mrqa": lines([{"header": {"dataset": "toy"}}, *map(mrqa, CLEAN)]),
    "csv": table(),
    "tsv": table("\t"),
    "semicolons": table(";"),
    "untidy header": table(header=(" ID", "Question ", "CONTEXT", " Answer", "Answer Start")),
    "totals row": table() + "Total,,,,200013\n",
    "scientific offsets": table().replace(",200000", ",2.00E+05"),
    "spaces before questions": table().replace(",W", ", W"),
    "title and empty rows": table(above=[["My questions", "", ""], []], between=[[], [""] * 5]),
}
SAVINGS = {
    "utf-8": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def read(tmp_path, content):
    (tmp_path / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_examples(tmp_path / "data")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("saving", SAVINGS)
def test_every_form_equals_the_clean_file(tmp_path, layout, saving):
    assert read(tmp_path, SAVINGS[saving](LAYOUTS[layout])) == CLEAN


def test_parquet_equals_the_clean_file(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(map(flat, CLEAN))), tmp_path / "data.parquet")
    assert read_examples(tmp_path / "data.parquet") == CLEAN


def test_offsets_ids_and_answers_are_optional(tmp_path):
    assert read(tmp_path, "question,context\nWho?,Ann\n") == [Example("Who?", "Ann", None, (), "1")]
    assert read(tmp_path, "question,context,answer\nWho?,Ann,Ann\n") == [Example("Who?", "Ann", ("Ann",), (None,), "1")]


def test_a_typed_table_with_a_space_after_each_comma(tmp_path):
    examples = read(tmp_path, 'question, context\nWho?, "Ann, I think"\nWhen?, Today\n')
    assert [example.context for example in examples] == ["Ann, I think", "Today"]


def test_a_number_keeps_its_spelling(tmp_path):
    [example] = read(tmp_path, '{"question": "Cost?", "context": "1.50 each", "answer": 1.50}')
    assert example.answers == ("1.50",)


def test_an_impossible_question_has_no_answers(tmp_path):
    [example] = read(tmp_path, '{"question": "Who?", "context": "Ann", "answer": "Ann", "is_impossible": true}')
    assert example.answers == ()


def test_quotation_marks_in_an_unquoted_tsv_are_text(tmp_path):
    [example] = read(tmp_path, 'question\tcontext\nWho?\t"Stop," said Ann.\n')
    assert example.context == '"Stop," said Ann.'


def test_answers_that_pandas_printed_into_a_cell(tmp_path):
    cell = "{'text': array(['Ann'], dtype=object), 'answer_start': array([4], dtype=int32)}"
    [example] = read(tmp_path, f'question,context,answers\nWho?,Say Ann,"{cell}"\n')
    assert (example.answers, example.answer_starts) == (("Ann",), (4,))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"data": [', "line 1, column 11: malformed JSON"),
        ('{"question": "a", "context": "b"}\n{"question": "a"}\n', "line 2: there is no 'context'"),
        ('{"question": ["a"], "context": "b"}', "'question' must be text"),
        ("question,context\nWho?,One, two\n", "line 2: the row has 3 fields"),
        ('question,context\nWho?,"One\n', "line 2: a quotation mark"),
        ("question,context,passage\na,b,c\n", "two columns stand for 'context'"),
        ("question,context,answer,start\na,b,b,soon\n", "line 2: the answer's offset"),
        ("name,age\nAnn,3\n", "neither JSON nor a table"),
        ("question,context\n", "holds no questions"),
        ("PAR1 and no more", "damaged Parquet"),
    ],
)
def test_a_bad_file_is_named_with_the_place_and_the_cause(tmp_path, content, message):
    with pytest.raises(BiDAFError, match=message) as error:
        read(tmp_path, content)
    assert str(tmp_path / "data") in str(error.value)


@pytest.mark.parametrize("key", ["file", "Path", "document"])
def test_a_record_may_name_a_file_in_place_of_a_context(tmp_path, key):
    expected = [Example("Who?", "", id="1", file=str(tmp_path / "manuals/pump.pdf"))]
    assert read(tmp_path, f"question,{key}\nWho?,manuals/pump.pdf\n") == expected
    assert read(tmp_path, f"question,context,{key}\nWho?, ,manuals/pump.pdf\n") == expected
    assert read(tmp_path, json.dumps({"question": "Who?", key: str(tmp_path / "manuals/pump.pdf")})) == expected


def test_a_context_wins_over_a_file(tmp_path):
    assert read(tmp_path, "question,context,file,path\nWho?,Ann,a.txt,b.txt\n") == [Example("Who?", "Ann", id="1")]


def read_json(tmp_path, value):
    path = tmp_path / "data.json"
    path.write_text(json.dumps(value))
    return read_examples(path)


def test_negatives_are_texts_or_the_articles_paragraphs(tmp_path):
    asked = {"question": "When?", "answers": ["1874"], "negatives": [1, "A barn."], "passage_scores": [2.5, 0, -1]}
    paragraphs = [{"context": "In 1874.", "heading": "mill > Age", "qas": [asked]}, {"context": "A kiln.", "qas": []}]
    [example] = read_json(tmp_path, {"data": [{"paragraphs": paragraphs}]})
    assert (example.negatives, example.passage_scores) == (("A kiln.", "A barn."), (2.5, 0, -1))
    assert example.heading == "mill > Age"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"negatives": [1]}, "names paragraph 1"),
        ({"negatives": [-1]}, "names paragraph -1"),
        ({"negatives": ["A barn."], "passage_scores": [1]}, "needs a number"),
        ({"negatives": ["A barn."], "passage_scores": [1, "NaN"]}, "needs a number"),
    ],
)
def test_negatives_that_do_not_fit_are_refused(tmp_path, fields, cause):
    with pytest.raises(BiDAFError, match=cause):
        read_json(
            tmp_path, {"data": [{"paragraphs": [{"context": "In 1874.", "qas": [{"question": "When?"} | fields]}]}]}
        )


def test_a_users_own_columns_of_those_names_are_passed_over(tmp_path):
    [example] = read_json(tmp_path, [{"question": "When?", "context": "In 1874.", "negatives": 3, "heading": {"a": 1}}])
    assert (example.negatives, example.heading) == ((), "")
