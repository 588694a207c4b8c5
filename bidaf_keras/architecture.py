"""The network, top to bottom in the order of the paper. Axes: B batch, T context, J question, d hidden."""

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


def build_network(config: BiDAFConfig, vocabulary: Vocabulary) -> tuple[Tensors, Tensors]:
    """The inputs and outputs of the functional model."""
    shapes = input_shapes(vocabulary)
    inputs = {name: keras.Input(batch_shape=shape, dtype="int32", name=name) for name, shape in shapes.items()}
    context_mask = keras.ops.not_equal(inputs["context_words"], PADDING_ID)
    question_mask = keras.ops.not_equal(inputs["question_words"], PADDING_ID)

    ranking = None
    if vocabulary.encoder is not None:
        context, question, ranking = _read_pieces(config, vocabulary.encoder, inputs)  # (B, T or J, 2d)
    if not config.encoder_only:
        own_context, own_question = _read_tokens(config, vocabulary, inputs, context_mask, question_mask)
        context = own_context if vocabulary.encoder is None else own_context + context  # H
        question = own_question if vocabulary.encoder is None else own_question + question  # U

    start, end = _point(config, context, question, context_mask, question_mask)  # (B, T) each
    if ranking is not None:
        start, end = start + ranking, end + ranking
    return inputs, {"start": start, "end": end}


def _read_tokens(
    config: BiDAFConfig, vocabulary: Vocabulary, inputs: Tensors, context_mask: Tensor, question_mask: Tensor
) -> tuple[Tensor, Tensor]:
    """Characters, words, the highway network and the contextual LSTM, shared between the two texts."""
    frozen_width = None if vocabulary.table is None else vocabulary.table.values.shape[1]
    embed = TokenEmbedding(config, len(vocabulary), frozen_width, name="embedding")
    context, question = embed(
        inputs["context_words"], inputs["context_chars"], inputs["question_words"], inputs["question_chars"]
    )
    contextual = BiLSTM(config.hidden_size, config.dropout, name="contextual")
    return contextual(context, mask=context_mask), contextual(question, mask=question_mask)


def _read_pieces(config: BiDAFConfig, encoder: Encoder, inputs: Tensors) -> tuple[Tensor, Tensor, Tensor | None]:
    """The encoder's vectors for the context and the question, and what its ranking adds to each token's logits.

    Beside the other layers all three start at zero, so a trained model that gains an encoder loses nothing.
    """
    settings = encoder.settings
    frozen_layers = config.tune_encoder_from if config.tune_encoder else settings.layers + 1
    bert = Bert(settings, len(encoder.pieces), frozen_layers, config.encoder_dropout, name="encoder")
    split = SplitWindows(settings.positions, name="windows")
    states, scores = bert(split(inputs["pieces"]), split(inputs["segments"]))

    first_pieces = FirstPieces(name="first_pieces")
    initializer = "glorot_uniform" if config.encoder_only else "zeros"
    project = keras.layers.Dense(2 * config.hidden_size, kernel_initializer=initializer, name="piece_projection")
    context = project(first_pieces(states, inputs["context_positions"]))
    question = project(first_pieces(states, inputs["question_positions"]))
    if not settings.ranks:
        return context, question, None
    window_scores = WindowScores(_INITIAL_RANKING_WEIGHT if config.encoder_only else 0.0, name="ranking")
    return context, question, window_scores(scores, states, inputs["context_positions"])


def _point(
    config: BiDAFConfig, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
) -> tuple[Tensor, Tensor]:
    """From H and U to the logits of the answer's start and end."""

    def bilstm(name: str) -> BiLSTM:
        return BiLSTM(config.hidden_size, config.dropout, name=name)

    attention_flow = AttentionFlow(
        config.similarity,
        config.context_to_query,
        config.query_to_context,
        return_similarity=True,  # for `bidaf explain`
        name="attention_flow",
    )
    attended, _ = attention_flow(context, question, context_mask, question_mask)  # G (B, T, 8d)
    if config.fusion == "dense":
        attended = keras.layers.Dense(2 * config.hidden_size, "relu", name="fusion")(attended)  # (B, T, 2d)

    modeled = bilstm("modeling_0")(attended, mask=context_mask)  # (B, T, 2d)
    if config.self_attention:
        modeled = tensorflow_cpu.Dropout(config.dropout, name="self_attention_dropout")(modeled)
        self_attention = SelfAttention(attended.shape[-1], name="self_attention")
        attended = attended + self_attention(modeled, mask=context_mask)  # G'
        modeled = attended
    modeled = bilstm("modeling_1")(modeled, mask=context_mask)  # M (B, T, 2d)

    span_output = SpanOutput(config.hidden_size, config.dropout, config.no_answer, config.end_lstm, name="span_output")
    return span_output(attended, modeled, context_mask)


def input_signature(vocabulary: Vocabulary) -> dict[str, Any]:
    import tensorflow as tf

    return {name: tf.TensorSpec(shape, tf.int32, name=name) for name, shape in input_shapes(vocabulary).items()}
