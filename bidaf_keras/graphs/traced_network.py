"""The model's forward pass as exports trace it: the same layers, with faster forms for some steps."""

from abc import ABC, abstractmethod

import numpy as np
import tensorflow as tf

from bidaf_keras.architecture import Network, Tensors
from bidaf_keras.backend import keras
from bidaf_keras.graphs import fast_attention
from bidaf_keras.graphs.fast_embedding import FastEmbedding
from bidaf_keras.layers import BiLSTM
from bidaf_keras.layers.common import Tensor
from bidaf_keras.network import named_weights, plain_network
from bidaf_keras.storage.model_data import ModelData


class TracedNetwork(Network, ABC):
    """Each format adds its own form of the BiLSTM."""

    def __init__(self, data: ModelData) -> None:
        model = plain_network(data)
        super().__init__(data.config, model.layers)
        self._weights = data.weights
        self._variables = named_weights(model)
        self._tables: dict[str, keras.Variable] = {}
        if not data.config.encoder_only:
            embedding = self.layers["embedding"]
            self._embedding = FastEmbedding(embedding, data.words, self.bilstm)
            if data.config.use_words and data.table is not None:
                self._tables |= {
                    "word_table_values": embedding.words.values,
                    "word_table_scales": embedding.words.scales,
                }
        if data.encoder is not None and data.encoder.table is not None:
            pieces = self.layers["encoder"].pieces
            self._tables |= {"piece_table_values": pieces.values, "piece_table_scales": pieces.scales}

    def tables(self) -> dict[str, np.ndarray]:
        """The frozen tables, which each format stores in its own way."""
        return {name: variable.numpy() for name, variable in self._tables.items()}

    def trace(self, inputs: Tensors, tables: Tensors) -> Tensors:
        """`forward`, with all weights but the tables as constants, which lets a runtime fold and pack them once."""
        constants = [(variable, tf.constant(self._weights[name])) for name, variable in self._variables.items()]
        with keras.StatelessScope([*constants, *((self._tables[name], table) for name, table in tables.items())]):
            return self.forward(inputs)

    @abstractmethod
    def bilstm(self, layer: BiLSTM, sequence: Tensor, mask: Tensor) -> Tensor: ...

    def embed_tokens(self, inputs: Tensors) -> tuple[Tensor, Tensor]:
        return self._embedding.embed(
            inputs["context_words"], inputs["context_chars"], inputs["question_words"], inputs["question_chars"]
        )

    def attend(
        self, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        config = self.config
        is_whole = config.similarity == "trilinear" and config.context_to_query and config.query_to_context
        if is_whole and config.fusion == "dense":
            return fast_attention.attend_and_fuse(self._weights, context, question, context_mask, question_mask)
        return super().attend(context, question, context_mask, question_mask)

    def attend_to_self(self, modeled: Tensor, mask: Tensor) -> Tensor:
        return fast_attention.attend_to_self(self._weights, modeled, mask)

    def point(self, attended: Tensor, modeled: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        layer = self.layers["span_output"]
        remodeled = modeled if layer.end_lstm is None else self.bilstm(layer.end_lstm, modeled, mask)
        if self.config.no_answer:
            return layer.both_logits(attended, modeled, remodeled, mask)
        return fast_attention.point(self._weights, attended, modeled, remodeled, mask)
