import dataclasses
from typing import Any

import keras
from keras import ops

from bidaf_keras.config import BiDAFConfig
from bidaf_keras.layers import tensorflow_cpu
from bidaf_keras.layers.char_cnn import CharCNN
from bidaf_keras.layers.char_lstm import CharLSTM
from bidaf_keras.layers.common import Shape, Tensor, register
from bidaf_keras.layers.highway import Highway
from bidaf_keras.layers.token_match import match_flags
from bidaf_keras.layers.word_embedding import WordEmbedding


@register
class TokenEmbedding(keras.layers.Layer):
    """A vector for each token: its spelling, word vector and match flags, through the highway network.

    Inputs: the model's four. Output: the context (B, T, 2 * hidden_size) and the question (B, J, the same).

    Args:
        config: The model's settings.
        rows: The number of word ids.
        frozen_width: The width of the frozen word table, or None to train a table.
    """

    def __init__(self, config: BiDAFConfig, rows: int, frozen_width: int | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.config = config
        self.rows = rows
        self.frozen_width = frozen_width

    def build(self, context_words_shape: Shape, context_chars_shape: Shape) -> None:
        config, policy = self.config, self.dtype_policy
        width = (config.char_filters if config.use_chars else 0) + (2 if config.match_features else 0)
        if config.use_chars and config.char_encoder == "lstm":
            units = config.char_filters // 2
            self.char_lstm = CharLSTM(units, config.char_embedding_size, config.dropout, name="char_lstm", dtype=policy)
            self.char_lstm.build(context_chars_shape)
        elif config.use_chars:
            self.char_cnn = CharCNN(
                config.char_filters,
                config.char_width,
                config.char_embedding_size,
                config.char_pooling,
                config.dropout,
                name="char_cnn",
                dtype=policy,
            )
            self.char_cnn.build(context_chars_shape)
        if config.use_words:
            word_size, frozen = self.frozen_width or config.word_size, self.frozen_width is not None
            self.words = WordEmbedding(self.rows, word_size, frozen, name="words", dtype=policy)
            self.words.build(context_words_shape)
            self.drop_words = tensorflow_cpu.Dropout(config.word_dropout, dtype=policy)
            width += word_size

        stack = [
            Highway(config.highway_activation, name=f"highway_{index}", dtype=policy)
            for index in range(config.highway_layers)
        ]
        if width != 2 * config.hidden_size:
            stack.insert(0, keras.layers.Dense(2 * config.hidden_size, name="projection", dtype=policy))
        for layer in stack:
            layer.build((None, None, width))
            width = 2 * config.hidden_size
        self.stack = stack

    def call(
        self,
        context_words: Tensor,
        context_chars: Tensor,
        question_words: Tensor,
        question_chars: Tensor,
        training: bool = False,
    ) -> tuple[Tensor, Tensor]:
        # The two texts share these weights, so they go through as one.
        words = ops.concatenate([context_words, question_words], axis=1)  # (B, T + J)
        chars = ops.concatenate([context_chars, question_chars], axis=1)
        parts = []
        if self.config.use_chars:
            encode = self.char_lstm if self.config.char_encoder == "lstm" else self.char_cnn
            parts.append(encode(chars, training=training))
        if self.config.use_words:
            parts.append(self.drop_words(self.words(words), training=training))
        if self.config.match_features:
            flags = match_flags(context_words, context_chars, question_words, question_chars)
            parts.append(ops.cast(flags, self.compute_dtype))
        vectors = self.mix(parts)
        boundary = ops.shape(context_words)[1]
        return vectors[:, :boundary], vectors[:, boundary:]

    def mix(self, parts: list[Tensor]) -> Tensor:
        """The spelling's vector, the word's and the match flags, through the projection and the highway network."""
        vectors = ops.concatenate(parts, axis=-1)
        # As one matrix, so that each dense layer is a single product.
        batch, tokens, width = ops.shape(vectors)
        vectors = ops.reshape(vectors, (-1, width))
        for layer in self.stack:
            vectors = layer(vectors)
        return ops.reshape(vectors, (batch, tokens, 2 * self.config.hidden_size))

    def compute_output_shape(self, context_words_shape: Shape, question_words_shape: Shape) -> Any:
        both = (context_words_shape, question_words_shape)
        return tuple((*shape, 2 * self.config.hidden_size) for shape in both)

    def get_config(self) -> dict[str, Any]:
        own = {
            "config": dataclasses.asdict(self.config),
            "rows": self.rows,
            "frozen_width": self.frozen_width,
        }
        return super().get_config() | own

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TokenEmbedding":
        own = dict(config)
        return cls(BiDAFConfig(**own.pop("config")), **own)
