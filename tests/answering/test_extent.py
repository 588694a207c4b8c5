import numpy as np
import pytest

from bidaf_keras.answering.decoding import Span
from bidaf_keras.answering.extent import safest_extent
from bidaf_keras.answering.questions import asks_yes_or_no


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Can I stop it?", True),
        ("In winter, is it open?", True),
        ("Is it red or blue?", False),
        ("Can you tell me when it opened?", False),
        ("May 1950 saw what?", False),
        ("Isle of Man population", False),
    ],
)
def test_which_questions_want_a_yes_or_no(question, expected):
    assert asks_yes_or_no(question) is expected


def test_a_yes_or_no_gets_its_whole_sentence(reader):
    text = "The kiln is blue. You cannot open the lid while it is hot. Fuses are sold separately."
    assert reader.answer("Can I open the hot lid?", text).answer == "You cannot open the lid while it is hot."


def test_many_likely_ends_outweigh_the_likeliest_but_not_across_a_barrier():
    logits = np.array([9.0, 0, 0, 0, 0, 0, 0]), np.array([5.0, -9, -9, 4.9, 4.9, 4.9, -9])
    best = Span(0, 0, 14.0)
    assert safest_extent(best, logits, np.zeros(7, int), 60) == Span(0, 4, 14.0)
    assert safest_extent(best, logits, np.array([0, 0, 1, 1, 1, 1, 1]), 60) == best
    assert safest_extent(best, logits, np.zeros(7, int), 2) == best


@pytest.mark.parametrize("prompt", ["$ ", "# ", ""])
def test_a_how_to_question_gets_the_whole_command_without_its_prompt(reader, prompt):
    text = f"The kiln has timers.\n\nTo list all the timers, run the command:\n\n    {prompt}kiln list --all timers\n"
    assert reader.answer("How do I list the timers?", text).answer == "kiln list --all timers"
