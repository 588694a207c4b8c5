"""Lays a question and a context out as the encoder reads them. `graphs/graph_pieces.py` is the twin.

A pair that fits the encoder's positions is one window, `[CLS] question [SEP] context [SEP]`. A longer pair is several,
laid end to end, and all but the last are padded to the full number of positions.
"""

from typing import NamedTuple

import numpy as np

from bidaf_keras.text.pieces import PieceSplitter

SPECIAL_PIECES = 3  # in each window
OVERLAP_DIVISOR = 4  # neighbouring windows share this part of their context


class Pieces(NamedTuple):
    """One text."""

    ids: np.ndarray  # (pieces,)
    firsts: np.ndarray  # (tokens,): where each token's first piece is in `ids`


class Windows(NamedTuple):
    """One row of the encoder's inputs."""

    pieces: np.ndarray
    segments: np.ndarray  # 1 at a context and its [SEP]
    context_positions: np.ndarray  # where each token's first piece is in `pieces`
    question_positions: np.ndarray


def in_windows(question: Pieces, context: Pieces, splitter: PieceSplitter) -> Windows:
    """Every part of the context is read with the question, and a token takes the window in which it is most central.

    A question may fill half of a window. What it has beyond that is read in further windows, with the context's start.
    """
    size = splitter.positions
    room = size - SPECIAL_PIECES
    question_room = min(len(question.ids), max(room // 2, room - len(context.ids)))
    context_room = room - question_room
    overlap = context_room // OVERLAP_DIVISOR
    stride = context_room - overlap
    context_starts = range(0, max(len(context.ids) - overlap, 1), stride)
    further_question_starts = range(question_room, len(question.ids), max(question_room, 1))
    starts = [(0, start) for start in context_starts] + [(start, 0) for start in further_question_starts]

    pieces, segments = np.zeros((2, len(starts) * size), np.int32)
    for window, (question_start, context_start) in enumerate(starts):
        first = [splitter.start_id, *question.ids[question_start:][:question_room], splitter.separator_id]
        second = [*context.ids[context_start:][:context_room], splitter.separator_id]
        middle = window * size + len(first)
        end = middle + len(second)
        pieces[window * size : end] = first + second
        segments[middle:end] = 1

    context_windows = np.clip((context.firsts - overlap // 2) // stride, 0, len(context_starts) - 1)
    context_positions = context_windows * size + question_room + 2 + context.firsts - context_windows * stride
    parts, places = np.divmod(question.firsts, max(question_room, 1))
    question_windows = np.where(parts > 0, len(context_starts) - 1 + parts, 0)
    return Windows(pieces[:end], segments[:end], context_positions, question_windows * size + 1 + places)
