"""From tokens to the model's four inputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bidaf_keras.config import BYTES_PER_TOKEN
from bidaf_keras.text.tokens import char_ids
from bidaf_keras.text.vocabulary import Vocabulary

# Each input's shape. Keras, ONNX and the SavedModel all take them as int32, in this order.
INPUT_SHAPES = {
    "context_words": (None, None),
    "context_chars": (None, None, BYTES_PER_TOKEN),
    "question_words": (None, None),
    "question_chars": (None, None, BYTES_PER_TOKEN),
}
_ROUND_CONTEXT_LENGTH = 64
_ROUND_QUESTION_LENGTH = 32


class TokenIds(NamedTuple):
    words: np.ndarray  # (tokens,)
    chars: np.ndarray  # (tokens, 16)


def token_ids(tokens: list[str], vocabulary: Vocabulary) -> TokenIds:
    return TokenIds(vocabulary.word_ids(tokens), char_ids(tokens))


def pad(rows: Sequence[TokenIds], side: str, length: int | None = None) -> dict[str, np.ndarray]:
    """The two inputs of `side` ("context" or "question"), padded on the right."""
    length = length or max(len(row.words) for row in rows)
    words = np.zeros((len(rows), length), np.int32)
    chars = np.zeros((len(rows), length, BYTES_PER_TOKEN), np.int32)
    for index, row in enumerate(rows):
        words[index, : len(row.words)] = row.words
        chars[index, : len(row.words)] = row.chars
    return {f"{side}_words": words, f"{side}_chars": chars}


def pad_to_round_lengths(inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """More padding, for a backend that compiles anew for each shape. It then meets only a few."""
    padded = {}
    for name, array in inputs.items():
        step = _ROUND_CONTEXT_LENGTH if name.startswith("context") else _ROUND_QUESTION_LENGTH
        widths = [(0, 0)] * array.ndim
        widths[1] = (0, -array.shape[1] % step)
        padded[name] = np.pad(array, widths)
    return padded


def model_inputs(pairs: Sequence[tuple[list[str], list[str]]], vocabulary: Vocabulary) -> dict[str, np.ndarray]:
    """One padded batch from (question tokens, context tokens) pairs."""
    contexts = [token_ids(context, vocabulary) for _, context in pairs]
    questions = [token_ids(question, vocabulary) for question, _ in pairs]
    return pad(contexts, "context") | pad(questions, "question")
