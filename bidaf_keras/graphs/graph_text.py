"""The tokeniser as TensorFlow ops: the twin of `text/tokens.py`, and tested against it."""

from typing import NamedTuple

import tensorflow as tf
import tensorflow_text

from bidaf_keras.config import BYTES_PER_TOKEN, FIRST_WORD_ID, UNKNOWN_ID
from bidaf_keras.layers.common import Tensor
from bidaf_keras.text.limits import MAX_SERVED_TEXT_BYTES
from bidaf_keras.text.tokens import LONG_MARK_RUN_PATTERN, TOKEN_PATTERN
from bidaf_keras.text.vocabulary import Vocabulary

_SKIPPED = r"[\p{Z}\p{Cc}\p{Cf}]+"


class Tokens(NamedTuple):
    """Ragged tensors, a row a text. A row that is refused has no tokens."""

    words: tf.RaggedTensor
    chars: tf.RaggedTensor
    spellings: tf.RaggedTensor  # as the model sees them
    offsets: tf.RaggedTensor  # (rows, tokens, 2): start and exclusive end, in code points
    is_invalid: Tensor
    is_too_long: Tensor


def word_lookup(vocabulary: Vocabulary) -> tf.lookup.StaticHashTable:
    # The table cannot be empty, and no token is the empty string.
    keys = tf.constant(["", *vocabulary.words])
    ids = tf.range(FIRST_WORD_ID - 1, len(vocabulary))
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, ids), UNKNOWN_ID)


def tokenize(texts: Tensor, max_tokens: Tensor, lookup: tf.lookup.StaticHashTable) -> Tokens:
    """No row can make an op fail, which would fail every caller in a server's batch."""
    is_too_large = tf.strings.length(texts) > MAX_SERVED_TEXT_BYTES
    texts = tf.where(is_too_large, "", texts)
    is_invalid = tf.not_equal(tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8"), texts)
    # The splitter stops at a NUL. A space is skipped just the same, and is as long.
    texts = tf.strings.regex_replace(tf.where(is_invalid, "", texts), r"\x00", " ")
    has_too_many = _has_more_tokens(texts, max_tokens)
    texts = tf.where(has_too_many, "", texts)

    tokens, starts, ends = tensorflow_text.regex_split_with_offsets(
        texts, f"{TOKEN_PATTERN}|{_SKIPPED}", keep_delim_regex_pattern=TOKEN_PATTERN
    )
    rows = tokens.value_rowids()
    shortened = tf.strings.regex_replace(tokens.values, LONG_MARK_RUN_PATTERN, r"\1")
    spellings = tensorflow_text.normalize_utf8(shortened, "NFC")
    lower_case = tf.strings.lower(spellings, encoding="utf-8")
    is_all_capitals = tf.strings.regex_full_match(texts, r"\P{Ll}*") & ~tf.strings.regex_full_match(texts, r"\P{Lu}*")
    spellings = tf.where(tf.gather(is_all_capitals, rows), lower_case, spellings)
    chars = tf.io.decode_raw(spellings, tf.uint8, fixed_length=BYTES_PER_TOKEN)
    byte_offsets = tf.cast(tf.stack([starts.values, ends.values], 1), tf.int32)
    values = (
        lookup.lookup(lower_case),
        tf.cast(chars, tf.int32),
        spellings,
        _in_code_points(texts, rows, byte_offsets),
    )
    words, chars, spellings, offsets = (
        tf.RaggedTensor.from_row_splits(value, tokens.row_splits, validate=False) for value in values
    )
    return Tokens(words, chars, spellings, offsets, is_invalid, is_too_large | has_too_many)


def _has_more_tokens(texts: Tensor, limit: Tensor) -> Tensor:
    """Counts without splitting, which takes about fifty bytes of memory a token."""
    candidates = tf.where(tf.strings.length(texts) > limit, texts, "")
    marks = tf.strings.regex_replace(tf.strings.regex_replace(candidates, TOKEN_PATTERN, "x"), "[^x]+", "")
    return tf.strings.length(marks) > limit


def _in_code_points(texts: Tensor, rows: Tensor, byte_offsets: Tensor) -> Tensor:
    data = tf.io.decode_raw(tf.strings.reduce_join(texts) + " ", tf.uint8)
    begins_character = tf.not_equal(tf.bitwise.bitwise_and(data, 0b1100_0000), 0b1000_0000)
    characters_before = tf.cumsum(tf.cast(begins_character, tf.int32), exclusive=True)
    row_starts = tf.gather(tf.cumsum(tf.strings.length(texts), exclusive=True), rows)[:, None]
    return tf.gather(characters_before, row_starts + byte_offsets) - tf.gather(characters_before, row_starts)
