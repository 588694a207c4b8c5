"""DistilBERT on ONNX Runtime at its best: fused operators, a native tokeniser and no padding."""

import sys
from pathlib import Path

import numpy as np
import onnxruntime

from bidaf_keras.answering.decoding import best_span

NAME = "distilbert/distilbert-base-cased-distilled-squad"
_MAX_ANSWER_PIECES = 30


class Peer:
    def __init__(self, folder: Path, precision: str) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(512, strategy="only_second")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
        path = str(folder / f"{precision}.onnx")
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def answer(self, question: str, context: str) -> str:
        pieces = self._tokenizer.encode(question, context)
        start, end = self._session.run(None, {"input_ids": np.array([pieces.ids])})
        first = pieces.sequence_ids.index(1)
        span = best_span(start[0, first:-1], end[0, first:-1], _MAX_ANSWER_PIECES)
        return context[pieces.offsets[first + span.start][0] : pieces.offsets[first + span.end][1]]


def export_peer(folder: Path) -> None:
    import onnx
    import torch
    import transformers
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    transformers.AutoTokenizer.from_pretrained(NAME).save_pretrained(folder)
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(NAME, attn_implementation="eager").eval()
    path, names = str(folder / "float32.onnx"), ["input_ids", "start", "end"]
    torch.onnx.export(
        model,
        (torch.ones((1, 9), dtype=torch.int64),),
        path,
        input_names=names[:1],
        output_names=names[1:],
        dynamic_axes={name: {1: "pieces"} for name in names},
        opset_version=17,
        dynamo=False,
    )
    fused = optimize_model(path, "bert", model.config.n_heads, model.config.dim, opt_level=0)
    print("Fused:", {op: count for op, count in fused.get_fused_operator_statistics().items() if count})
    fused.save_model_to_file(path)
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(
        path,
        folder / "int8.onnx",
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        extra_options=options,
    )


if __name__ == "__main__":
    if len(sys.argv) == 2:
        export_peer(Path(sys.argv[1]))
    else:  # one answer from a cold start
        print(Peer(Path(sys.argv[1]), sys.argv[2]).answer(*sys.argv[3:]))
