"""The loss on one end of the answer."""

from typing import Any

from bidaf_keras.backend import keras
from bidaf_keras.data.encoding import NO_ANSWER, NO_LABEL
from bidaf_keras.layers.common import Tensor, register

ops = keras.ops


@register
class SpanLoss(keras.losses.Loss):
    """Cross-entropy against the gold token, mixed with a teacher's distribution where there is one.

    Labels are (B,) token indices, or (B, 1 + 2K) rows of the gold index, the teacher's K likeliest token
    indices, and their logits. Slots that the teacher did not fill have the index NO_LABEL.

    With `relevance`, the log-sum-exp of a row's logits also learns to be the log odds that the passage holds
    the answer. That is the only loss of a row whose label is NO_ANSWER. The `no_answer` loss includes this term.
    """

    def __init__(
        self,
        no_answer: bool = False,
        teacher_weight: float = 0.7,
        temperature: float = 2.0,
        relevance: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**({"name": "span_loss", "dtype": "float32"} | kwargs))
        self.no_answer = no_answer
        self.teacher_weight = teacher_weight
        self.temperature = temperature
        self.relevance = relevance

    def call(self, y_true: Tensor, y_pred: Tensor) -> Tensor:
        labels = ops.expand_dims(y_true, 1) if len(y_true.shape) == 1 else y_true
        span_loss = self._span_loss(labels, y_pred)
        if self.no_answer:
            return span_loss
        is_unanswerable = ops.equal(labels[:, 0], NO_ANSWER)
        if not self.relevance:  # fail visibly, where quietly learning token 0 would do harm
            return ops.where(is_unanswerable, float("nan"), span_loss)
        log_odds = ops.logsumexp(y_pred, axis=1)
        return ops.where(is_unanswerable, ops.softplus(log_odds), span_loss + ops.softplus(-log_odds))

    def _span_loss(self, labels: Tensor, y_pred: Tensor) -> Tensor:
        gold = labels[:, :1]
        gold_loss = -self._log_probabilities(y_pred, gold)[:, 0]
        slots = (labels.shape[1] - 1) // 2
        if not slots:
            return gold_loss

        tokens, logits = labels[:, 1 : 1 + slots], labels[:, 1 + slots :]
        filled = ops.not_equal(tokens, NO_LABEL)
        targets = ops.softmax(ops.where(filled, logits / self.temperature, -1e9))
        predicted = self._log_probabilities(y_pred / self.temperature, tokens)
        # The square keeps the gradient's size independent of the temperature (Hinton et al., 2015).
        teacher_loss = -(self.temperature**2) * ops.sum(targets * predicted, axis=1)
        has_gold, has_teacher = ops.not_equal(gold[:, 0], NO_LABEL), ops.any(filled, axis=1)
        teacher_share = ops.where(has_teacher, ops.where(has_gold, self.teacher_weight, 1.0), 0.0)
        return (1 - teacher_share) * gold_loss + teacher_share * teacher_loss

    def _log_probabilities(self, logits: Tensor, tokens: Tensor) -> Tensor:
        tokens = ops.cast(tokens, "int32")
        if self.no_answer:
            logits, tokens = ops.pad(logits, [(0, 0), (1, 0)]), tokens + 1
        return ops.take_along_axis(ops.log_softmax(logits), ops.maximum(tokens, 0), axis=1)

    def get_config(self) -> dict[str, Any]:
        names = ("no_answer", "teacher_weight", "temperature", "relevance")
        return super().get_config() | {name: getattr(self, name) for name in names}
