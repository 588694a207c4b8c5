"""The attention and output layers in forms for exports. The same results, with less arithmetic and fewer nodes."""

import numpy as np
import tensorflow as tf

from bidaf_keras.layers.common import Tensor

Weights = dict[str, np.ndarray]

_MASKED = -1e9


def attend_and_fuse(
    weights: Weights, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
) -> tuple[Tensor, Tensor]:
    """relu(G W + b) without G, as H (W1 + diag(h~) W4) + softmax(S) (U W2) + (H * u~) W3. That halves the work."""
    for_context, for_question, for_product = weights["attention_flow/similarity"]
    w1, w2, w3, w4 = np.split(weights["fusion/kernel"], 4)
    # The question is the shorter text, so the similarity's weights are applied to it.
    pair_terms = tf.matmul(context, question * for_product + for_context, transpose_b=True)
    question_terms = tf.reduce_sum(question * for_question, 2) + _penalty(question_mask)
    scores = pair_terms + tf.expand_dims(question_terms, 1)  # S (B, T, J)

    to_question = tf.nn.softmax(scores)
    to_context = tf.nn.softmax(tf.reduce_max(scores, 2) + _penalty(context_mask))
    attended_context = tf.matmul(context, tf.expand_dims(to_context, 2), transpose_a=True)  # h~ (B, width, 1)
    fused = tf.matmul(context, w1 + attended_context * w4)
    # Each row of `to_question` sums to 1, so the bias can be added before it.
    fused += tf.matmul(to_question, tf.matmul(question, w2) + weights["fusion/bias"])
    fused += tf.matmul(context * tf.matmul(to_question, question), w3)
    return tf.nn.relu(fused), scores


def attend_to_self(weights: Weights, inputs: Tensor, mask: Tensor) -> Tensor:
    # The similarity's term for the attending token is the same along a softmax, so it is left out.
    _, for_other, for_product = weights["self_attention/similarity"]
    scores = tf.matmul(inputs * for_product + for_other, inputs, transpose_b=True)  # (B, T, T)
    steps = tf.range(tf.shape(inputs)[1])
    diagonal = tf.cast(tf.equal(tf.expand_dims(steps, 0), tf.expand_dims(steps, 1)), tf.float32)
    scores += tf.expand_dims(_penalty(mask), 1) + _MASKED * diagonal
    has_others = tf.minimum(tf.reduce_sum(tf.cast(mask, tf.float32), 1) - 1, 1)
    attended = tf.matmul(tf.nn.softmax(scores), inputs) * tf.reshape(has_others, (-1, 1, 1))
    merged = tf.concat([inputs, attended, inputs * attended], 2)
    return tf.nn.relu(
        tf.matmul(merged, weights["self_attention/output/kernel"]) + weights["self_attention/output/bias"]
    )


def point(
    weights: Weights, attended: Tensor, modeled: Tensor, remodeled: Tensor, mask: Tensor
) -> tuple[Tensor, Tensor]:
    """[G; M] w as G w_G + M w_M, which copies neither."""
    logits = []
    for name, states in (("start", modeled), ("end", remodeled)):
        for_attended, for_states = np.split(weights[f"span_output/{name}_kernel"], [attended.shape[-1]])
        column = tf.matmul(attended, for_attended) + tf.matmul(states, for_states)
        logits.append(tf.where(mask, tf.squeeze(column, 2), _MASKED))
    return logits[0], logits[1]


def _penalty(mask: Tensor) -> Tensor:
    """What to add to scores so that a softmax ignores padding."""
    return (1 - tf.cast(mask, tf.float32)) * _MASKED
