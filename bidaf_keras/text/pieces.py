"""Splits tokens into an encoder's word pieces. `graphs/graph_pieces.py` is its twin inside the served graph."""

from functools import cached_property
from typing import Any

import numpy as np

from bidaf_keras.config import PIECES_PER_TOKEN
from bidaf_keras.storage.encoder import Encoder

UNKNOWN_PIECE = "[UNK]"
MAX_WORD_CHARACTERS = 100  # a longer word is unknown, as in BERT


class PieceSplitter:
    def __init__(self, encoder: Encoder) -> None:
        self.pieces = encoder.pieces
        self._settings = encoder.settings
        self.positions = encoder.settings.positions
        self.unknown_id = encoder.pieces.index(UNKNOWN_PIECE)
        self.start_id = encoder.pieces.index("[CLS]")
        self.separator_id = encoder.pieces.index("[SEP]")

    def ids(self) -> dict[str, int]:
        return {piece: number for number, piece in enumerate(self.pieces)}

    def normalize(self, text: str) -> str:
        return self._tokenizer.normalizer.normalize_str(text)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer, models, normalizers

        word_piece = models.WordPiece(self.ids(), unk_token=UNKNOWN_PIECE, max_input_chars_per_word=MAX_WORD_CHARACTERS)
        tokenizer = Tokenizer(word_piece)
        # Our tokens already part punctuation from words, and Chinese characters from each other.
        tokenizer.normalizer = normalizers.BertNormalizer(
            handle_chinese_chars=False, strip_accents=self._settings.strip_accents, lowercase=self._settings.lower_case
        )
        return tokenizer

    def piece_ids(self, tokens: list[str]) -> np.ndarray:
        """Each token's first pieces, padded with zeros: (tokens, 16). Every token has at least one."""
        encoding = self._tokenizer.encode(tokens, is_pretokenized=True, add_special_tokens=False)
        ids, owners = np.array(encoding.ids, np.int32), np.array(encoding.word_ids, np.intp)
        columns = np.arange(len(owners)) - np.searchsorted(owners, owners)
        fits = columns < PIECES_PER_TOKEN
        table = np.zeros((len(tokens), PIECES_PER_TOKEN), np.int32)
        table[:, 0] = self.unknown_id  # for a token of which normalising leaves nothing
        table[owners[fits], columns[fits]] = ids[fits]
        return table
