"""A question with several passages: a group. In a batch of groups, every array has the axes (questions, passages, ...).

The network reads one passage a row. Keras splits a batch among replicas along its first axis, so a group stays whole.
"""

from collections.abc import Mapping
from typing import Any

from bidaf_keras.backend import keras
from bidaf_keras.layers.common import Tensor


def is_grouped(inputs: Any) -> bool:
    return isinstance(inputs, Mapping) and len(getattr(inputs.get("context_words"), "shape", ())) == 3


def as_rows(groups: Any) -> Any:
    """From (questions, passages, ...) to (rows, ...), for each array of a structure."""
    return keras.tree.map_structure(lambda tensor: _reshaped(tensor, 2, (-1,)), groups)


def as_groups(rows: Any, passages: int) -> Any:
    return keras.tree.map_structure(lambda tensor: _reshaped(tensor, 1, (-1, passages)), rows)


def _reshaped(tensor: Tensor, old_axes: int, new_axes: tuple[int, ...]) -> Tensor:
    if keras.ops.is_tensor(tensor):
        return keras.ops.reshape(tensor, (*new_axes, *keras.ops.shape(tensor)[old_axes:]))
    return tensor.reshape(*new_axes, *tensor.shape[old_axes:])  # a NumPy array stays on the host


class GroupReadingModel(keras.Model):
    """A model that also takes a batch of groups, and then gives its logits as groups."""

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
        if not is_grouped(inputs):
            return super().call(inputs, training=training, mask=mask)
        passages = keras.ops.shape(inputs["context_words"])[1]
        return as_groups(super().call(as_rows(inputs), training=training), passages)

    def _assert_input_compatibility(self, inputs: Any) -> None:
        if not is_grouped(inputs):  # Keras would refuse their extra axis
            super()._assert_input_compatibility(inputs)
