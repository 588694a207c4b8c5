from collections import Counter

import pytest

from bidaf_keras import BiDAFError, Example, Vocabulary
from bidaf_keras.data.encoding import NO_ANSWER
from bidaf_keras.data.sampling import Mixture, Sampler, check_shares


def source(name, count):
    return name, [Example(f"{name} {number}?", f"It is {number}.", (str(number),)) for number in range(count)]


def sampler(*sources, **options):
    return Sampler(Mixture(sources, **options), Vocabulary([]), 400, no_answer=False, seed=0)


def questions(drawn):
    return [example.question for _, example in drawn]


def test_by_default_an_epoch_has_every_example_once():
    drawn = questions(sampler(source("a", 5), source("b", 3)).draw(0, negatives=0))
    assert len(drawn) == len(set(drawn)) == 8


def test_each_file_gets_its_share_whatever_its_size():
    drawn = questions(sampler(source("a", 90), source("b", 10), shares=[1, 3], epoch_examples=40).draw(0, 0))
    assert Counter(question[0] for question in drawn) == {"a": 10, "b": 30}
    assert {count for question, count in Counter(drawn).items() if question[0] == "b"} == {3}


def test_no_example_returns_before_all_were_seen():
    short_epochs = sampler(source("a", 10), epoch_examples=4)
    drawn = [question for epoch in range(5) for question in questions(short_epochs.draw(epoch, 0))]
    assert len(set(drawn[:10])) == len(set(drawn[10:])) == 10


def test_negatives_come_on_top_and_change_with_the_epoch():
    one, twin = sampler(source("a", 40)), sampler(source("a", 40))
    first, second = ([pair for pair in one.draw(epoch, 0.25) if pair.example.start == NO_ANSWER] for epoch in (0, 1))
    assert len(first) == len(second) == 10 and questions(first) != questions(second)
    assert questions(twin.draw(1, 0.25)) == questions(one.draw(1, 0.25)) and len(one.draw(1, 0.25)) == 50


def test_a_file_with_nothing_to_train_on_is_named():
    with pytest.raises(BiDAFError, match=r"no example to train on in b\.csv"):
        sampler(source("a", 3), ("b.csv", [Example("?", "Text")]))


@pytest.mark.parametrize("shares", [[1], [1, 0], [1, -1], [1, float("nan")], [1, float("inf")]])
def test_bad_shares_are_refused(shares):
    with pytest.raises(BiDAFError, match="share"):
        check_shares(shares, 2)
