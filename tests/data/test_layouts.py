"""Data sets as other tools write them. The texts in cases/ are invented, and their answers are model-labelled."""

import csv
import datetime
import gzip
import io
import json
from pathlib import Path

import openpyxl
import pytest

from bidaf_keras import BiDAFError, Example, read_examples
from bidaf_keras.data import reading
from bidaf_keras.data.alignment import locate_answer
from tests.data.test_reading import read

CASES = Path(__file__).parent / "cases"
ANSWERS = [("1874",), ("Mara Voss",), ("two years",)]
STARTS = [(28,), (27,), (19,)]


@pytest.mark.parametrize(
    ("name", "answers", "starts"),
    [
        ("comma-in-header.csv", [("1874",)], [(None,)]),
        ("list-in-cell.csv", [("1874", "in 1874"), *ANSWERS[1:]], [(None, None), (None,), (None,)]),
        ("empty-list-in-cell.csv", [()], [()]),
        ("label-studio.csv", ANSWERS, STARTS),
        ("printed-dict.jsonl", ANSWERS, STARTS),
        ("label-studio-start.json", [("Ann Reed",)], [(89,)]),
        ("printed-arrays.csv", [one * 2 for one in ANSWERS], [one * 2 for one in STARTS]),
        ("pandas-columns.json", ANSWERS, [(None,)] * 3),
        ("haystack-table.csv", ANSWERS, STARTS),
    ],
)
def test_files_from_other_tools(name, answers, starts):
    examples = read_examples(CASES / name)
    assert [example.answers for example in examples] == answers
    assert [example.answer_starts for example in examples] == starts
    assert all(example.question.endswith("?") and locate_answer(example) for example in examples if example.answers)


def test_a_refusal_holds_no_control_character():
    with pytest.raises(BiDAFError, match="there is no 'context'") as error:
        read_examples(CASES / "escape-in-key.jsonl")
    assert str(error.value).isprintable()


def with_answer(tmp_path, cell, context="Some text."):
    text = io.StringIO()
    csv.writer(text).writerows([["question", "context", "answers"], ["What?", context, cell]])
    return read(tmp_path, text.getvalue())[0].answers


@pytest.mark.parametrize(
    ("cell", "answers"),
    [
        ("""["it's (a) 1 2" 'b'\n 'array(c)']""", ("it's (a) 1 2", "b", "array(c)")),
        ("array(['a', 'b'], dtype='<U1')", ("a", "b")),
        ("[np.str_('a'), np.str_('b')]", ("a", "b")),
        ("[{'text': 'a', 'answer_start': 0}\n {'text': 'b', 'answer_start': 1}]", ("a", "b")),
        ("{'answer_start': array([], dtype=int32), 'text': array([], dtype=object)}", ()),
        ('["\\ud83d\\ude00"]', ("😀",)),
        ("[1874, 1.50]", ("1874", "1.50")),
        ("[1] Smith", ("[1] Smith",)),
        ("[sic]", ("[sic]",)),
    ],
)
def test_a_list_printed_into_a_cell(tmp_path, cell, answers):
    assert with_answer(tmp_path, cell) == answers


@pytest.mark.parametrize("cell", ["[]", "[12]", "['a', 'b']"])
def test_an_answer_that_stands_in_the_context_is_no_list(tmp_path, cell):
    assert with_answer(tmp_path, cell, context=f"Write {cell} there.") == (cell,)


@pytest.mark.parametrize("cell", ["['a', 'b", "['a' ... 'z']", "[{'text': }]", "['a'" + " 'a" * 20_000], ids=len)
def test_a_broken_list_is_refused(tmp_path, cell):
    with pytest.raises(BiDAFError, match=r"line 2: .* malformed"):
        with_answer(tmp_path, cell)


def test_json_by_columns(tmp_path):
    examples = read(tmp_path, json.dumps({"question": ["Who?", "When?"], "context": ["Ann", "May"]}))
    assert examples == [Example("Who?", "Ann", id="1"), Example("When?", "May", id="2")]
    with pytest.raises(BiDAFError, match="differ in length"):
        read(tmp_path, json.dumps({"question": ["Who?", "When?"], "context": ["Ann"]}))


def test_label_studios_full_export(tmp_path):
    annotations = [{"result": [{"value": {"start": 4, "end": 7, "text": "Ann"}}]}]
    task = {"data": {"question": "Who?", "context": "Say Ann"}, "annotations": annotations}
    assert read(tmp_path, json.dumps([task])) == [Example("Who?", "Say Ann", ("Ann",), (4,), "1")]


@pytest.mark.parametrize("name", ['"a;b,c\td"', '"two\nlines"', '"a ""question"", a context"'])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_header_is_quoted_like_any_row(tmp_path, name, delimiter):
    rows = [[name, "question", "context", "note"], ["x", "Who?", "Ann", "y"]]
    assert read(tmp_path, "\n".join(map(delimiter.join, rows))) == [Example("Who?", "Ann", id="1")]


def test_a_short_row_leaves_a_tsvs_quoting_on(tmp_path):
    examples = read(tmp_path, 'question\tcontext\tanswer\nWho?\t"""Stop,"" said\nAnn."\tAnn\nWhen?\tToday\n')
    assert [example.context for example in examples] == ['"Stop," said\nAnn.', "Today"]


def test_stray_quotation_marks_do_not_join_a_tsvs_rows(tmp_path):
    examples = read(tmp_path, 'question\tcontext\nWho?\t"Stop, said Ann\nHow wide?\tIt is 5"\n')
    assert [example.context for example in examples] == ['"Stop, said Ann', 'It is 5"']


def test_answers_that_differ_only_in_spacing_are_found():
    found = [one.context[slice(*locate_answer(one)[:2])] for one in read_examples(CASES / "spaced-answers.csv")]
    assert found == ["The anti-glare coat", "$40", "doesn't scratch"]


@pytest.mark.parametrize(
    ("answer", "found"),
    [("TWO YEARS", "two years"), ("Two years.", "two years"), ("10kg", "10 kg"), ("las t", None), ("1.", None)],
)
def test_case_spacing_and_a_full_stop_are_repaired(answer, found):
    context = "It lasts two years and weighs 10 kg"
    location = locate_answer(Example("What?", context, (answer,)))
    assert (location and context[location.start : location.end]) == found


HEADER = ["id", "Question", "Context", "Answer", "answer_start"]
ROW = [7, "When?", "It opened\nin 1932.", 1932, 13]


def workbook(*sheets, stray_cell=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if stray_cell:
        sheet[stray_cell] = "x"
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_excel_workbook(tmp_path, pack):
    data = workbook([["Notes"]], [["My questions"], [], HEADER, ROW, [], [None, "Who?", "Nobody."]])
    assert read(tmp_path, pack(data)) == [
        Example("When?", "It opened\nin 1932.", ("1932",), (13,), "7"),
        Example("Who?", "Nobody.", (), (), "2"),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: workbook([["name", "age"]]), "no sheet whose header"),
        (lambda: workbook([HEADER, ROW], [HEADER, ROW]), "several sheets"),
        (lambda: workbook([HEADER, [1, "When?", "On 1 May 2020.", datetime.date(2020, 5, 1)]]), "row 2: Excel turned"),
        (lambda: workbook([HEADER, [1, "When?", "In May.", "#N/A"]]), "cell D2: it holds the error #N/A"),
        (lambda: workbook([HEADER, [1, "When?", "In May.", "=E2"]]), "cell D2: its formula has no stored value"),
        (lambda: workbook([HEADER, ROW], stray_cell="ZZ9999"), "stray cell"),
        (lambda: workbook([HEADER, *[[1, "a" * 30_000 + str(row)] for row in range(40)]]), "unpacks to more"),
        (lambda: workbook([HEADER, ROW])[:-100], "damaged"),
    ],
)
def test_a_workbook_that_cannot_be_read(tmp_path, monkeypatch, data, message):
    monkeypatch.setattr(reading, "MAX_DATA_BYTES", 1 << 20)
    with pytest.raises(BiDAFError, match=message):
        read(tmp_path, data())
