"""A transformer reader on ONNX Runtime at its best: fused operators, a native tokeniser and no padding."""

import sys
from pathlib import Path

import numpy as np
import onnxruntime

from bidaf_keras.answering.decoding import best_span

_MAX_ANSWER_PIECES = 30


class Peer:
    def __init__(self, graph: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(graph.with_name("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(512, strategy="only_second")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
        self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])

    def answer(self, question: str, context: str) -> str:
        pieces = self._tokenizer.encode(question, context)
        start, end = self._session.run(None, {"input_ids": np.array([pieces.ids])})
        first = pieces.sequence_ids.index(1)
        span = best_span(start[0, first:-1], end[0, first:-1], _MAX_ANSWER_PIECES)
        return context[pieces.offsets[first + span.start][0] : pieces.offsets[first + span.end][1]]


if __name__ == "__main__":  # one answer from a cold start
    print(Peer(Path(sys.argv[1])).answer(*sys.argv[2:]))
