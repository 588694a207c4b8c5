"""The served graph's tokeniser and decoder against Python's."""

import sys

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaf_keras import Vocabulary, read_examples
from bidaf_keras.answering.decoding import spans_best_first
from bidaf_keras.documents.literals import with_whole_numbers
from bidaf_keras.graphs import graph_numbers, graph_text
from bidaf_keras.graphs.graph_reader import best_span
from bidaf_keras.text.tokens import char_ids, lower, normalize, tokenize
from tests.helpers import valid_text


def checker(vocabulary):
    lookup = graph_text.word_lookup(vocabulary)

    @tf.function(input_signature=[tf.TensorSpec((None,), tf.string)], autograph=False)
    def run(texts):
        tokens = graph_text.tokenize(texts, tf.fill(tf.shape(texts), 1 << 20), lookup)
        return tokens.words.row_lengths(), tokens.offsets.values, tokens.words.values, tokens.chars.values

    def check(texts):
        tokens, offsets = zip(*map(tokenize, texts), strict=True)
        flat = [token for row in tokens for token in row]
        expected = list(map(len, tokens)), np.concatenate(offsets), vocabulary.word_ids(flat), char_ids(flat)
        for actual, wanted in zip(run(tf.constant(texts)), expected, strict=True):
            np.testing.assert_array_equal(actual, wanted)

    return check


@pytest.fixture(scope="module")
def check():
    return checker(Vocabulary.from_vectors("bundled"))


@settings(max_examples=300)
@given(st.lists(valid_text, min_size=1, max_size=4))
def test_random_unicode(check, texts):
    check(texts)


def test_long_runs_of_combining_marks_are_cut_before_they_are_sorted(check):
    """Sorting takes quadratic time, and would join the last accent to its letter."""
    check(["e" + "\u0316" * count + "\u0301 x" for count in range(27, 34)])
    check(["a" + "\u0301\u0316" * 60_000, "e" + "\u0f73" * 80_000 + "\u0301"])


def test_every_assigned_character_alone_and_in_a_word():
    codes = [*range(0xD800), *range(0xF900, 0x20000), *range(0x2F800, 0x2FA20), 0xE0001, 0xE0100, sys.maxunicode]
    words = [word for code in codes for word in (chr(code), f"A{chr(code)}")]
    cased = Vocabulary(dict.fromkeys(lower(normalize(word)) for word in words if "\0" not in word))
    checker(cased)([" ".join(words[first : first + 2000]) for first in range(0, len(words), 2000)])


@pytest.mark.slow
def test_every_passage_of_the_public_data_sets(shared, check):
    paths = [path for path in (shared / "data").glob("*/*.json.gz") if path.parent.name != "predictions"]
    passages = list(dict.fromkeys(example.context for path in paths for example in read_examples(path)))
    assert len(passages) > 24_000
    for first in range(0, len(passages), 500):
        check(passages[first : first + 500])


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3)), min_size=1), st.integers(1, 6))
def test_the_decoders_agree_ties_included(rows, max_tokens):
    start, end = np.array(rows, np.float32).T
    in_graph = tuple(value.numpy()[0] for value in best_span(start[None], end[None], max_tokens))
    assert in_graph == next(spans_best_first(start, end, max_tokens))


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"-–−+$€<.,:/%e é\0", "5", "18", "1856", "1943"]), min_size=1, max_size=9))
def test_numbers_are_made_whole_alike(parts):
    text = "".join(parts)
    spans = [(start, end) for start in range(len(text)) for end in range(start + 1, len(text) + 1)]
    starts, ends = np.array(spans, np.int32).T
    actual = np.transpose(graph_numbers.with_whole_numbers(tf.constant([text] * len(spans)), starts, ends))
    assert list(map(tuple, actual.tolist())) == [with_whole_numbers(text, *span) for span in spans]
