"""The network, top to bottom in the order of the paper. Axes: B batch, T context, J question, d hidden."""

from typing import Any

from bidaf_keras.backend import keras
from bidaf_keras.config import PADDING_ID, BiDAFConfig
from bidaf_keras.layers import AttentionFlow, BiLSTM, SelfAttention, SpanOutput, tensorflow_cpu
from bidaf_keras.layers.common import Tensor
from bidaf_keras.layers.token_embedding import TokenEmbedding
from bidaf_keras.text.features import INPUT_SHAPES
from bidaf_keras.text.vocabulary import Vocabulary


def build_network(config: BiDAFConfig, vocabulary: Vocabulary) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The inputs and outputs of the functional model."""
    inputs = {name: keras.Input(batch_shape=shape, dtype="int32", name=name) for name, shape in INPUT_SHAPES.items()}
    context_words, context_chars, question_words, question_chars = inputs.values()
    context_mask = keras.ops.not_equal(context_words, PADDING_ID)
    question_mask = keras.ops.not_equal(question_words, PADDING_ID)

    def bilstm(name: str) -> BiLSTM:
        return BiLSTM(config.hidden_size, config.dropout, name=name)

    # Characters, words and the highway network, shared between the two texts.
    frozen_width = None if vocabulary.table is None else vocabulary.table.values.shape[1]
    embed = TokenEmbedding(config, len(vocabulary), frozen_width, name="embedding")
    context, question = embed(context_words, context_chars, question_words, question_chars)  # (B, T or J, 2d)
    if config.use_words and vocabulary.table is not None:
        embed.words.set_weights(list(vocabulary.table))

    contextual = bilstm("contextual")
    context = contextual(context, mask=context_mask)  # H
    question = contextual(question, mask=question_mask)  # U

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
    start, end = span_output(attended, modeled, context_mask)  # (B, T) each
    return inputs, {"start": start, "end": end}


def input_signature() -> dict[str, Any]:
    import tensorflow as tf

    return {name: tf.TensorSpec(shape, tf.int32, name=name) for name, shape in INPUT_SHAPES.items()}
