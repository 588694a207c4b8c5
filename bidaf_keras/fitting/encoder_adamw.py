"""AdamW with a lower rate for a pretrained encoder."""

from typing import Any

from bidaf_keras.backend import is_torch, keras
from bidaf_keras.errors import BiDAFError
from bidaf_keras.layers.common import Tensor, register
from bidaf_keras.storage.encoder import ENCODER_PREFIX

if is_torch():
    import torch

    # Keras puts this class, which updates all weights at once, in place of its AdamW but not of a subclass.
    from keras.src.backend.torch.optimizers.torch_adamw import AdamW
else:
    from keras.optimizers import AdamW


@register
class EncoderAdamW(AdamW):
    """Keras's AdamW, except that the encoder's weights learn more slowly than the rest, and do not decay.

    >>> optimizer = EncoderAdamW(learning_rate=1e-3, encoder_share=0.05)

    Args:
        learning_rate: A number or a schedule, for everything but the encoder.
        encoder_share: The encoder's rate, as a share of that.
        kwargs: As for `keras.optimizers.AdamW`.
    """

    def __init__(self, learning_rate: Any = 1e-3, encoder_share: float = 0.05, **kwargs: Any) -> None:
        if not encoder_share > 0:
            raise BiDAFError("encoder_share must be above 0. To freeze the encoder, set tune_encoder=False.")
        super().__init__(learning_rate, **kwargs)
        self.encoder_share = encoder_share

    def build(self, variables: list[keras.Variable]) -> None:
        # By key, because TensorFlow's steps are given the backend's own variables, which have no path.
        self._encoder_keys = {self._var_key(one) for one in variables if f"/{ENCODER_PREFIX}" in f"/{one.path}"}
        super().build(variables)

    def _is_in_encoder(self, variable: Any) -> bool:
        return self._var_key(variable) in self._encoder_keys

    def _use_weight_decay(self, variable: Any) -> bool:
        return not self._is_in_encoder(variable) and super()._use_weight_decay(variable)

    def _backend_update_step(self, gradients: list[Tensor], variables: list[Any], learning_rate: Tensor) -> None:
        for in_encoder, share in ((False, 1.0), (True, self.encoder_share)):
            group = [index for index, one in enumerate(variables) if self._is_in_encoder(one) == in_encoder]
            if group:
                own_gradients, own_variables = [gradients[i] for i in group], [variables[i] for i in group]
                super()._backend_update_step(own_gradients, own_variables, learning_rate * share)

    def _clip_gradients(self, gradients: list[Tensor]) -> list[Tensor]:
        if not (is_torch() and self.global_clipnorm):
            return super()._clip_gradients(gradients)
        # Keras would start three kernels for each of a hundred weights.
        norm = torch.nn.utils.get_total_norm(gradients, foreach=True)
        return list(torch._foreach_mul(gradients, (self.global_clipnorm / norm).clamp(max=1.0)))  # noqa: SLF001

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"encoder_share": self.encoder_share}
