"""Batches for `model.fit`, `evaluate` and `predict`."""

# The functions here are how a model takes this module's own class, so they use its private members.
# ruff: noqa: SLF001

import copy
import dataclasses
import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from bidaf_keras.backend import keras
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.data.examples import Example
from bidaf_keras.data.negatives import DEFAULT_NEGATIVES
from bidaf_keras.data.sampling import Mixture
from bidaf_keras.errors import BiDAFError
from bidaf_keras.fitting.arrays import Arrays, InputRows
from bidaf_keras.fitting.batch_maker import Batch, BatchMaker, BatchSettings
from bidaf_keras.fitting.feeding import for_backend
from bidaf_keras.text.vocabulary import Vocabulary


class Batches(keras.utils.PyDataset):
    """Examples as (inputs, labels, sample weights), for a model's `fit`, `evaluate` and `predict`.

    The last batch is filled up with rows of weight zero, which those calls leave out of every figure. `repaired`
    and `skipped` count examples by cause. `predict` skips none: it gives one row for each example, in order.
    `fit` and `evaluate` put an example's `heading` before its context, if the model has `headings`.

    >>> batches = Batches([Example("Who won?", "Ann Reed won.", ("Ann Reed",))], Vocabulary(["won"]), batch_size=2)
    >>> inputs, labels, weights = batches[0]
    >>> labels["end"].tolist(), weights.tolist()
    ([1, 1], [2.0, 0.0])

    Args:
        examples: Questions with their contexts and answers.
        vocabulary: The model's.
        batch_size: Over all devices.
        max_context_tokens: A longer context is cut to a window around its answer. In `predict` it loses its end.
        max_question_tokens: A longer question loses its end.
        no_answer: Keep unanswerable examples, for a model with `no_answer` or `relevance`.
        augment: The share of examples whose question is changed as people would type it.
        negatives: For each example, how many to add that pair a question with a passage that lacks its answer,
            from 0 to 1. By default `fit` adds 0.3 for a model with `relevance` that reads one passage a question.
        passages: How many passages share one softmax for each question: its own, and wrong ones. Those come from an
            example's `negatives`, or else from the other contexts. `batch_size` counts questions.
        shuffle: Put examples of like length together, in an order that depends only on `seed` and the epoch.
            If False they keep their order, and for `predict` they need no answers.
        seed: For the order, the changed questions and the negatives.
    """

    def __init__(
        self,
        examples: Iterable[Example],
        vocabulary: Vocabulary,
        batch_size: int = 60,
        *,
        max_context_tokens: int = 400,
        max_question_tokens: int = 32,
        no_answer: bool = False,
        augment: float = 0.0,
        negatives: float | None = None,
        passages: int = 1,
        shuffle: bool = True,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self._examples = list(examples)
        self._vocabulary = vocabulary
        self._settings = BatchSettings(
            batch_size=batch_size,
            max_context_tokens=max_context_tokens,
            max_question_tokens=max_question_tokens,
            no_answer=no_answer,
            augment=augment,
            negatives=negatives,
            passages=passages,
            shuffle=shuffle,
            seed=seed,
        )
        if shuffle:  # these are for training, so say now if there is nothing to train on
            self._maker = self._new_maker()

    @cached_property
    def _maker(self) -> BatchMaker:
        """Made on first use, because `predict` needs none and takes examples without answers."""
        return self._new_maker()

    def _new_maker(self) -> BatchMaker:
        return BatchMaker(Mixture([("", self._examples)]), self._vocabulary, self._settings)

    @property
    def repaired(self) -> Counter[str]:
        return self._maker.sampler.repaired

    @property
    def skipped(self) -> Counter[str]:
        return self._maker.sampler.skipped

    def __len__(self) -> int:
        return len(self._maker)

    def __getitem__(self, index: int) -> Batch:
        return self._maker.batch(index)

    def on_epoch_end(self) -> None:
        self._maker.start_epoch(self._maker.epoch + 1)


class LabelledFeed(keras.utils.PyDataset):
    """What `fit` and `evaluate` read in place of the `Batches` that they were given."""

    def __init__(self, batches: Batches, config: BiDAFConfig, vocabulary: Vocabulary, training: bool) -> None:
        super().__init__(batches.workers, batches.use_multiprocessing, batches.max_queue_size)
        _check_vocabulary(batches, vocabulary)
        if config.headings != batches._settings.headings and any(example.heading for example in batches._examples):
            batches._settings = dataclasses.replace(batches._settings, headings=config.headings)
            batches._maker = batches._new_maker()
        batches._maker.check_model(config)
        self._given = self._batches = batches
        if training and config.relevance and batches._settings.negatives is None and batches._settings.passages == 1:
            # Without negatives, such a model would learn that every passage holds the answer.
            self._batches = copy.copy(batches)
            self._batches._maker = batches._maker.with_negatives(DEFAULT_NEGATIVES)

    def __len__(self) -> int:
        return len(self._batches)

    def __getitem__(self, index: int) -> Batch:
        batch = self._batches[index]
        return for_backend(batch) if len(batch) == 3 else batch  # a subclass may leave out the weights

    def on_epoch_begin(self) -> None:
        self._batches.on_epoch_begin()

    def on_epoch_end(self) -> None:
        self._batches.on_epoch_end()
        if self._given is not self._batches:  # so that the next `fit` does not repeat this one's epochs
            self._given._maker.start_epoch(self._batches._maker.epoch)


class InputFeed(keras.utils.PyDataset):
    """What `predict` reads: every example in order, in batches of one shape. Its first `rows` rows are real."""

    def __init__(self, batches: Batches, vocabulary: Vocabulary) -> None:
        super().__init__()
        _check_vocabulary(batches, vocabulary)
        settings = batches._settings
        limits = settings.max_context_tokens, settings.max_question_tokens
        self._inputs = InputRows(batches._examples, vocabulary, *limits)
        self.rows = len(self._inputs)
        self._batch_size = min(settings.batch_size, self.rows)

    def __len__(self) -> int:
        return math.ceil(self.rows / self._batch_size)

    def __getitem__(self, index: int) -> tuple[Arrays]:
        first = index * self._batch_size
        return (self._inputs.arrays([min(row, self.rows - 1) for row in range(first, first + self._batch_size)]),)


def _check_vocabulary(batches: Batches, vocabulary: Vocabulary) -> None:
    if _what_decides_ids(vocabulary) != _what_decides_ids(batches._vocabulary):
        raise BiDAFError("These batches use another vocabulary than the model. Pass model.vocabulary.")


def _what_decides_ids(vocabulary: Vocabulary) -> tuple[object, ...]:
    if vocabulary.encoder is None:
        return (vocabulary.words,)
    settings = vocabulary.encoder.settings
    return vocabulary.words, vocabulary.encoder.pieces, settings.lower_case, settings.strip_accents, settings.positions
