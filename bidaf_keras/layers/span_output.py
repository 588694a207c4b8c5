from typing import Any

import keras
from keras import ops

from bidaf_keras.layers import tensorflow_cpu
from bidaf_keras.layers.bilstm import BiLSTM
from bidaf_keras.layers.common import Tensor, mask_logits, mask_or_ones, register


@register
class SpanOutput(keras.layers.Layer):
    """The answer's logits: start = [G; M] w1 and end = [G; BiLSTM(M)] w2 (Seo et al., 2017, section 2).

    Inputs: `attended` G (B, T, any width) with an optional mask, and `modeled` M (B, T, any width).
    Output: the pair (start, end), each (B, T) and always float32. Padding gets -1e9.

    >>> start, end = SpanOutput(100)(np.zeros((2, 7, 800)), np.zeros((2, 7, 200)))
    >>> tuple(start.shape)
    (2, 7)

    Args:
        units: The size of each direction of the end's BiLSTM.
        dropout: The rate on that BiLSTM's input, and before w1 and w2.
        no_answer: If True, a learned null logit is subtracted from each output, so that "no answer" has
            the logit 0. It is a linear function of the features, averaged where the answer is likely.
        end_lstm: If False, there is no BiLSTM, and end = [G; M] w2.
    """

    def __init__(
        self, units: int = 100, dropout: float = 0.0, no_answer: bool = False, end_lstm: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.dropout = dropout
        self.no_answer = no_answer
        self.drop = tensorflow_cpu.Dropout(dropout, dtype=self.dtype_policy)
        self.end_lstm = BiLSTM(units, dropout, name="end_lstm", dtype=self.dtype_policy) if end_lstm else None

    def build(self, attended_shape: tuple[int, ...], modeled_shape: tuple[int, ...]) -> None:
        end_width = modeled_shape[-1]
        if self.end_lstm is not None:
            self.end_lstm.build(modeled_shape)
            end_width = 2 * self.units
        self.start_kernel, self.start_null = self._add_head("start", attended_shape[-1] + modeled_shape[-1])
        self.end_kernel, self.end_null = self._add_head("end", attended_shape[-1] + end_width)

    def _add_head(self, name: str, width: int) -> tuple[Any, Any]:
        kernel = self.add_weight(name=f"{name}_kernel", shape=(width, 1), autocast=False)
        if not self.no_answer:
            return kernel, None
        # Zeros leave a trained model's logits as they are when it starts to learn "no answer".
        null = keras.layers.Dense(1, kernel_initializer="zeros", name=f"{name}_null", dtype="float32")
        null.build((None, width))
        return kernel, null

    def call(
        self, attended: Tensor, modeled: Tensor, attended_mask: Tensor | None = None, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        mask = mask_or_ones(attended_mask, attended)
        remodeled = modeled if self.end_lstm is None else self.end_lstm(modeled, mask=mask, training=training)
        return self.both_logits(attended, modeled, remodeled, mask, training)

    def both_logits(
        self, attended: Tensor, modeled: Tensor, remodeled: Tensor, mask: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        """What follows the end's BiLSTM, whose output is `remodeled`."""
        start = self._logits([attended, modeled], self.start_kernel, self.start_null, mask, training)
        end = self._logits([attended, remodeled], self.end_kernel, self.end_null, mask, training)
        return start, end

    def _logits(self, parts: list[Tensor], kernel: Tensor, null: Any, mask: Tensor, training: bool) -> Tensor:
        features = ops.cast(self.drop(ops.concatenate(parts, axis=-1), training=training), "float32")
        logits = ops.squeeze(ops.matmul(features, kernel), -1)  # (B, T)
        if null is not None:
            weights = ops.expand_dims(ops.softmax(mask_logits(logits, mask)), 1)  # (B, 1, T)
            logits = logits - null(ops.squeeze(ops.matmul(weights, features), 1))
        return mask_logits(logits, mask)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor | None) -> None:
        # A loss has one value a row, so it must not inherit a mask over tokens.
        return None

    def compute_output_spec(self, attended: Tensor, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor]:
        shape = attended.shape[:2]
        return keras.KerasTensor(shape, "float32"), keras.KerasTensor(shape, "float32")

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "units": self.units,
            "dropout": self.dropout,
            "no_answer": self.no_answer,
            "end_lstm": self.end_lstm is not None,
        }
