"""A transformer reader on ONNX Runtime at its best: fused operators, a native tokeniser and no padding."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from bidaf_keras.answering.decoding import best_span

MAX_ANSWER_PIECES = 30


class Transformer:
    """A graph that benchmarks/peer_graphs.py wrote, with the tokeniser beside it."""

    def __init__(self, graph: Path, most_pieces: int = 512) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(graph.with_name("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(most_pieces, strategy="only_second")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
        self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        self._input_names = [one.name for one in self._session.get_inputs()]

    def run(self, question: str, context: str) -> tuple[Any, list[np.ndarray]]:
        """The word pieces, and the graph's outputs for them."""
        pieces = self._tokenizer.encode(question, context)
        inputs = {"input_ids": pieces.ids, "token_type_ids": pieces.type_ids}
        outputs = self._session.run(None, {name: np.array([inputs[name]]) for name in self._input_names})
        return pieces, [output[0] for output in outputs]


class Peer(Transformer):
    def answer(self, question: str, context: str) -> str:
        pieces, (start, end) = self.run(question, context)
        first = pieces.sequence_ids.index(1)
        span = best_span(start[first:-1], end[first:-1], MAX_ANSWER_PIECES)
        return context[pieces.offsets[first + span.start][0] : pieces.offsets[first + span.end][1]]


if __name__ == "__main__":  # one answer from a cold start
    print(Peer(Path(sys.argv[1])).answer(*sys.argv[2:]))
