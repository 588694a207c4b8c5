import numpy as np
import pytest

from bidaf_keras.answering.decoding import Span
from bidaf_keras.answering.extent import best_extent
from bidaf_keras.answering.questions import what_it_wants
from bidaf_keras.answering.settings import ChoiceSettings


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Can I stop it?", True),
        ("In winter, is it open?", True),
        ("Can I open the lid when it is hot?", True),
        ("Can I choose which files are kept?", True),
        ("Does it matter how much water I add?", True),
        ("If it is hot, may I open it?", True),
        ("When it is hot, can I open it?", True),
        ("Isn't it safe?", True),
        ("Doesn’t the lid lock?", True),
        ("cant i stop it", True),
        ("It is safe, isn't it?", True),
        ("Is it safe or not?", True),
        ("Can't log in", False),
        ("When is it hot?", False),
        ("In what year, did it open?", False),
        ("Was it built in what year?", False),
        ("Do you know where the fuse is kept?", False),
        ("Is it red or blue?", False),
        ("Can you tell me when it opened?", False),
        ("May 1950 saw what?", False),
        ("Isle of Man population", False),
    ],
)
def test_which_questions_want_a_yes_or_no(question, expected):
    assert what_it_wants(question).yes_or_no is expected


def test_a_yes_or_no_gets_its_whole_sentence(reader):
    text = "The kiln is blue. You cannot open the lid while it is hot. Fuses are sold separately."
    for question in ("Can I open the hot lid?", "Can I open the lid when it is hot?", "Can't I open the hot lid?"):
        assert reader.answer(question, text).answer == "You cannot open the lid while it is hot."


def test_completeness_prefers_the_span_that_holds_the_likely_ones():
    logits = np.array([9.0, -9, -9, -9]), np.array([5.0, -9, -9, 4.0])
    best, segments = Span(0, 0, 14.0), np.zeros(4, int)
    assert best_extent(best, logits, segments, 60, ChoiceSettings()) == best
    assert best_extent(best, logits, segments, 60, ChoiceSettings(completeness_weight=1.0)) == Span(0, 3, 14.0)


def test_many_likely_ends_outweigh_the_likeliest_but_not_across_a_barrier():
    logits = np.array([9.0, 0, 0, 0, 0, 0, 0]), np.array([5.0, -9, -9, 4.9, 4.9, 4.9, -9])
    best = Span(0, 0, 14.0)
    assert best_extent(best, logits, np.zeros(7, int), 60, ChoiceSettings()) == Span(0, 4, 14.0)
    assert best_extent(best, logits, np.array([0, 0, 1, 1, 1, 1, 1]), 60, ChoiceSettings()) == best
    assert best_extent(best, logits, np.zeros(7, int), 2, ChoiceSettings()) == best


@pytest.mark.parametrize("prompt", ["$ ", "# ", ""])
def test_a_how_to_question_gets_the_whole_command_without_its_prompt(reader, prompt):
    text = f"The kiln has timers.\n\nTo list all the timers, run the command:\n\n    {prompt}kiln list --all timers\n"
    assert reader.answer("How do I list the timers?", text).answer == "kiln list --all timers"
