"""Runs the Keras network itself: during training, as the reference for parity, and where there is no ONNX graph."""

import math
import threading
from typing import Any

import numpy as np

from bidaf_keras.architecture import input_signature
from bidaf_keras.backend import is_jax, is_tensorflow, keras
from bidaf_keras.network import assign_weights, plain_network
from bidaf_keras.runtimes.runtime import TokenIdRuntime
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.text.features import pad_to_round_lengths
from bidaf_keras.text.vocabulary import vocabulary_of


class KerasRuntime(TokenIdRuntime):
    def __init__(self, data: ModelData) -> None:
        self.config = data.config
        self.calibration = data.calibration
        self.vocabulary = vocabulary_of(data)
        self._lock = threading.Lock()  # the backend spreads each call over the cores by itself
        self._network = plain_network(data)
        self._forward: Any = self._network.predict_on_batch
        if is_jax():
            self._forward = self._forward_in_few_shapes
        elif is_tensorflow():
            import tensorflow as tf

            # One trace for all shapes.
            self._forward = tf.function(
                self._network.call, input_signature=[input_signature(self.vocabulary)], autograph=False
            )

    def _forward_in_few_shapes(self, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """JAX takes seconds to compile each new shape."""
        rows, context_length = inputs["context_words"].shape
        question_length = inputs["question_words"].shape[1]
        round_rows = 4 ** math.ceil(math.log(rows, 4))
        repeated = {name: array[np.arange(round_rows) % rows] for name, array in inputs.items()}
        outputs = self._network.predict_on_batch(pad_to_round_lengths(repeated))
        outputs = {name: array[:rows, :context_length] for name, array in outputs.items()}
        return outputs | {"similarity": outputs["similarity"][:, :, :question_length]}

    def set_weights(self, weights: dict[str, np.ndarray]) -> None:
        with self._lock:
            assign_weights(self._network, weights)

    def run(self, inputs: dict[str, np.ndarray], outputs: list[str]) -> list[np.ndarray]:
        with self._lock:
            results = self._forward(inputs)
        return [keras.ops.convert_to_numpy(results[name]) for name in outputs]
