"""The Keras model: the network with its vocabulary, its loss, and its ways to be saved."""

import copy
import dataclasses
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras.architecture import build_network
from bidaf_keras.backend import keras
from bidaf_keras.config import FIRST_WORD_ID, BiDAFConfig, adjust_trained
from bidaf_keras.fitting.batches import Batches, batches_for_model
from bidaf_keras.fitting.loss import SpanLoss
from bidaf_keras.fitting.replicas import ReplicaSafeModel
from bidaf_keras.graphs import onnx_graph_if_possible
from bidaf_keras.layers.common import register
from bidaf_keras.network import assign_weights, weight_values
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import Calibration, ModelData, WordTable
from bidaf_keras.storage.saving import check_replaceable, save_model
from bidaf_keras.text.vocabulary import Vocabulary


@register
class BiDAF(ReplicaSafeModel):
    """BiDAF as a functional model.

    Inputs, all int32 and padded on the right with 0: `context_words` (B, T), `context_chars` (B, T, 16),
    `question_words` (B, J) and `question_chars` (B, J, 16). Outputs: the float32 logits `start` and `end`,
    each (B, T). Labels of those names are inclusive token indices, or -1 for "no answer".
    """

    def __init__(self, config: BiDAFConfig, vocabulary: Vocabulary, **kwargs: Any) -> None:
        if vocabulary.table is not None:
            config = dataclasses.replace(config, word_size=vocabulary.table.values.shape[1])
        inputs, outputs = build_network(config, vocabulary)
        super().__init__(inputs=inputs, outputs=outputs, **({"name": "bidaf"} | kwargs))
        self.config = config
        self.calibration: Calibration | None = None
        self._vocabulary = copy.copy(vocabulary)
        self._vocabulary.table = None  # the layer holds it from here on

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
            x = batches_for_model(x, self.config, self._vocabulary)
        return super().fit(x, *args, **kwargs)

    def save_folder(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write a model folder, which `Reader.load`, `BiDAF.load` and every command accept."""
        check_replaceable(Path(path), overwrite)  # now, because the graph takes a while
        data = model_data(self)
        save_model(data, Path(path), overwrite, {layout.ONNX_GRAPH: onnx_graph_if_possible(data)})

    @classmethod
    def load(cls, path: str | PathLike[str] = "bundled", **changes: Any) -> "BiDAF":
        """Load a model folder.

        `changes` may set dropout, word_dropout, max_answer_tokens, no_answer and relevance. They may also take
        parts away, with end_lstm, self_attention and highway_layers; such a model needs training again.
        """
        data = StoredModel.open(path).data()
        model = cls(adjust_trained(data.config, changes), Vocabulary(data.words, data.table))
        weights = data.weights
        if model.config.no_answer and not data.config.no_answer:
            weights = {name: zeros for name, zeros in weight_values(model).items() if "_null/" in name} | weights
        assign_weights(model, weights)
        return model

    def get_config(self) -> dict[str, Any]:
        return {
            "format_version": layout.FORMAT_VERSION,
            "name": self.name,
            "config": dataclasses.asdict(self.config),
            "words": "\n".join(self._vocabulary.words),
            "frozen_width": self._frozen_width,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> "BiDAF":
        layout.check_version(config["format_version"], "This Keras file")
        words = config["words"].split("\n") if config["words"] else []
        table = None
        if config["frozen_width"] is not None:  # Keras fills in its values with the other weights
            rows = len(words) + FIRST_WORD_ID
            table = WordTable(np.zeros((rows, config["frozen_width"]), np.int8), np.zeros(rows, np.float32))
        return cls(BiDAFConfig(**config["config"]), Vocabulary(words, table), name=config["name"])


def model_data(model: BiDAF) -> ModelData:
    """The model as it is now, in float32 whatever precision it is trained in."""
    vocabulary = model.vocabulary
    return ModelData(model.config, vocabulary.words, vocabulary.table, weight_values(model), model.calibration)
