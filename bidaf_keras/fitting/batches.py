"""Batches for `model.fit`."""

import copy
from collections import Counter
from collections.abc import Iterable

from bidaf_keras.backend import keras
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.data.examples import Example
from bidaf_keras.data.negatives import DEFAULT_NEGATIVES
from bidaf_keras.data.sampling import Mixture
from bidaf_keras.fitting.batch_maker import Batch, BatchMaker, BatchSettings
from bidaf_keras.text.vocabulary import Vocabulary


class Batches(keras.utils.PyDataset):
    """Examples as (inputs, labels, sample weights), in batches of similar length.

    The order depends only on `seed` and the epoch. The last batch is filled up with rows of weight zero, so
    that no replica is left without work. `repaired` and `skipped` count examples by cause.

    Args:
        max_context_tokens: A longer context is cut to a window around its answer.
        max_question_tokens: A longer question loses its end.
        no_answer: Keep unanswerable examples, for a model with `no_answer` or `relevance`.
        augment: The share of examples whose question is changed as people would type it.
        negatives: For each example, how many to add that pair a question with a passage that lacks its answer,
            from 0 to 1. By default `fit` adds 0.3 for a model with `relevance`, and none for others.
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
        seed: int = 0,
    ) -> None:
        super().__init__()
        settings = BatchSettings(
            batch_size=batch_size,
            max_context_tokens=max_context_tokens,
            max_question_tokens=max_question_tokens,
            no_answer=no_answer,
            augment=augment,
            negatives=negatives,
            seed=seed,
        )
        self._maker = BatchMaker(Mixture([("", examples)]), vocabulary, settings)
        self.repaired: Counter[str] = self._maker.sampler.repaired
        self.skipped: Counter[str] = self._maker.sampler.skipped

    def __len__(self) -> int:
        return len(self._maker)

    def __getitem__(self, index: int) -> Batch:
        return self._maker.batch(index)

    def on_epoch_end(self) -> None:
        self._maker.start_epoch(self._maker.epoch + 1)


def batches_for_model(batches: Batches, config: BiDAFConfig, vocabulary: Vocabulary) -> Batches:
    """Checks that the batches suit a model, and adds the negatives that it needs by default."""
    maker = batches._maker  # noqa: SLF001  (this module's own class)
    maker.check_model(config, vocabulary)
    if maker.settings.negatives is not None or not config.relevance:
        return batches
    # Without negatives, such a model would learn that every passage holds the answer.
    with_negatives = copy.copy(batches)
    with_negatives._maker = maker.with_negatives(DEFAULT_NEGATIVES)  # noqa: SLF001
    return with_negatives
