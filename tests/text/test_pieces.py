"""Word pieces, and the windows in which an encoder reads them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaf_keras import Vocabulary
from bidaf_keras.text.features import batch_inputs, input_axes, model_inputs, token_ids
from bidaf_keras.text.windows import Pieces, in_windows
from tests.encoders import PIECES, POSITIONS, write_checkpoint

CLS, SEP = PIECES.index("[CLS]"), PIECES.index("[SEP]")


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    return Vocabulary.from_encoder(write_checkpoint(tmp_path_factory.mktemp("bert")))


def spelled(ids):
    return [PIECES[number] for number in ids if number]


@pytest.mark.parametrize(
    ("token", "pieces"),
    [
        ("Mills", ["mill", "##s"]),
        ("É", ["e"]),
        ("$", ["[UNK]"]),
        ("\u0301", ["[UNK]"]),
        ("z" * 100, ["z", *["##z"] * 15]),
        ("z" * 101, ["[UNK]"]),
    ],
)
def test_a_token_has_one_to_sixteen_pieces(vocabulary, token, pieces):
    rows = token_ids(["a", token, "b"], vocabulary).pieces
    assert list(map(spelled, rows)) == [["a"], pieces, ["b"]]


def test_a_cased_encoder_keeps_capitals_and_accents(tmp_path):
    cased = Vocabulary.from_encoder(write_checkpoint(tmp_path, lower_case=False))
    assert spelled(token_ids(["Aé"], cased).pieces[0]) == ["A", "##é"]


def test_a_pair_is_laid_out_as_bert_expects(vocabulary):
    inputs = model_inputs([(["mills", "?"], ["red", "barns", "."]), (["a"], ["b"])], vocabulary)
    assert list(inputs) == list(input_axes(vocabulary))
    assert spelled(inputs["pieces"][0]) == ["[CLS]", "mill", "##s", "?", "[SEP]", "red", "barn", "##s", ".", "[SEP]"]
    assert inputs["segments"].tolist() == [[0] * 5 + [1] * 5, [0, 0, 0, 1, 1] + [0] * 5]
    assert inputs["question_positions"].tolist() == [[1, 3], [1, 0]]
    assert inputs["context_positions"].tolist() == [[5, 6, 8], [3, 0, 0]]


def test_rows_taken_from_distinct_spellings_equal_those_made_directly(vocabulary):
    taken = token_ids(["red", "mills", "."], vocabulary).take(np.array([1, 1, 0]))
    for actual, expected in zip(taken, token_ids(["mills", "mills", "red"], vocabulary), strict=True):
        np.testing.assert_array_equal(actual, expected)


def test_the_axis_of_pieces_varies_with_the_contexts_or_is_fixed(vocabulary):
    rows = [token_ids(["red"], vocabulary)]
    lengths = [batch_inputs(rows, rows, vocabulary, context_length=length)["pieces"].shape[1] for length in (7, 8)]
    assert lengths == [5, 6]
    assert batch_inputs(rows, rows, vocabulary, piece_length=9)["segments"].shape == (1, 9)


@given(st.integers(1, 120), st.integers(1, 300))
def test_no_piece_is_lost_and_each_is_read_with_its_neighbours(vocabulary, question_length, context_length):
    question = Pieces(1000 + np.arange(question_length), np.arange(question_length))
    context = Pieces(2000 + np.arange(context_length), np.arange(context_length))
    row = in_windows(question, context, vocabulary.splitter)
    np.testing.assert_array_equal(row.pieces[row.question_positions], question.ids)
    np.testing.assert_array_equal(row.pieces[row.context_positions], context.ids)
    assert row.segments[row.context_positions].all() and not row.segments[row.question_positions].any()
    np.testing.assert_array_equal(row.pieces[row.context_positions[2:] - 2], context.ids[:-2])
    np.testing.assert_array_equal(row.pieces[row.context_positions[:-2] + 2], context.ids[2:])
    assert (len(row.pieces) <= POSITIONS) == (question_length + context_length + 3 <= POSITIONS)
    for start in range(0, len(row.pieces), POSITIONS):
        window = np.trim_zeros(row.pieces[start : start + POSITIONS], "b").tolist()
        assert (window[0], window[-1], window.count(SEP)) == (CLS, SEP, 2) and 0 not in window
