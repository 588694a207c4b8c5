"""Lets a callback add figures to an epoch's logs before any other reads them."""

from typing import Any

from bidaf_keras.backend import keras


class AddsLogs(keras.callbacks.Callback):
    """A callback that `BiDAF.fit` runs ahead of the others."""


def in_running_order(callbacks: Any) -> Any:
    """Keras runs callbacks as they are listed, so one that stops on a figure could miss it in every epoch."""
    listed = keras.tree.flatten(callbacks)
    if not any(isinstance(callback, AddsLogs) for callback in listed):
        return callbacks
    # Averaged weights must be swapped in first, so that the figures are those of the weights that get saved.
    swaps = [callback for callback in listed if isinstance(callback, keras.callbacks.SwapEMAWeights)]
    first = swaps + [callback for callback in listed if isinstance(callback, AddsLogs)]
    return first + [callback for callback in listed if callback not in first]
