"""Small invented files, each standing for a kind of fault. Their answers are model-labelled."""

from pathlib import Path

import pytest

from bidaf_keras import Collection, Document

CASES = Path(__file__).with_name("cases")
BUILT = "When was the lighthouse built?"


def ask(reader, name, question):
    """The answer, and its words as the terminal shows them."""
    document = Document.from_file(CASES / name)
    answer = reader.answer(question, document)
    assert document.text[answer.start : answer.end] == answer.answer
    if not name.endswith(".html"):
        assert document.text == (CASES / name).read_bytes().decode()
    return answer, " ".join(document.places.as_prose(answer.start, answer.end)[1].split())


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("soft-hyphen.txt", "Who designed the bridge?", "Margaret Hollingsworth"),
        ("page-break.txt", "Who designed the bridge?", "Margaret Hollingsworth"),
        ("ligature.txt", "When did the office open?", "1958"),
        ("line-end-hyphen.txt", "When did the office open?", "1958"),
        ("wrapped-number.txt", "How old was Mara when she retired?", "67"),
        ("faq.txt", "Where do the release names come from?", "Scottish lighthouses"),
        ("table.md", "What is the weight of the Osprey?", "9 kg"),
        ("underlined.rst", "How long is the warranty?", "two years"),
    ],
)
def test_the_answer(reader, name, question, expected):
    answer, shown = ask(reader, name, question)
    assert shown == expected and "*" not in answer.answer


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("faq.txt", "How do I keep a plug-in at its present version?", "kestrel pin NAME"),
        ("entities.html", "Who designed the lighthouse?", "José Müller"),
    ],
)
def test_the_answer_holds(reader, name, question, expected):
    assert expected in ask(reader, name, question)[0].answer


def test_files_that_agree_score_no_less_than_the_lowest_alone(reader):
    paths = [CASES / f"agree-{number}.txt" for number in (1, 2, 3)]
    together = reader.answer(BUILT, Collection.from_paths(paths))
    assert together.answer == "1874"
    assert together.score >= min(reader.answer(BUILT, Document.from_file(path)).score for path in paths)


def test_a_blank_file_does_not_stop_another(reader):
    assert reader.answer(BUILT, Collection.from_paths([CASES / "agree-1.txt", CASES / "blank.txt"])).answer == "1874"


@pytest.mark.parametrize(("name", "words"), [("big5.txt", "燈塔建於1874年"), ("windows-1250.txt", "Małgorzata Żółć")])
def test_other_encodings(name, words):
    assert words in Document.from_file(CASES / name).text
