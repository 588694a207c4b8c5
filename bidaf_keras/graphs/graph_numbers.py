"""The twin of `documents.literals.with_whole_numbers` in the served graph, and tested against it."""

import tensorflow as tf

from bidaf_keras.documents.literals import NUMBER, YEAR
from bidaf_keras.layers.common import Tensor

_OPENS, _CLOSES = 1, 2  # control characters, which are put around each number
_REACH = 60  # characters on either side of the answer


def characters(texts: Tensor, start: Tensor, end: Tensor) -> Tensor:
    return tf.strings.substr(texts, start, end - start, unit="UTF8_CHAR")


def with_whole_numbers(texts: Tensor, start: Tensor, end: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's bounds in code points, moved outwards where they cut a number. The texts must be valid UTF-8."""
    origin = tf.maximum(start - _REACH, 0)
    nearby = tf.strings.regex_replace(characters(texts, origin, end + _REACH), r"[\x00-\x02]", " ")
    marked = tf.strings.regex_replace(nearby, NUMBER, rf"{chr(_OPENS)}\0{chr(_CLOSES)}")
    codes = tf.strings.unicode_decode(marked, "UTF-8").to_tensor()
    opens, closes = tf.equal(codes, _OPENS), tf.equal(codes, _CLOSES)
    offsets = origin[:, None] + tf.cumsum(tf.cast(~opens & ~closes, tf.int32), axis=1, exclusive=True)

    def count(flags: Tensor) -> Tensor:
        return tf.reduce_sum(tf.cast(flags, tf.int32), 1)

    def cuts_a_number(bound: Tensor) -> Tensor:
        return count(opens & (offsets < bound[:, None])) > count(closes & (offsets <= bound[:, None]))

    last_opening = tf.reduce_max(tf.where(opens & (offsets < start[:, None]), offsets, 0), 1)
    next_closing = tf.reduce_min(tf.where(closes & (offsets > end[:, None]), offsets, tf.int32.max), 1)
    wider_start = tf.where(cuts_a_number(start), last_opening, start)
    wider_end = tf.where(cuts_a_number(end), next_closing, end)

    is_year_beside_dash = (
        tf.strings.regex_full_match(characters(texts, start, end), YEAR)
        & tf.strings.regex_full_match(characters(texts, wider_start, start), "([0-9].*[-–])?")
        & tf.strings.regex_full_match(characters(texts, end, wider_end), "([-–].*)?")
    )
    return tf.where(is_year_beside_dash, start, wider_start), tf.where(is_year_beside_dash, end, wider_end)
