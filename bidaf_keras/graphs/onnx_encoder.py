"""`layers/bert.py` and its windows, written directly in ONNX Runtime's fused operators."""

from typing import Any

import numpy as np
import onnx

from bidaf_keras.storage.encoder import ENCODER_PREFIX, TRAINED_PIECE_TABLE, Encoder

STATES, SCORES = "encoder_states", "encoder_scores"
FUSED_DOMAIN = "com.microsoft"


class EncoderNodes:
    """Nodes from the inputs `pieces` and `segments` to STATES and SCORES, and the constants that they read.

    A frozen table is read from `piece_table_values` and `piece_table_scales`, which the caller provides.
    """

    def __init__(self, encoder: Encoder, weights: dict[str, np.ndarray]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._settings = encoder.settings
        self._weights = weights

        pieces, segments = self._windows("pieces"), self._windows("segments")
        states = self._embed(pieces, segments, is_frozen=encoder.table is not None)
        # A window of nothing but padding attends to its first position.
        is_real = self._op("Min", pieces, np.array(1, np.int32))
        lengths = self._op("Max", self._op("ReduceSum", is_real, np.array([1]), keepdims=0), np.array(1, np.int32))
        for depth in range(1, self._settings.layers + 1):
            states = self._layer(states, lengths, f"layer_{depth}")
        self.nodes.append(onnx.helper.make_node("Identity", [states], [STATES]))
        if self._settings.ranks:
            # As Gemm nodes, the ranking head stays in float32 in an int8 graph.
            first = self._op("Gather", states, np.array(0), axis=1)
            pooled = self._op("Tanh", self._op("Gemm", first, *self._get("pooler", "kernel", "bias")))
            scores = self._op("Gemm", pooled, *self._get("ranker", "kernel", "bias"))
            self.nodes.append(
                onnx.helper.make_node("Identity", [self._op("Reshape", scores, np.array([-1]))], [SCORES])
            )

    def _windows(self, rows: str) -> str:
        length = self._op("Shape", rows, start=1)
        size = self._op("Min", length, np.array([self._settings.positions]))
        missing = self._op("Mod", self._op("Neg", length), size)
        padded = self._op("Pad", rows, self._op("Concat", np.array([0, 0, 0]), missing, axis=0))
        return self._op("Reshape", padded, self._op("Concat", np.array([-1]), size, axis=0))

    def _embed(self, pieces: str, segments: str, is_frozen: bool) -> str:
        if is_frozen:
            values = self._op("Cast", self._op("Gather", "piece_table_values", pieces), to=onnx.TensorProto.FLOAT)
            scales = self._op("Unsqueeze", self._op("Gather", "piece_table_scales", pieces), np.array([2]))
            vectors = self._op("Mul", values, scales)
        else:
            vectors = self._op("Gather", self._weights[TRAINED_PIECE_TABLE], pieces)
        by_position, by_segment = (self._weights[ENCODER_PREFIX + name] for name in ("positions", "segments"))
        positions = self._op("Slice", by_position, np.array([0]), self._op("Shape", pieces, start=1))
        summed = self._op("Add", self._op("Add", vectors, positions), self._op("Gather", by_segment, segments))
        return self._normalize(summed, "norm")

    def _layer(self, states: str, lengths: str, name: str) -> str:
        qkv = self._get(f"{name}/qkv", "kernel", "bias")
        attended = self._op("Attention", states, *qkv, lengths, num_heads=self._settings.heads, domain=FUSED_DOMAIN)
        states = self._add_and_normalize(attended, states, f"{name}/attended")
        kernel, bias = self._get(f"{name}/inner", "kernel", "bias")
        inner = self._op("MatMul", states, kernel)
        if self._settings.activation == "relu":
            activated = self._op("Relu", self._op("Add", inner, bias))
        else:
            kind = "BiasGelu" if self._settings.activation == "gelu" else "FastGelu"
            activated = self._op(kind, inner, bias, domain=FUSED_DOMAIN)
        return self._add_and_normalize(activated, states, f"{name}/output")

    def _add_and_normalize(self, inputs: str, skipped: str, name: str) -> str:
        kernel, bias = self._get(name, "kernel", "bias")
        update = self._op("Add", self._op("MatMul", inputs, kernel), bias)
        # ONNX Runtime would fuse an Add here into SkipLayerNormalization, which takes five times as long on a CPU.
        return self._normalize(self._op("Sum", update, skipped), f"{name}_norm")

    def _normalize(self, inputs: str, name: str) -> str:
        return self._op("LayerNormalization", inputs, *self._get(name, "gamma", "beta"), epsilon=self._settings.epsilon)

    def _get(self, layer: str, *names: str) -> list[np.ndarray]:
        return [self._weights[f"{ENCODER_PREFIX}{layer}/{name}"] for name in names]

    def _op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Add a node, and return its output's name. An array among its inputs becomes a constant."""
        output = f"{ENCODER_PREFIX}{kind}_{len(self.nodes)}"
        names = []
        for slot, value in enumerate(inputs):
            if isinstance(value, np.ndarray):
                self.constants.append(onnx.numpy_helper.from_array(value, f"{output}/input_{slot}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(onnx.helper.make_node(kind, names, [output], output, **attributes))
        return output
