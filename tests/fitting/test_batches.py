import sys

import numpy as np
import pytest

from bidaf_keras import Batches, BiDAFError, Example, Vocabulary
from bidaf_keras.data.examples import TeacherLabels
from tests.helpers import peak_megabytes, toy_examples, toy_vocabulary

WORDS = Vocabulary(["cat"])


def spelled(chars):
    return " ".join(bytes(token.tolist()).rstrip(b"\0").decode() for token in chars if token[0])


def labelled_answers(batches):
    for inputs, labels, weights in batches:
        for chars, start, end, weight in zip(inputs["context_chars"], *labels.values(), weights, strict=True):
            if weight:
                yield spelled(chars[start : end + 1])


def test_an_epoch_has_each_answer_once_in_full_batches():
    examples = toy_examples(21)
    batches = Batches(examples, toy_vocabulary(), batch_size=5)
    assert sorted(labelled_answers(batches)) == sorted(example.answers[0] for example in examples)
    assert [weights.tolist() for *_, weights in batches] == [[1] * 5] * 4 + [[5, 0, 0, 0, 0]]


def test_the_order_depends_on_seed_and_epoch_alone():
    first, second, other = (Batches(toy_examples(50), WORDS, 5, seed=seed) for seed in (0, 0, 1))
    order = list(labelled_answers(first))
    first.on_epoch_end()
    assert list(labelled_answers(second)) == order
    assert order not in (list(labelled_answers(first)), list(labelled_answers(other)))


def test_without_shuffling_examples_keep_their_order_in_every_epoch():
    examples = toy_examples(21)
    batches = Batches(examples, toy_vocabulary(), batch_size=5, shuffle=False)
    batches.on_epoch_end()
    assert list(labelled_answers(batches)) == [example.answers[0] for example in examples]


def test_rows_of_like_length_share_a_batch():
    examples = [Example("Who?", "cat " * length, ("cat",), (0,)) for length in range(1, 201)]
    for inputs, *_ in Batches(examples, WORDS, batch_size=10):
        assert (inputs["context_words"] == 0).sum(axis=1).max() <= 10


@pytest.mark.parametrize(
    ("context", "answer", "offset", "token", "repair"),
    [
        ("a cat and a cat", "cat", 12, 4, None),
        ("a cat and a cat", "cat", 10, 4, "wrong offset"),
        ("a cat and a cat", "cat", -1, 1, "wrong offset"),
        ("category or cat", "cat", None, 2, "no offset, so the first occurrence was taken"),
        ("a cat", "CAT", 2, 1, "answer differs in case or spacing"),
        ("two cats", "cat", 4, 1, "answer widened to whole tokens"),
    ],
)
def test_offsets_are_repaired_and_counted(context, answer, offset, token, repair):
    batches = Batches([Example("Who?", context, (answer,), (offset,))], WORDS, 1)
    assert batches[0][1] == {"start": [token], "end": [token]}
    assert batches.repaired == ({repair: 1} if repair else {})


def test_skipped_examples_are_counted_by_cause():
    unusable = [Example(" ", "cat", ("cat",)), Example("?", "cat", ("dog",)), Example("?", "cat")]
    assert Batches([*unusable, Example("?", "cat", ("cat",))], WORDS).skipped == {
        "blank question or context": 1,
        "answer not found in its context": 1,
        "no answer given": 1,
    }
    with pytest.raises(BiDAFError, match="Skipped 1: unanswerable"):
        Batches([Example("?", "cat", ())], WORDS)


def test_an_answer_deep_in_a_long_context_is_kept_at_varying_places():
    context = "word " * 3000 + "black cat" + " word" * 3000
    batches = Batches([Example(f"Who {number}?", context, ("black cat",)) for number in range(8)], WORDS, 8)
    inputs, labels, _ = batches[0]
    assert list(labelled_answers(batches)) == ["black cat"] * 8
    assert inputs["context_words"].shape[1] == 400 and len(set(labels["start"])) > 4


def test_augmentation_changes_questions_and_keeps_answers():
    plain, typed = (Batches(toy_examples(40), WORDS, 40, augment=share) for share in (0, 1))
    assert [answer.lower() for answer in labelled_answers(typed)] == list(labelled_answers(plain))
    questions = [set(map(spelled, batches[0][0]["question_chars"])) for batches in (plain, typed)]
    assert len(questions[1] - questions[0]) > 20


def test_a_teachers_pieces_count_for_the_tokens_that_hold_them():
    teacher = TeacherLabels(np.array([[4, 7], [9, 3]]), np.array([[2.0, 1.0], [4.0, 3.0]]))
    _, labels, _ = Batches([Example("?", "The kitten sat", teacher=teacher)], WORDS, 1)[0]
    columns = [0, 1, 2, 3, 21, 22]  # gold, two pieces, an empty slot, two logits
    assert labels["start"][0, columns].tolist() == [-2, 1, 1, -2, 2, 1]
    assert labels["end"][0, columns].tolist() == [-2, 1, 0, -2, 4, 3]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's memory counter")
def test_squad_takes_under_a_gigabyte(shared):
    imports = "from bidaf_keras import *\n"
    work = f"""
examples = read_examples({str(shared / "data/squad/train-v1.1.json.gz")!r})
assert sum(1 for _ in Batches(examples, Vocabulary.from_vectors("bundled"))) == 1460
"""
    assert peak_megabytes(imports + work) - peak_megabytes(imports) < 1000
