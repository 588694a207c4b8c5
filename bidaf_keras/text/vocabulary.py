"""Words, their ids and their vectors."""

import dataclasses
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import Protocol

import numpy as np

from bidaf_keras.config import FIRST_WORD_ID, UNKNOWN_ID
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage.bert_checkpoint import read_encoder
from bidaf_keras.storage.encoder import Encoder, encoder_weights
from bidaf_keras.storage.layout import is_named_model
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.storage.word_table import WordTable
from bidaf_keras.text.pieces import PieceSplitter
from bidaf_keras.text.tokens import lower, lower_all, normalize, token_offsets, tokenize

DEFAULT_SIZE = 60_000


class QuestionAndContext(Protocol):
    @property
    def question(self) -> str: ...

    @property
    def context(self) -> str: ...


class Vocabulary:
    """Lower-case words in id order: 0 is padding, 1 is unknown, and `words[0]` has id 2.

    Make one with `from_vectors` (the word table is then frozen) or `from_examples` (it is trained).
    `from_encoder` and `with_encoder` give it the word pieces and the weights of a pretrained encoder.
    """

    def __init__(self, words: Iterable[str], table: WordTable | None = None, encoder: Encoder | None = None) -> None:
        self.words = tuple(words)
        self.table = table
        self.encoder = encoder
        self.splitter = None if encoder is None else PieceSplitter(encoder)
        self._ids = dict(zip(self.words, range(FIRST_WORD_ID, len(self)), strict=True))
        if len(self._ids) < len(self.words):
            raise BiDAFError("A vocabulary's words must all differ.")
        if table is not None and len(table.values) != len(self):
            raise BiDAFError(f"The word table has {len(table.values)} rows for {len(self)} ids.")

    def __len__(self) -> int:
        """The number of ids, padding and unknown included."""
        return len(self.words) + FIRST_WORD_ID

    @property
    def has_only_pieces(self) -> bool:
        """Whether it is for a model that reads through its encoder alone."""
        return self.encoder is not None and not self.words

    def with_encoder(self, name: str | PathLike[str]) -> "Vocabulary":
        """These words, and a BERT model from the Hugging Face hub or a folder to read beside them."""
        return Vocabulary(self.words, self.table, read_encoder(name))

    @classmethod
    def from_encoder(cls, name: str | PathLike[str]) -> "Vocabulary":
        """A BERT model from the Hugging Face hub or a folder, and no words: for a model with `encoder_only`."""
        return cls((), encoder=read_encoder(name))

    def word_ids(self, tokens: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self._ids.get, lower_all(list(tokens)), repeat(UNKNOWN_ID)), np.int32)

    @classmethod
    def from_vectors(
        cls, path: str | PathLike[str], size: int = DEFAULT_SIZE, encoding: str | None = None
    ) -> "Vocabulary":
        """The first `size` single-token words of a GloVe, word2vec or fastText file.

        Args:
            path: The file. "bundled" or a model folder reuses that model's words and vectors.
            size: The most words to keep.
            encoding: The words' encoding, such as "cp1250". By default it is detected.

        >>> len(Vocabulary.from_vectors("bundled", size=100).words)
        100
        """
        from bidaf_keras.text.vectors import read_vectors

        if size < 1:
            raise BiDAFError(f"A vocabulary's size must be at least 1. Received: size={size}")
        if is_named_model(path) or Path(path).is_dir():
            stored = StoredModel.open(path)
            table = stored.word_table()
            if table is None:
                raise BiDAFError(f"{path} has no frozen word vectors to reuse.")
            rows = FIRST_WORD_ID + size
            return cls(stored.words()[:size], WordTable(table.values[:rows], table.scales[:rows]))

        vectors: dict[str, np.ndarray] = {}
        with closing(read_vectors(Path(path), encoding)) as rows_in_file:
            for spelling, vector in rows_in_file:
                word = lower(normalize(spelling))
                if word not in vectors and token_offsets(word).tolist() == [[0, len(word)]]:
                    vectors[word] = vector
                    if len(vectors) == size:
                        break
        if not vectors:
            raise BiDAFError(f"{path} holds no vector for a single-token word.")
        return cls(vectors, WordTable.quantize(np.stack(list(vectors.values()))))

    @classmethod
    def from_examples(
        cls, examples: Iterable[QuestionAndContext], size: int = DEFAULT_SIZE, min_count: int = 2
    ) -> "Vocabulary":
        """The commonest words of the examples. Rarer ones stay unknown, so the model learns to meet those."""
        texts = dict.fromkeys(text for example in examples for text in (example.context, example.question))
        counts = Counter(lower(token) for text in texts for token in tokenize(text)[0])
        return cls(word for word, count in counts.most_common(size) if count >= min_count)


def vocabulary_of(data: ModelData) -> Vocabulary:
    encoder = data.encoder and dataclasses.replace(data.encoder, weights=encoder_weights(data.weights))
    return Vocabulary(data.words, data.table, encoder)
