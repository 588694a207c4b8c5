"""Flags the tokens that context and question share (Chen et al., 2017)."""

from keras import ops

from bidaf_keras.config import PADDING_ID, UNKNOWN_ID
from bidaf_keras.layers.common import Tensor


def match_flags(context_words: Tensor, context_chars: Tensor, question_words: Tensor, question_chars: Tensor) -> Tensor:
    """(B, T + J, 2). The first flag: the other text has these bytes. The second: those, or this known word."""
    # The squared distance needs no (B, T, J, 16) tensor, and float32 holds it exactly.
    left, right = ops.cast(context_chars, "float32"), ops.cast(question_chars, "float32")
    products = ops.matmul(left, ops.transpose(right, (0, 2, 1)))  # (B, T, J)
    squares = ops.sum(left * left, 2, keepdims=True) + ops.expand_dims(ops.sum(right * right, 2), 1)

    context_ids, question_ids = ops.expand_dims(context_words, 2), ops.expand_dims(question_words, 1)
    both_real = ops.logical_and(context_ids > PADDING_ID, question_ids > PADDING_ID)
    exact = ops.logical_and(squares - 2 * products < 0.5, both_real)
    same_word = ops.logical_and(ops.equal(context_ids, question_ids), context_ids > UNKNOWN_ID)
    folded = ops.logical_or(exact, same_word)
    return ops.stack([_has_a_match(exact), _has_a_match(folded)], -1)


def _has_a_match(matches: Tensor) -> Tensor:
    """From (B, T, J) pairs to (B, T + J): the context's tokens, then the question's."""
    matches = ops.cast(matches, "float32")
    return ops.concatenate([ops.max(matches, 2), ops.max(matches, 1)], 1)
