from typing import Any

import keras
from keras import ops

from bidaf_keras.layers.common import (
    Shape,
    Tensor,
    check_choice,
    mask_logits,
    mask_or_ones,
    register,
    similarity_initializer,
    trilinear_similarity,
)


@register
class AttentionFlow(keras.layers.Layer):
    """Attention from context to question and back (Seo et al., 2017, section 2).

    Inputs: the context H (B, T, width) and the question U (B, J, width), with optional masks.
    Output: G (B, T, 4 * width), where G_t = [h_t; u~_t; h_t * u~_t; h_t * h~]. It keeps the context's mask.

    >>> tuple(AttentionFlow()(np.zeros((2, 7, 200)), np.zeros((2, 3, 200))).shape)
    (2, 7, 800)

    Args:
        similarity: "trilinear" for S[t, j] = w . [h_t; u_j; h_t * u_j], or "dot" for h_t . u_j.
        context_to_query: If False, u~ is the question's mean.
        query_to_context: If False, G has no fourth part.
        return_similarity: If True, the output is (G, S), with S of shape (B, T, J).
    """

    def __init__(
        self,
        similarity: str = "trilinear",
        context_to_query: bool = True,
        query_to_context: bool = True,
        return_similarity: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        check_choice("similarity", similarity, ("trilinear", "dot"))
        self.similarity = similarity
        self.context_to_query = context_to_query
        self.query_to_context = query_to_context
        self.return_similarity = return_similarity

    def build(self, context_shape: Shape, question_shape: Shape) -> None:
        if context_shape[-1] != question_shape[-1]:
            raise ValueError(
                "`context` and `question` must have the same width. "
                f"Received: context of shape {context_shape}, question of shape {question_shape}"
            )
        if self.similarity == "trilinear":
            # The offset makes like words attend to each other from the start, which speeds up learning.
            self.similarity_weights = self.add_weight(
                name="similarity", shape=(3, context_shape[-1]), initializer=similarity_initializer(0.3)
            )

    def call(
        self,
        context: Tensor,
        question: Tensor,
        context_mask: Tensor | None = None,
        question_mask: Tensor | None = None,
    ) -> Any:
        context_mask = mask_or_ones(context_mask, context)
        question_mask = ops.expand_dims(mask_or_ones(question_mask, question), 1)  # (B, 1, J)
        if self.similarity == "trilinear":
            scores = trilinear_similarity(context, question, self.similarity_weights)
        else:
            scores = ops.matmul(context, ops.transpose(question, (0, 2, 1)))
        scores = mask_logits(scores, question_mask)  # (B, T, J)

        question_scores = scores if self.context_to_query else mask_logits(ops.zeros_like(scores), question_mask)
        attended_question = ops.matmul(ops.softmax(question_scores), question)  # (B, T, width)
        parts = [context, attended_question, context * attended_question]
        if self.query_to_context:
            weights = ops.softmax(mask_logits(ops.max(scores, axis=-1), context_mask))  # (B, T)
            parts.append(context * ops.matmul(ops.expand_dims(weights, 1), context))
        merged = ops.concatenate(parts, axis=-1)
        return (merged, scores) if self.return_similarity else merged

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor | None) -> Any:
        return (previous_mask, None) if self.return_similarity else previous_mask

    def compute_output_shape(self, context_shape: Shape, question_shape: Shape) -> Any:
        batch, tokens, width = context_shape
        merged = (batch, tokens, width and width * (4 if self.query_to_context else 3))
        return (merged, (batch, tokens, question_shape[1])) if self.return_similarity else merged

    def get_config(self) -> dict[str, Any]:
        names = ("similarity", "context_to_query", "query_to_context", "return_similarity")
        return super().get_config() | {name: getattr(self, name) for name in names}
