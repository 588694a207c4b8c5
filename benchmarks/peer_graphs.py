"""Writes the rivals' ONNX graphs and their tokenisers into a folder."""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ROBERTA = "deepset/roberta-base-squad2"
TINYBERT_SHAPE = {"n_layers": 4, "dim": 312, "hidden_dim": 1200, "n_heads": 12}

_STAGES: dict[str, tuple[str, Any]] = {
    "reranker": (RERANKER, transformers.AutoModelForSequenceClassification),
    "reader": (ROBERTA, transformers.AutoModelForQuestionAnswering),
}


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


class LayerNames(NamedTuple):
    """What an architecture calls the parts of a transformer layer."""

    layer: str
    projections: tuple[str, str, str]  # to queries, keys and values
    after_attention: tuple[str, str]  # a dense layer and a layer norm
    widening: str
    after_widening: tuple[str, str]


_DISTILBERT_NAMES = LayerNames(
    "transformer.layer",
    ("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    ("attention.out_lin", "sa_layer_norm"),
    "ffn.lin1",
    ("ffn.lin2", "output_layer_norm"),
)
_BERT_NAMES = LayerNames(
    "encoder.layer",
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    ("attention.output.dense", "attention.output.LayerNorm"),
    "intermediate.dense",
    ("output.dense", "output.LayerNorm"),
)


class FusedGraph:
    """The same network, written directly with ONNX Runtime's fused operators, attention among them.

    A reader gives `start` and `end`, and a re-ranker `score`.
    """

    def __init__(self, model: Any) -> None:
        prefix = f"{model.base_model_prefix}."
        self._weights = {name.removeprefix(prefix): value.numpy() for name, value in model.state_dict().items()}
        self._config = model.config
        self._names = _DISTILBERT_NAMES if model.config.model_type == "distilbert" else _BERT_NAMES
        self._epsilon = getattr(model.config, "layer_norm_eps", 1e-12)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs = ["input_ids"]
        self._outputs: list[str] = []

        hidden = self._embed()
        for number in range(model.config.num_hidden_layers):
            hidden = self._layer(hidden, f"{self._names.layer}.{number}")
        if "qa_outputs.weight" in self._weights:
            logits = self._dense(hidden, "qa_outputs")
            for column, name in enumerate(("start", "end")):
                self._output(name, "Gather", logits, np.array(column), axis=2)
        else:
            first_piece = self._op("Gather", hidden, np.array(0), axis=1)
            pooled = self._op("Tanh", self._dense(first_piece, "pooler.dense"))
            self._output("score", "Identity", self._dense(pooled, "classifier"))

    def save(self, path: Path) -> None:
        describe = onnx.helper.make_tensor_value_info
        inputs = [describe(name, onnx.TensorProto.INT64, [1, "pieces"]) for name in self._inputs]
        outputs = [describe(name, onnx.TensorProto.FLOAT, [1, None]) for name in self._outputs]
        graph = onnx.helper.make_graph(self._nodes, "fused", inputs, outputs, self._constants)
        opsets = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)]
        onnx.save(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8), path)

    def _embed(self) -> str:
        words = self._op("Gather", self._weights["embeddings.word_embeddings.weight"], "input_ids")
        by_position = self._weights["embeddings.position_embeddings.weight"]
        by_type = self._weights.get("embeddings.token_type_embeddings.weight")
        if self._config.model_type == "roberta":  # it has one type, and counts positions from after its padding's id
            by_position = by_position[self._config.pad_token_id + 1 :] + by_type
        elif by_type is not None:
            self._inputs.append("token_type_ids")
            words = self._op("Add", words, self._op("Gather", by_type, "token_type_ids"))
        positions = self._op("Slice", by_position, np.array([0]), self._op("Shape", "input_ids", start=1))
        both = self._op("Add", words, positions)
        return self._op("LayerNormalization", both, *self._pair("embeddings.LayerNorm"), epsilon=self._epsilon)

    def _layer(self, hidden: str, name: str) -> str:
        names, heads = self._names, self._config.num_attention_heads
        kernels, biases = zip(*(self._pair(f"{name}.{part}") for part in names.projections), strict=True)
        packed = np.concatenate(kernels).T, np.concatenate(biases)
        attended = self._op("Attention", hidden, *packed, num_heads=heads, domain="com.microsoft")
        hidden = self._add_and_normalize(attended, hidden, *(f"{name}.{part}" for part in names.after_attention))
        widened = self._product(hidden, f"{name}.{names.widening}")
        bias = self._weights[f"{name}.{names.widening}.bias"]
        activated = self._op("BiasGelu", widened, bias, domain="com.microsoft")
        return self._add_and_normalize(activated, hidden, *(f"{name}.{part}" for part in names.after_widening))

    def _dense(self, inputs: str, name: str) -> str:
        return self._op("Add", self._product(inputs, name), self._weights[f"{name}.bias"])

    def _output(self, name: str, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> None:
        self._op(kind, *inputs, **attributes)
        self._nodes[-1].output[0] = name
        self._outputs.append(name)

    def _add_and_normalize(self, inputs: str, skipped: str, dense: str, norm: str) -> str:
        arguments = self._product(inputs, dense), skipped, *self._pair(norm), self._weights[f"{dense}.bias"]
        return self._op("SkipLayerNormalization", *arguments, epsilon=self._epsilon, domain="com.microsoft")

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


def quantize(path: Path) -> None:
    quantize_dynamic(
        path,
        path.with_name(path.name.replace("float32", "int8")),
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )


def write_paragraph_readers(folder: Path) -> None:
    """NAME[-fused]-PRECISION.onnx"""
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
        quantize(plain)
        quantize(fused)


def write_stage(stage: str, folder: Path) -> Path:
    """The graph of the folders' peer, at STAGE/int8.onnx."""
    name, kind = _STAGES[stage]
    tokenizer, model = transformers.AutoTokenizer.from_pretrained(name), kind.from_pretrained(name).eval()
    tokenizer.save_pretrained(folder / stage)
    path = folder / stage / "float32.onnx"
    FusedGraph(model).save(path)
    check_against_torch(path, model, tokenizer("How tall is it?", "It is 41 metres tall.", return_tensors="pt"))
    quantize(path)
    path.unlink()
    return path.with_name("int8.onnx")


def write_folder_peer(folder: Path) -> None:
    for stage in _STAGES:
        write_stage(stage, folder)


def check_against_torch(path: Path, model: Any, inputs: Any) -> None:
    session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
    ours = session.run(None, {one.name: inputs[one.name].numpy() for one in session.get_inputs()})
    with torch.no_grad():
        np.testing.assert_allclose(ours, [output.numpy() for output in model(**inputs).values()], atol=1e-3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--for-folders", action="store_true", help="the re-ranker and RoBERTa, in place of DistilBERT")
    arguments = parser.parse_args()
    (write_folder_peer if arguments.for_folders else write_paragraph_readers)(arguments.folder)
