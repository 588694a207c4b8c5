"""The token embedding in a form for exports: common words are looked up, and each other token is embedded once."""

from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from bidaf_keras.config import BYTES_PER_TOKEN, FIRST_WORD_ID
from bidaf_keras.layers import BiLSTM, CharCNN, tensorflow_cpu
from bidaf_keras.layers.common import Tensor
from bidaf_keras.layers.token_embedding import TokenEmbedding
from bidaf_keras.layers.token_match import match_flags
from bidaf_keras.layers.word_embedding import WordEmbedding
from bidaf_keras.text.tokens import char_ids

# A vocabulary starts with its commonest words. These make up half of a paragraph, and take 1.6 MB.
_COMMON_WORDS = 2000
_FLAGS = 2

RunBiLSTM = Callable[[BiLSTM, Tensor, Tensor], Tensor]


class FastEmbedding:
    """Works on tokens as rows of integers: the word id, the bytes and the match flags."""

    def __init__(self, layer: TokenEmbedding, words: Sequence[str], run_bilstm: RunBiLSTM) -> None:
        self._layer = layer
        self._run_bilstm = run_bilstm
        # Row i is word i in lower case with no flag set. Padding and unknown words have no bytes.
        spellings = [""] * FIRST_WORD_ID + list(words[:_COMMON_WORDS])
        flags = np.zeros((len(spellings), _FLAGS))
        self._common_tokens = np.column_stack([range(len(spellings)), char_ids(spellings), flags]).astype(np.int32)
        with tensorflow_cpu.forced():  # a GPU might round to TensorFloat-32
            self._common_vectors = self._embed(tf.constant(self._common_tokens), _run_as_layer).numpy()

    def embed(
        self, context_words: Tensor, context_chars: Tensor, question_words: Tensor, question_chars: Tensor
    ) -> tuple[Tensor, Tensor]:
        words = tf.concat([context_words, question_words], 1)  # (B, T + J)
        if self._layer.config.match_features:
            flags = tf.cast(match_flags(context_words, context_chars, question_words, question_chars), tf.int32)
        else:
            flags = tf.tile(tf.zeros_like(words)[:, :, None], (1, 1, _FLAGS))
        columns = [tf.expand_dims(words, 2), tf.concat([context_chars, question_chars], 1), flags]
        tokens = tf.reshape(tf.concat(columns, 2), (-1, 1 + BYTES_PER_TOKEN + _FLAGS))
        vectors, rows = self._vectors(tokens)
        lengths = tf.stack([tf.shape(context_words)[1], tf.shape(question_words)[1]])
        context_rows, question_rows = tf.split(tf.reshape(rows, tf.shape(words)), lengths, axis=1, num=2)
        return tf.gather(vectors, context_rows), tf.gather(vectors, question_rows)

    def _vectors(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors, and which of them each token has."""
        words = tf.minimum(tf.gather(tokens, 0, axis=1), len(self._common_tokens) - 1)
        differences = tf.abs(tokens - tf.gather(self._common_tokens, words))
        is_rare = tf.minimum(tf.reduce_sum(differences, 1), 1)
        # All common tokens become one row of zeros here, so it takes one embedding to pass them by.
        rare_tokens = tf.cast(tokens * tf.expand_dims(is_rare, 1), tf.int64)
        distinct, rare_rows = tf.raw_ops.UniqueV2(x=rare_tokens, axis=[0], out_idx=tf.int64)
        distinct.set_shape((None, tokens.shape[1]))
        rare_vectors = self._embed(tf.cast(distinct, tf.int32), self._run_bilstm)
        vectors = tf.concat([tf.gather(self._common_vectors, words), rare_vectors], 0)
        count = tf.shape(tokens)[0]
        return vectors, tf.where(is_rare > 0, count + tf.cast(rare_rows, tf.int32), tf.range(count))

    def _embed(self, tokens: Tensor, run_bilstm: RunBiLSTM) -> Tensor:
        layer, config = self._layer, self._layer.config
        words, chars, flags = tf.split(tf.expand_dims(tokens, 0), [1, BYTES_PER_TOKEN, _FLAGS], axis=2)
        words = tf.squeeze(words, 2)
        parts = []
        if config.use_chars and config.char_encoder == "lstm":
            parts.append(layer.char_lstm.encode(chars, run_bilstm))
        elif config.use_chars:
            is_max = config.char_pooling == "max"
            parts.append(_convolve_as_product(layer.char_cnn, chars) if is_max else layer.char_cnn(chars))
        if config.use_words:
            parts.append(_look_up_words(layer.words, words) if layer.words.frozen else layer.words(words))
        if config.match_features:
            parts.append(tf.cast(flags, tf.float32))
        return tf.squeeze(layer.mix(parts), 0)


def _run_as_layer(layer: BiLSTM, sequence: Tensor, mask: Tensor) -> Tensor:
    return layer(sequence, mask=mask)


def _convolve_as_product(layer: CharCNN, chars: Tensor) -> Tensor:
    """One matrix product over all windows of the (1, N, 16) bytes. It needs no change of layout, and quantises."""
    windows = np.arange(BYTES_PER_TOKEN - layer.width + 1)[:, None] + np.arange(layer.width)
    embedded = tf.gather(tf.gather(layer.embeddings.value, chars), windows, axis=2)  # (1, N, positions, width, size)
    kernel = tf.reshape(layer.kernel.value, (-1, layer.filters))
    features = tf.matmul(tf.reshape(embedded, (-1, kernel.shape[0])), kernel)
    pooled = tf.reduce_max(tf.reshape(features, (-1, len(windows), layer.filters)), axis=1)
    return tf.expand_dims(tf.nn.relu(pooled + layer.bias.value), 0)


def _look_up_words(layer: WordEmbedding, words: Tensor) -> Tensor:
    """Keras's own lookup spends eight nodes on negative indices."""
    scales = tf.expand_dims(tf.gather(layer.scales.value, words), -1)
    return tf.cast(tf.gather(layer.values.value, words), tf.float32) * scales
