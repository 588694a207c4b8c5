import pytest

from benchmarks.folder_sets import MANUALS, PARTS, Question, hashes, questions

EVIDENCE = "The kettle turns itself off after 90 seconds"
QUESTION = Question("When does it stop?", "fact", ["90 seconds"], ["use/timer.html"], hashes(EVIDENCE))


def is_right(file, before, answer, after=""):
    return QUESTION.is_answered_by(file, before + answer + after, len(before), len(before + answer))


@pytest.mark.parametrize("file", ["use/timer.html", "use/timer.txt", "_sources/use/timer.rst.txt"])
def test_an_answer_from_a_listed_file_or_its_twin_is_right(file):
    assert is_right(file, "It takes ", "about 90, SECONDS")


def test_an_answer_must_hold_a_fair_one_as_whole_words_and_be_short():
    assert not is_right("use/timer.html", "It takes ", "190 seconds")
    assert is_right("use/timer.html", "", "90 seconds" + " more" * 48)
    assert not is_right("use/timer.html", "", "90 seconds" + " more" * 49)


def test_an_answer_from_another_file_needs_six_words_of_the_evidence_nearby():
    assert not is_right("timer.html", "It takes ", "90 seconds")
    assert is_right("other.html", "A kettle turns\nitself off after ", "90 seconds")
    assert not is_right("other.html", "It shuts itself off after ", "90 seconds")
    assert not is_right("other.html", EVIDENCE + " ." * 200, "90 seconds")


@pytest.mark.parametrize("manual", MANUALS)
def test_the_parts_share_no_question(manual):
    asked = [question.question for part in PARTS for question in questions(manual, part)]
    assert len(asked) == len(set(asked)) > 0
    assert len(questions(manual, "tuning")) == (0 if MANUALS[manual].is_unseen else 23)
