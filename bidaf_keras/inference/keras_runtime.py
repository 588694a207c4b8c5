"""Runs the Keras model itself: during training, as the reference for parity, and where there is no ONNX graph."""

import threading
from typing import Any

import numpy as np

from bidaf_keras.backend import is_tensorflow, keras
from bidaf_keras.inference.runtime import TokenIdRuntime
from bidaf_keras.model import BiDAF, input_signature, with_similarity


class KerasRuntime(TokenIdRuntime):
    def __init__(self, model: BiDAF, calibration: dict[str, float] | None = None) -> None:
        self.config = model.config
        self.calibration = calibration
        self.vocabulary = model.vocabulary
        self._lock = threading.Lock()  # the backend spreads each call over the cores by itself
        network = with_similarity(model)
        self._forward: Any = network.predict_on_batch
        if is_tensorflow():
            import tensorflow as tf

            # One trace for all shapes.
            self._forward = tf.function(network.call, input_signature=[input_signature()], autograph=False)

    def run(self, inputs: dict[str, np.ndarray], outputs: list[str]) -> list[np.ndarray]:
        with self._lock:
            results = self._forward(inputs)
        return [keras.ops.convert_to_numpy(results[name]) for name in outputs]
