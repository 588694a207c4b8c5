"""A model's inputs: which they are, and how tokens become them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bidaf_keras.config import BYTES_PER_TOKEN, PIECES_PER_TOKEN
from bidaf_keras.text.pieces import PieceSplitter
from bidaf_keras.text.tokens import char_ids
from bidaf_keras.text.vocabulary import Vocabulary
from bidaf_keras.text.windows import SPECIAL_PIECES, Pieces, in_windows

# Each input's axes after the batch. Keras, ONNX and the SavedModel all take them as int32, padded on the right with 0.
_TOKEN_INPUTS: dict[str, tuple[str | int, ...]] = {
    "context_words": ("context",),
    "context_chars": ("context", BYTES_PER_TOKEN),
    "question_words": ("question",),
    "question_chars": ("question", BYTES_PER_TOKEN),
}
# `windows.py` describes these.
_ENCODER_INPUTS: dict[str, tuple[str | int, ...]] = {
    "pieces": ("pieces",),
    "segments": ("pieces",),
    "context_positions": ("context",),
    "question_positions": ("question",),
}
_ROUND_LENGTHS = {"context": 64, "question": 32, "pieces": 64}


def input_axes(vocabulary: Vocabulary) -> dict[str, tuple[str | int, ...]]:
    """The inputs of a model with this vocabulary, in order. An axis is a fixed size, or the name of one that varies."""
    inputs = _TOKEN_INPUTS | (_ENCODER_INPUTS if vocabulary.encoder else {})
    return {
        name: ("batch", *axes)
        for name, axes in inputs.items()
        if not (vocabulary.has_only_pieces and name.endswith("_chars"))
    }


def input_shapes(vocabulary: Vocabulary) -> dict[str, tuple[int | None, ...]]:
    return {
        name: tuple(axis if isinstance(axis, int) else None for axis in axes)
        for name, axes in input_axes(vocabulary).items()
    }


class TokenIds(NamedTuple):
    words: np.ndarray  # (tokens,)
    chars: np.ndarray  # (tokens, 16)
    pieces: np.ndarray | None = None  # (tokens, 16), for an encoder

    def take(self, indices: Any) -> "TokenIds":
        """The tokens at an array of indices, or in a slice."""
        if isinstance(indices, slice):
            return TokenIds(*(array[indices] for array in self if array is not None))
        return TokenIds(*(array.take(indices, axis=0) for array in self if array is not None))


def token_ids(tokens: list[str], vocabulary: Vocabulary) -> TokenIds:
    pieces = vocabulary.splitter.piece_ids(tokens) if vocabulary.splitter else None
    return TokenIds(vocabulary.word_ids(tokens), char_ids(tokens), pieces)


def batch_inputs(
    questions: Sequence[TokenIds],
    contexts: Sequence[TokenIds],
    vocabulary: Vocabulary,
    question_length: int | None = None,
    context_length: int | None = None,
    piece_length: int | None = None,
) -> dict[str, np.ndarray]:
    """All of a model's inputs, a row for each question and context. A length that is not given is the longest row's.

    Keras fixes any axis that is equal in the first two batches, so callers give neighbours odd and even lengths. With
    a `context_length` and no `piece_length`, the axis of pieces is therefore odd or even as that is.
    """
    inputs = {}
    for side, rows, length in (("context", contexts, context_length), ("question", questions, question_length)):
        inputs[f"{side}_words"] = _padded([row.words for row in rows], length)
        if not vocabulary.has_only_pieces:
            inputs[f"{side}_chars"] = _padded([row.chars for row in rows], length)
    if vocabulary.splitter is None:
        return inputs

    pieces, segments, context_positions, question_positions = _encoder_rows(questions, contexts, vocabulary.splitter)
    if piece_length is None and context_length is not None:
        longest = max(map(len, pieces))
        piece_length = longest + (longest + context_length) % 2
    return inputs | {
        "pieces": _padded(pieces, piece_length),
        "segments": _padded(segments, piece_length),
        "context_positions": _padded(context_positions, context_length),
        "question_positions": _padded(question_positions, question_length),
    }


def _encoder_rows(
    questions: Sequence[TokenIds], contexts: Sequence[TokenIds], splitter: PieceSplitter
) -> list[tuple[np.ndarray, ...]]:
    """The fields of `Windows`, each for all rows. Nearly all rows are one window, which takes a quicker way."""
    start, separator = np.array([[splitter.start_id], [splitter.separator_id]], np.int32)
    zeros_then_ones = np.repeat(np.array([0, 1], np.int32), splitter.positions)
    rows: list[tuple[np.ndarray, ...]] = []
    for question, context in zip(_unpadded(questions), _unpadded(contexts), strict=True):
        if len(question.ids) + len(context.ids) + SPECIAL_PIECES > splitter.positions:
            rows.append(in_windows(question, context, splitter))
            continue
        pieces = np.concatenate([start, question.ids, separator, context.ids, separator])
        middle = len(question.ids) + 2
        segments = zeros_then_ones[splitter.positions - middle :][: len(pieces)]
        rows.append((pieces, segments, context.firsts + middle, question.firsts + 1))
    return list(zip(*rows, strict=True))


def _unpadded(rows: Sequence[TokenIds]) -> list[Pieces]:
    texts = []
    for row in rows:
        assert row.pieces is not None, "the ids were made with a vocabulary that has no encoder"
        table = row.pieces.ravel()
        cells = (table != 0).nonzero()[0]
        is_first = cells & (PIECES_PER_TOKEN - 1) == 0  # the remainder, since the width is a power of two
        texts.append(Pieces(table[cells], is_first.nonzero()[0]))
    return texts


def _padded(rows: Sequence[np.ndarray], length: int | None) -> np.ndarray:
    batch = np.zeros((len(rows), length or max(map(len, rows)), *rows[0].shape[1:]), np.int32)
    for index, row in enumerate(rows):
        batch[index, : len(row)] = row
    return batch


def pad_to_round_lengths(inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """More padding, for a backend that compiles anew for each shape. It then meets only a few."""
    padded = {}
    for name, array in inputs.items():
        axis = (_TOKEN_INPUTS | _ENCODER_INPUTS)[name][0]
        widths = [(0, 0)] * array.ndim
        widths[1] = (0, -array.shape[1] % _ROUND_LENGTHS[str(axis)])
        padded[name] = np.pad(array, widths)
    return padded


def model_inputs(pairs: Sequence[tuple[list[str], list[str]]], vocabulary: Vocabulary) -> dict[str, np.ndarray]:
    """One padded batch from (question tokens, context tokens) pairs."""
    contexts = [token_ids(context, vocabulary) for _, context in pairs]
    questions = [token_ids(question, vocabulary) for question, _ in pairs]
    return batch_inputs(questions, contexts, vocabulary)
