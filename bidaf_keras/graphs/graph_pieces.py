"""An encoder's inputs as TensorFlow ops: the twin of `text/pieces.py` and `text/windows.py`, tested against them."""

from itertools import chain

import tensorflow as tf
import tensorflow_text

from bidaf_keras.config import PIECES_PER_TOKEN
from bidaf_keras.layers.common import Tensor
from bidaf_keras.text.pieces import MAX_WORD_CHARACTERS, UNKNOWN_PIECE, PieceSplitter
from bidaf_keras.text.windows import OVERLAP_DIVISOR, SPECIAL_PIECES

# Every code point that normalising may change, apart from those for private use, which it drops.
_CODE_POINTS = (range(0x21, 0xD800), range(0xF900, 0x30000), range(0xE0000, 0xE1000))
_UNCHANGED = "\0"


class GraphPieces(tf.Module):
    def __init__(self, splitter: PieceSplitter) -> None:
        super().__init__()
        self._splitter = splitter
        # TensorFlow's own normalisers follow another version of Unicode, so the graph carries a table.
        characters = list(map(chr, chain(*_CODE_POINTS)))
        normalized = zip(characters, map(splitter.normalize, characters), strict=True)
        changes = {"\ufffd": ""} | {old: new for old, new in normalized if old != new}
        initializer = tf.lookup.KeyValueTensorInitializer(list(changes), list(changes.values()))
        self.changes = tf.lookup.StaticHashTable(initializer, _UNCHANGED)
        ids = splitter.ids()
        self.word_piece = tensorflow_text.FastWordpieceTokenizer(
            # It refuses a piece that is listed twice. No token holds a space.
            [piece if ids[piece] == number else f"unused {number}" for number, piece in enumerate(splitter.pieces)],
            max_bytes_per_word=4 * MAX_WORD_CHARACTERS,
            token_out_type=tf.int32,
            unknown_token=UNKNOWN_PIECE,
            no_pretokenization=True,
        )

    def piece_ids(self, tokens: Tensor) -> Tensor:
        """Each token's first pieces, padded with zeros: (tokens, 16)."""
        characters = tf.strings.unicode_split(tf.strings.regex_replace(tokens, r"\p{Co}", ""), "UTF-8")
        changed = self.changes.lookup(characters.values)
        normalized = tf.where(tf.equal(changed, _UNCHANGED), characters.values, changed)
        words = tf.strings.unsorted_segment_join(normalized, characters.value_rowids(), tf.size(tokens))
        words = tf.where(tf.strings.length(words, unit="UTF8_CHAR") > MAX_WORD_CHARACTERS, "", words)
        table = self.word_piece.tokenize(tf.ensure_shape(words, [None])).to_tensor(shape=(None, PIECES_PER_TOKEN))
        firsts = tf.where(table[:, :1] > 0, table[:, :1], self._splitter.unknown_id)
        return tf.concat([firsts, table[:, 1:]], 1)

    def inputs(self, question_table: Tensor, context_table: Tensor) -> dict[str, Tensor]:
        """The encoder's inputs for a batch of one row, from the `piece_ids` of its two texts."""
        (question, question_firsts), (context, context_firsts) = _unpadded(question_table), _unpadded(context_table)
        size = self._splitter.positions
        room = size - SPECIAL_PIECES
        question_room = tf.minimum(tf.size(question), tf.maximum(room // 2, room - tf.size(context)))
        context_room = room - question_room
        overlap = context_room // OVERLAP_DIVISOR
        stride = context_room - overlap
        with_question = tf.range(0, tf.maximum(tf.size(context) - overlap, 1), stride)
        further = tf.range(question_room, tf.size(question), question_room)
        question_starts = tf.concat([tf.zeros_like(with_question), further], 0)[:, None]  # (windows, 1)
        context_starts = tf.concat([with_question, tf.zeros_like(further)], 0)[:, None]

        places = tf.range(size)
        middle = tf.minimum(tf.size(question) - question_starts, question_room) + 2
        end = middle + tf.minimum(tf.size(context) - context_starts, context_room) + 1
        of_question = tf.gather(question, tf.clip_by_value(question_starts + places - 1, 0, tf.size(question) - 1))
        of_context = tf.gather(context, tf.clip_by_value(context_starts + places - middle, 0, tf.size(context) - 1))
        pieces = tf.where(places < middle, of_question, of_context)
        pieces = tf.where(tf.equal(places, middle - 1) | tf.equal(places, end - 1), self._splitter.separator_id, pieces)
        pieces = tf.where(places < end, tf.where(places > 0, pieces, self._splitter.start_id), 0)
        segments = tf.cast((places >= middle) & (places < end), tf.int32)
        length = tf.size(pieces) - size + end[-1, 0]

        context_windows = tf.clip_by_value((context_firsts - overlap // 2) // stride, 0, tf.size(with_question) - 1)
        context_positions = context_windows * size + question_room + 2 + context_firsts - context_windows * stride
        parts = question_firsts // question_room
        question_windows = tf.where(parts > 0, tf.size(with_question) - 1 + parts, 0)
        return {
            "pieces": tf.reshape(pieces, (1, -1))[:, :length],
            "segments": tf.reshape(segments, (1, -1))[:, :length],
            "context_positions": context_positions[None],
            "question_positions": (question_windows * size + 1 + question_firsts % question_room)[None],
        }


def _unpadded(table: Tensor) -> tuple[Tensor, Tensor]:
    """A text's pieces, and where each token's first piece is among them."""
    counts = tf.reduce_sum(tf.sign(table), 1)
    return tf.gather_nd(table, tf.where(table > 0)), tf.cumsum(counts, exclusive=True)
