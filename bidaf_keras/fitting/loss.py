"""The loss on one end of the answer."""

from typing import Any

from bidaf_keras.backend import keras
from bidaf_keras.data.encoding import NO_ANSWER, NO_LABEL, NO_SCORE
from bidaf_keras.layers.common import Tensor, register

ops = keras.ops


@register
class SpanLoss(keras.losses.Loss):
    """Cross-entropy against the gold token, mixed with a teacher's distribution where there is one.

    Labels are (B,) token indices, or (B, 1 + 2K) rows of the gold index, the teacher's K likeliest token
    indices, and their logits. Slots that the teacher did not fill have the index NO_LABEL.

    With `relevance`, the log-sum-exp of a row's logits also learns to be the log odds that the passage holds
    the answer. That is the only loss of a row whose label is NO_ANSWER. The `no_answer` loss includes this term.

    Logits of the shape (B, P, T) are those of P passages a question, its own first, which share one softmax (Clark
    and Gardner, 2018). Their labels are the rows above, followed by a teacher's P scores for the passages or NO_SCORE.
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
        if len(y_pred.shape) == 2:
            return self._passage_loss(labels, y_pred)
        # A softmax over all tokens is one over the passages' log-sum-exps, times one within the right passage.
        passages = y_pred.shape[1]
        labels, scores = labels[:, :-passages], labels[:, -passages:]
        choice_loss = self._choice_loss(labels[:, 0], scores, ops.logsumexp(y_pred, axis=2))
        return self._passage_loss(labels, y_pred[:, 0]) + choice_loss

    def _passage_loss(self, labels: Tensor, logits: Tensor) -> Tensor:
        slots = (labels.shape[1] - 1) // 2
        gold, teacher_tokens, teacher_logits = labels[:, :1], labels[:, 1 : 1 + slots], labels[:, 1 + slots :]
        span_loss = -self._log_probabilities(logits, gold)[:, 0]
        if slots:
            filled = ops.not_equal(teacher_tokens, NO_LABEL)
            predicted = self._log_probabilities(logits / self.temperature, teacher_tokens)
            span_loss = self._with_teacher(span_loss, gold[:, 0], predicted, teacher_logits, filled)
        if self.no_answer:
            return span_loss

        is_unanswerable = ops.equal(gold[:, 0], NO_ANSWER)
        if not self.relevance:  # fail visibly, where quietly learning token 0 would do harm
            return ops.where(is_unanswerable, float("nan"), span_loss)
        log_odds = ops.logsumexp(logits, axis=1)
        return ops.where(is_unanswerable, ops.softplus(log_odds), span_loss + ops.softplus(-log_odds))

    def _choice_loss(self, gold: Tensor, scores: Tensor, log_odds: Tensor) -> Tensor:
        """For choosing the first of (B, P) passages, and for knowing that the others are wrong."""
        is_scored = scores > NO_SCORE
        predicted = ops.log_softmax(log_odds / self.temperature)
        choice_loss = self._with_teacher(-ops.log_softmax(log_odds)[:, 0], gold, predicted, scores, is_scored)
        choice_loss = ops.where(ops.equal(gold, NO_ANSWER), 0.0, choice_loss)

        # A "wrong" passage may answer in other words. It counts as wrong as far as the teacher prefers the others.
        is_wrong = 1 - ops.where(is_scored, ops.softmax(scores), 0.0)
        return choice_loss + ops.mean((is_wrong * ops.softplus(log_odds))[:, 1:], axis=1)

    def _with_teacher(
        self, gold_loss: Tensor, gold: Tensor, predicted: Tensor, teacher_logits: Tensor, filled: Tensor
    ) -> Tensor:
        """`predicted` has the model's log-probabilities, at the temperature, for the teacher's slots."""
        targets = ops.softmax(ops.where(filled, teacher_logits / self.temperature, -1e9))
        # The square keeps the gradient's size independent of the temperature (Hinton et al., 2015).
        teacher_loss = -(self.temperature**2) * ops.sum(ops.where(filled, targets * predicted, 0.0), axis=1)
        has_gold, has_teacher = ops.not_equal(gold, NO_LABEL), ops.any(filled, axis=1)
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
