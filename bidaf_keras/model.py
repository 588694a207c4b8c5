"""The Keras model: the network with its vocabulary, its loss, and its ways to be saved."""

import copy
import dataclasses
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras import storage
from bidaf_keras.architecture import build_network
from bidaf_keras.atomic import draft_folder, publish_folder
from bidaf_keras.backend import is_tensorflow, keras
from bidaf_keras.config import BiDAFConfig, adjust_trained
from bidaf_keras.errors import BiDAFError
from bidaf_keras.layers.common import register
from bidaf_keras.text.features import INPUT_SHAPES
from bidaf_keras.text.vocabulary import FIRST_WORD_ID, Vocabulary, WordTable
from bidaf_keras.training.batches import Batches
from bidaf_keras.training.loss import SpanLoss
from bidaf_keras.training.replicas import ReplicaSafeModel


@register
class BiDAF(ReplicaSafeModel):
    """BiDAF as a functional model.

    Inputs, all int32 and padded on the right with 0: `context_words` (B, T), `context_chars` (B, T, 16),
    `question_words` (B, J) and `question_chars` (B, J, 16). Outputs: the float32 logits `start` and `end`,
    each (B, T). Labels of those names are inclusive token indices, or -1 for "no answer".
    """

    def __init__(self, config: BiDAFConfig, vocabulary: Vocabulary, **kwargs: Any) -> None:
        inputs, outputs = build_network(config, vocabulary)
        super().__init__(inputs=inputs, outputs=outputs, **({"name": "bidaf"} | kwargs))
        self.config = config
        self._vocabulary = copy.copy(vocabulary)
        self._vocabulary.table = None  # the layer holds it from here on
        if config.use_words and vocabulary.table is not None:
            self.get_layer("embedding").words.set_weights(list(vocabulary.table))

    @property
    def vocabulary(self) -> Vocabulary:
        vocabulary = copy.copy(self._vocabulary)
        if self._frozen_width is not None:
            vocabulary.table = WordTable(*self.get_layer("embedding").words.get_weights())
        return vocabulary

    @property
    def _frozen_width(self) -> int | None:
        return self.get_layer("embedding").frozen_width if self.config.use_words else None

    def compile(self, optimizer: Any = "rmsprop", loss: Any = None, *args: Any, **kwargs: Any) -> None:
        """As in Keras, with the span loss as the default."""
        if loss is None:
            loss = {name: SpanLoss(self.config.no_answer, relevance=self.config.relevance) for name in ("start", "end")}
        # XLA would compile anew for every length, and cannot use cuDNN.
        kwargs.setdefault("jit_compile", False)
        super().compile(optimizer, loss, *args, **kwargs)

    def compile_from_config(self, config: dict[str, Any]) -> None:
        """Keras restores no optimizer for a model that has its own `compile`."""
        self.compile(**keras.saving.deserialize_keras_object(config))
        self.optimizer.build(self.trainable_variables)

    def fit(self, x: Any = None, *args: Any, **kwargs: Any) -> Any:
        """As in Keras. `Batches` are checked against this model, and get negatives if it has `relevance`."""
        if isinstance(x, Batches):
            x._check_model(self.config, self._vocabulary)
            x = x._with_default_negatives(self.config)
        return super().fit(x, *args, **kwargs)

    def save_folder(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write a model folder, which `Reader.load`, `BiDAF.load` and every command accept."""
        storage.check_replaceable(Path(path), overwrite)
        with draft_folder(Path(path)) as draft:
            write_model_folder(self, draft, {})
            publish_folder(draft, Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str] = "bundled", **changes: Any) -> "BiDAF":
        """Load a model folder.

        `changes` may set dropout, word_dropout, max_answer_tokens, no_answer and relevance. They may also take
        parts away, with end_lstm, self_attention and highway_layers; such a model needs training again.
        """
        stored = storage.StoredModel.open(path)
        if stored.kind != "model":
            raise BiDAFError(f"{path} is an export, which has no Keras weights. Use its model folder.")
        model = cls(adjust_trained(stored.config, changes), stored.vocabulary())
        adds_no_answer = model.config.no_answer and not stored.config.no_answer
        with np.load(stored.file(storage.WEIGHTS)) as saved:
            for name, weight in named_weights(model).items():
                if adds_no_answer and "_null/" in name:
                    continue
                if name not in saved or saved[name].shape != tuple(weight.shape):
                    raise BiDAFError(f"{path}: the weight {name} does not fit the settings in its manifest.")
                weight.assign(saved[name])
        return model

    def get_config(self) -> dict[str, Any]:
        return {
            "format_version": storage.FORMAT_VERSION,
            "name": self.name,
            "config": dataclasses.asdict(self.config),
            "words": "\n".join(self._vocabulary.words),
            "frozen_width": self._frozen_width,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> "BiDAF":
        storage.check_version(config["format_version"], "This Keras file")
        words = config["words"].split("\n") if config["words"] else []
        table = None
        if config["frozen_width"] is not None:  # Keras fills in its values with the other weights
            rows = len(words) + FIRST_WORD_ID
            table = WordTable(np.zeros((rows, config["frozen_width"]), np.int8), np.zeros(rows, np.float32))
        return cls(BiDAFConfig(**config["config"]), Vocabulary(words, table), name=config["name"])


def named_weights(model: BiDAF) -> dict[str, keras.Variable]:
    """Every weight but the frozen word table, under the name that it is stored by."""
    return {
        weight.path[weight.path.rindex(f"{layer.name}/") :].replace("lstm_cell/", ""): weight
        for layer in model.layers
        for weight in layer.weights
        if not weight.path.endswith(("words/values", "words/scales"))
    }


def weight_values(model: BiDAF) -> dict[str, np.ndarray]:
    return {name: keras.ops.convert_to_numpy(weight) for name, weight in named_weights(model).items()}


def with_similarity(model: BiDAF) -> keras.Model:
    """The same network with a third output, the attention layer's (B, T, J) `similarity`."""
    _, similarity = model.get_layer("attention_flow").output
    return keras.Model(model.input, {**model.output, "similarity": similarity})


def input_signature() -> dict[str, Any]:
    import tensorflow as tf

    return {name: tf.TensorSpec(shape, tf.int32, name=name) for name, shape in INPUT_SHAPES.items()}


def plain_copy(model: BiDAF) -> BiDAF:
    """The same model in float32, whatever precision it was trained in."""
    policy = keras.config.dtype_policy()
    keras.config.set_dtype_policy("float32")
    try:
        twin = BiDAF(model.config, model.vocabulary)
    finally:
        keras.config.set_dtype_policy(policy)
    twin.set_weights(model.get_weights())
    return twin


def write_model_folder(model: BiDAF, folder: Path, details: dict[str, Any]) -> None:
    storage.write_vocabulary(folder, model.vocabulary)
    np.savez_compressed(folder / storage.WEIGHTS, allow_pickle=False, **weight_values(model))
    # With the graph, the folder answers on a plain install. Without, it answers through Keras.
    if is_tensorflow() and find_spec("tf2onnx") is not None:
        from bidaf_keras.exporters.onnx_graph import write_onnx_graph

        write_onnx_graph(model, folder)
    storage.write_manifest(folder, "model", model.config, details)
