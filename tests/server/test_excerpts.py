from hypothesis import given, strategies

from bidaf_keras import Answer
from bidaf_keras.server.excerpts import excerpt


def around(before, after):
    return excerpt(Answer("X", 1.0, len(before), len(before) + 1), f"{before}X{after}")


def test_it_is_the_answers_paragraph():
    assert around("Earlier.\r\n\r\nBuilt\nin ", ".\n \nLater.") == {"before": "Built\nin ", "after": "."}


def test_a_long_paragraph_is_cut_between_words():
    cut = around("granite " * 100 + "(", ")" + " granite" * 100)
    assert set(cut["before"].split()) == {"…", "granite", "("} and set(cut["after"].split()) == {")", "granite", "…"}


@given(*[strategies.text("a \n😀", max_size=40).map(lambda text: text * 10)] * 2)
def test_it_is_always_the_text_next_to_the_answer(before, after):
    cut = around(before, after)
    assert before.endswith(cut["before"].removeprefix("… ")) and after.startswith(cut["after"].removesuffix(" …"))
