"""Writes the rivals' ONNX graphs into a folder: NAME[-fused]-PRECISION.onnx, and their tokeniser."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
TINYBERT_SHAPE = {"n_layers": 4, "dim": 312, "hidden_dim": 1200, "n_heads": 12}


def export(model: Any, path: Path) -> None:
    """Through ONNX Runtime's optimiser, which fuses layer norms and activations, but not this attention."""
    names = ["input_ids", "start", "end"]
    torch.onnx.export(
        model,
        (torch.ones((1, 9), dtype=torch.int64),),
        str(path),
        input_names=names[:1],
        output_names=names[1:],
        dynamic_axes={name: {1: "pieces"} for name in names},
        opset_version=17,
        dynamo=False,
    )
    optimize_model(str(path), "bert", model.config.n_heads, model.config.dim, opt_level=0).save_model_to_file(str(path))


class FusedGraph:
    """The same network, written directly with ONNX Runtime's fused operators, attention among them."""

    def __init__(self, model: Any) -> None:
        self._weights = {name: value.numpy() for name, value in model.state_dict().items()}
        self._heads = model.config.n_heads
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

        hidden = self._embed("distilbert.embeddings")
        for number in range(model.config.n_layers):
            hidden = self._layer(hidden, f"distilbert.transformer.layer.{number}")
        logits = self._op("Add", self._product(hidden, "qa_outputs"), self._weights["qa_outputs.bias"])
        for column, name in enumerate(("start", "end")):
            self._op("Gather", logits, np.array(column), axis=2)
            self._nodes[-1].output[0] = name

    def save(self, path: Path) -> None:
        describe = onnx.helper.make_tensor_value_info
        inputs = [describe("input_ids", onnx.TensorProto.INT64, [1, "pieces"])]
        outputs = [describe(name, onnx.TensorProto.FLOAT, [1, "pieces"]) for name in ("start", "end")]
        graph = onnx.helper.make_graph(self._nodes, "fused", inputs, outputs, self._constants)
        opsets = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)]
        onnx.save(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8), path)

    def _embed(self, name: str) -> str:
        words = self._op("Gather", self._weights[f"{name}.word_embeddings.weight"], "input_ids")
        length = self._op("Shape", "input_ids", start=1)
        positions = self._op("Slice", self._weights[f"{name}.position_embeddings.weight"], np.array([0]), length)
        both = self._op("Add", words, positions)
        return self._op("LayerNormalization", both, *self._pair(f"{name}.LayerNorm"), epsilon=1e-12)

    def _layer(self, hidden: str, name: str) -> str:
        kernels, biases = zip(*(self._pair(f"{name}.attention.{part}_lin") for part in "qkv"), strict=True)
        packed = np.concatenate(kernels).T, np.concatenate(biases)
        attended = self._op("Attention", hidden, *packed, num_heads=self._heads, domain="com.microsoft")
        hidden = self._add_and_normalize(attended, hidden, f"{name}.attention.out_lin", f"{name}.sa_layer_norm")
        widened = self._product(hidden, f"{name}.ffn.lin1")
        activated = self._op("BiasGelu", widened, self._weights[f"{name}.ffn.lin1.bias"], domain="com.microsoft")
        return self._add_and_normalize(activated, hidden, f"{name}.ffn.lin2", f"{name}.output_layer_norm")

    def _add_and_normalize(self, inputs: str, skipped: str, dense: str, norm: str) -> str:
        arguments = self._product(inputs, dense), skipped, *self._pair(norm), self._weights[f"{dense}.bias"]
        return self._op("SkipLayerNormalization", *arguments, epsilon=1e-12, domain="com.microsoft")

    def _product(self, inputs: str, dense: str) -> str:
        return self._op("MatMul", inputs, self._weights[f"{dense}.weight"].T)

    def _pair(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if isinstance(value, np.ndarray):
                self._constants.append(onnx.numpy_helper.from_array(value, f"constant_{len(self._constants)}"))
            names.append(value if isinstance(value, str) else self._constants[-1].name)
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(kind, names, [output], output, **attributes))
        return output


def check_same_logits(*paths: Path) -> None:
    inputs = {"input_ids": np.arange(1000, 1040)[None]}
    sessions = [onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"]) for path in paths]
    first, second = (session.run(None, inputs) for session in sessions)
    np.testing.assert_allclose(first, second, atol=1e-3)


def main(folder: Path) -> None:
    transformers.AutoTokenizer.from_pretrained(DISTILBERT).save_pretrained(folder)
    reader = transformers.AutoModelForQuestionAnswering
    small = transformers.AutoConfig.from_pretrained(DISTILBERT, **TINYBERT_SHAPE)
    models = {
        "distilbert": reader.from_pretrained(DISTILBERT, attn_implementation="eager"),
        "tinybert": reader.from_config(small, attn_implementation="eager"),  # random weights, for time only
    }
    for name, model in models.items():
        plain, fused = folder / f"{name}-float32.onnx", folder / f"{name}-fused-float32.onnx"
        export(model.eval(), plain)
        FusedGraph(model).save(fused)
        check_same_logits(plain, fused)
        for path in (plain, fused):
            quantize_dynamic(
                path,
                path.with_name(path.name.replace("float32", "int8")),
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
                extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
