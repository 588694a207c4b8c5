"""Hands batches to Keras in the form that each backend needs."""

import numpy as np

from bidaf_keras.backend import is_jax, is_tensorflow, keras
from bidaf_keras.config import PADDING_ID
from bidaf_keras.fitting.arrays import Arrays
from bidaf_keras.fitting.batch_maker import Batch
from bidaf_keras.fitting.groups import as_groups, as_rows, is_grouped
from bidaf_keras.text.features import pad_to_round_lengths


def for_backend(batch: Batch) -> Batch:
    """The batch with the same gradient, but with no filler row that could count in a loss or a metric."""
    inputs, labels, weights = batch
    is_real = weights != 0
    weights = (weights * is_real.mean()).astype(np.float32)  # they were raised to make up for the filler
    if is_tensorflow():
        # Keras holds every batch to the size of the first two. So the filler stays, and loses its context,
        # by which the model's steps know it.
        words = inputs["context_words"].copy()
        words[~is_real] = PADDING_ID
        return inputs | {"context_words": words}, labels, weights
    inputs, labels, weights = keras.tree.map_structure(lambda array: array[is_real], (inputs, labels, weights))
    return (_with_round_lengths(inputs) if is_jax() else inputs), labels, weights


def _with_round_lengths(inputs: Arrays) -> Arrays:
    if not is_grouped(inputs):
        return pad_to_round_lengths(inputs)
    return as_groups(pad_to_round_lengths(as_rows(inputs)), passages=inputs["context_words"].shape[1])
