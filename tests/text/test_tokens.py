import pytest
import re2
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaf_keras import Vocabulary
from bidaf_keras.text.tokens import (
    TOKEN_PATTERN,
    char_ids,
    has_more_tokens,
    is_blank,
    replace_surrogates,
    token_offsets,
    tokenize,
)
from tests.helpers import any_text


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("It's 3.5km!", ["It", "'", "s", "3", ".", "5", "km", "!"]),
        ("東京のcafe\u0301", ["東", "京", "の", "café"]),
        ("a\0b\u200dc\u00a0d\r\ne", list("abcde")),
        ("WHO WON IN 1990?", ["who", "won", "in", "1990", "?"]),
        ("ГДЕ ОН", ["где", "он"]),
        ("WHO is", ["WHO", "is"]),
        ("a\ud800", ["a", "\ufffd"]),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text)[0] == tokens


@settings(max_examples=500)
@given(any_text | st.text(st.characters(codec="ascii")))
def test_the_fast_paths_equal_the_pattern(text):
    expected = [list(match.span()) for match in re2.finditer(TOKEN_PATTERN, replace_surrogates(text))]
    assert token_offsets(text).tolist() == expected
    assert is_blank(text) == (not expected)
    assert has_more_tokens(text, 3) == (len(expected) > 3)


def test_character_ids_are_the_first_sixteen_bytes():
    assert char_ids(["é", "x" * 20]).tolist() == [[0xC3, 0xA9] + [0] * 14, [ord("x")] * 16]


def test_word_ids_ignore_case_and_unknown_is_one():
    assert Vocabulary(["the", "οδος"]).word_ids(["The", "zebra", "ΟΔΟΣ"]).tolist() == [2, 1, 3]


def test_a_long_run_of_combining_marks_is_cut_before_it_is_sorted():
    """Sorting takes quadratic time, and would put all of one mark first."""
    text = "a" + "\u0301\u0316" * 100_000 + "b c"
    tokens, offsets = tokenize(text)
    assert tokens == ["á" + "\u0316" * 15 + "\u0301" * 14 + "b", "c"]
    assert offsets.tolist() == [[0, 200_002], [200_003, 200_004]]
