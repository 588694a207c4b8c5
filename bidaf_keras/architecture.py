"""The network, top to bottom in the order of the paper. Axes: B batch, T context, J question, d hidden."""

from collections.abc import Iterable
from typing import Any

from bidaf_keras.backend import keras
from bidaf_keras.config import PADDING_ID, BiDAFConfig
from bidaf_keras.layers import AttentionFlow, BiLSTM, SelfAttention, SpanOutput, tensorflow_cpu
from bidaf_keras.layers.bert import Bert
from bidaf_keras.layers.common import Tensor
from bidaf_keras.layers.encoder_windows import FirstPieces, SplitWindows, WindowScores
from bidaf_keras.layers.token_embedding import TokenEmbedding
from bidaf_keras.storage.encoder import Encoder
from bidaf_keras.text.features import input_shapes
from bidaf_keras.text.vocabulary import Vocabulary

Tensors = dict[str, Tensor]

# A new model's logits start as the encoder's own ranking, softened so that its mistakes can be unlearned.
_INITIAL_RANKING_WEIGHT = 0.5


class Network:
    """Connects the layers. An export subclasses this, and overrides the steps for which it has a faster form."""

    def __init__(self, config: BiDAFConfig, layers: Iterable[keras.Layer]) -> None:
        self.config = config
        self.layers = {layer.name: layer for layer in layers}

    def forward(self, inputs: Tensors) -> Tensors:
        """The logits `start` and `end`, each (B, T), and the attention layer's `similarity` (B, T, J)."""
        context_mask = keras.ops.not_equal(inputs["context_words"], PADDING_ID)
        question_mask = keras.ops.not_equal(inputs["question_words"], PADDING_ID)

        context = question = ranking = None  # H (B, T, 2d) and U (B, J, 2d)
        if not self.config.encoder_only:
            context, question = self.embed_tokens(inputs)
            context = self.bilstm(self.layers["contextual"], context, context_mask)
            question = self.bilstm(self.layers["contextual"], question, question_mask)
        if self.config.encoder:
            encoded_context, encoded_question, ranking = self._read_pieces(inputs)
            context = encoded_context if context is None else context + encoded_context
            question = encoded_question if question is None else question + encoded_question

        attended, similarity = self.attend(context, question, context_mask, question_mask)  # G (B, T, 8d or 2d)
        modeled = self.bilstm(self.layers["modeling_0"], attended, context_mask)  # (B, T, 2d)
        if self.config.self_attention:
            attended = attended + self.attend_to_self(modeled, context_mask)  # G'
            modeled = attended
        modeled = self.bilstm(self.layers["modeling_1"], modeled, context_mask)  # M (B, T, 2d)

        start, end = self.point(attended, modeled, context_mask)
        if ranking is not None:
            start, end = start + ranking, end + ranking
        return {"start": start, "end": end, "similarity": similarity}

    def _read_pieces(self, inputs: Tensors) -> tuple[Tensor, Tensor, Tensor | None]:
        """The encoder's vectors for the context and the question, and what its ranking adds to each token's logits."""
        states, scores = self.encode(inputs)
        first_pieces, project = self.layers["first_pieces"], self.layers["piece_projection"]
        context = project(first_pieces(states, inputs["context_positions"]))
        question = project(first_pieces(states, inputs["question_positions"]))
        if "ranking" not in self.layers:
            return context, question, None
        return context, question, self.layers["ranking"](scores, states, inputs["context_positions"])

    def embed_tokens(self, inputs: Tensors) -> tuple[Tensor, Tensor]:
        return self.layers["embedding"](
            inputs["context_words"], inputs["context_chars"], inputs["question_words"], inputs["question_chars"]
        )

    def encode(self, inputs: Tensors) -> tuple[Tensor, Tensor]:
        """Each window's states and score."""
        split = self.layers["windows"]
        return self.layers["encoder"](split(inputs["pieces"]), split(inputs["segments"]))

    def bilstm(self, layer: BiLSTM, sequence: Tensor, mask: Tensor) -> Tensor:
        return layer(sequence, mask=mask)

    def attend(
        self, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        attended, similarity = self.layers["attention_flow"](context, question, context_mask, question_mask)
        return self.layers["fusion"](attended) if self.config.fusion == "dense" else attended, similarity

    def attend_to_self(self, modeled: Tensor, mask: Tensor) -> Tensor:
        return self.layers["self_attention"](self.layers["self_attention_dropout"](modeled), mask=mask)

    def point(self, attended: Tensor, modeled: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.layers["span_output"](attended, modeled, mask)


def build_network(config: BiDAFConfig, vocabulary: Vocabulary) -> tuple[Tensors, Tensors]:
    """The inputs and outputs of the functional model."""
    shapes = input_shapes(vocabulary)
    inputs = {name: keras.Input(batch_shape=shape, dtype="int32", name=name) for name, shape in shapes.items()}
    layers = [] if config.encoder_only else _token_layers(config, vocabulary)
    if vocabulary.encoder is not None:
        layers += _encoder_layers(config, vocabulary.encoder)
    outputs = Network(config, layers + _pointing_layers(config)).forward(inputs)
    return inputs, {"start": outputs["start"], "end": outputs["end"]}


def _token_layers(config: BiDAFConfig, vocabulary: Vocabulary) -> list[keras.Layer]:
    """Characters, words, the highway network and the contextual LSTM, shared between the two texts."""
    frozen_width = None if vocabulary.table is None else vocabulary.table.values.shape[1]
    return [
        TokenEmbedding(config, len(vocabulary), frozen_width, name="embedding"),
        BiLSTM(config.hidden_size, config.dropout, name="contextual"),
    ]


def _encoder_layers(config: BiDAFConfig, encoder: Encoder) -> list[keras.Layer]:
    """Beside the token layers, what these add starts at zero. A trained model that gains an encoder loses nothing."""
    settings = encoder.settings
    frozen_layers = config.tune_encoder_from if config.tune_encoder else settings.layers + 1
    initializer = "glorot_uniform" if config.encoder_only else "zeros"
    layers = [
        SplitWindows(settings.positions, name="windows"),
        Bert(settings, len(encoder.pieces), frozen_layers, config.encoder_dropout, name="encoder"),
        FirstPieces(name="first_pieces"),
        keras.layers.Dense(2 * config.hidden_size, kernel_initializer=initializer, name="piece_projection"),
    ]
    if settings.ranks:
        layers.append(WindowScores(_INITIAL_RANKING_WEIGHT if config.encoder_only else 0.0, name="ranking"))
    return layers


def _pointing_layers(config: BiDAFConfig) -> list[keras.Layer]:
    """From H and U to the logits of the answer's start and end."""
    units, dropout = config.hidden_size, config.dropout
    directions = (config.context_to_query, config.query_to_context)
    layers = [
        AttentionFlow(config.similarity, *directions, return_similarity=True, name="attention_flow"),
        BiLSTM(units, dropout, name="modeling_0"),
        BiLSTM(units, dropout, name="modeling_1"),
        SpanOutput(units, dropout, config.no_answer, config.end_lstm, name="span_output"),
    ]
    attended_width = (8 if config.query_to_context else 6) * units
    if config.fusion == "dense":
        attended_width = 2 * units
        layers.append(keras.layers.Dense(attended_width, "relu", name="fusion"))
    if config.self_attention:
        layers.append(tensorflow_cpu.Dropout(dropout, name="self_attention_dropout"))
        layers.append(SelfAttention(attended_width, name="self_attention"))
    return layers


def input_signature(vocabulary: Vocabulary) -> dict[str, Any]:
    import tensorflow as tf

    return {name: tf.TensorSpec(shape, tf.int32, name=name) for name, shape in input_shapes(vocabulary).items()}
