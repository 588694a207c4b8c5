"""Makes any batch of any epoch, so that a run can resume anywhere."""

import copy
import dataclasses
from dataclasses import dataclass

import numpy as np

from bidaf_keras.config import BiDAFConfig
from bidaf_keras.data.augmentation import augment
from bidaf_keras.data.encoding import NO_ANSWER, UNANSWERABLE, label_arrays
from bidaf_keras.data.sampling import Mixture, Sampler
from bidaf_keras.errors import BiDAFError
from bidaf_keras.fitting.arrays import question_ids
from bidaf_keras.fitting.groups import as_groups
from bidaf_keras.support.checks import check, check_range
from bidaf_keras.text.features import TokenIds, batch_inputs
from bidaf_keras.text.vocabulary import Vocabulary

Batch = tuple[dict[str, np.ndarray], dict[str, np.ndarray], np.ndarray]  # inputs, labels and sample weights

# Examples are sorted by length within pools of this many batches: little padding, yet new company each epoch.
_POOL_BATCHES = 100
_NO_PASSAGE = np.zeros(0, np.int32)


@dataclass(frozen=True, kw_only=True)
class BatchSettings:
    """`Batches` describes each."""

    batch_size: int
    max_context_tokens: int
    max_question_tokens: int
    no_answer: bool
    augment: float
    negatives: float | None
    seed: int
    shuffle: bool = True
    passages: int = 1
    headings: bool = False

    def __post_init__(self) -> None:
        check_range(self, ["batch_size", "max_context_tokens", "max_question_tokens", "passages"], 1)
        check(self, ["negatives"], self.negatives is None or 0 <= self.negatives <= 1, "between 0 and 1")


class BatchMaker:
    def __init__(self, mixture: Mixture, vocabulary: Vocabulary, settings: BatchSettings) -> None:
        self.settings = settings
        self.sampler = Sampler(
            mixture,
            vocabulary,
            settings.max_context_tokens,
            settings.no_answer,
            settings.seed,
            settings.passages,
            settings.headings,
        )
        self._vocabulary = vocabulary
        self._has_teacher = any(example.teacher is not None for example in self.sampler.all_examples())
        self.start_epoch(0)

    def __len__(self) -> int:
        return len(self._order)

    def start_epoch(self, epoch: int) -> None:
        self._drawn = self.sampler.draw(epoch, self.settings.negatives or 0.0)
        self._order = self._shuffled_batches(epoch) if self.settings.shuffle else self._batches_in_order()
        self.epoch = epoch

    def _batches_in_order(self) -> list[np.ndarray]:
        rows, size = np.arange(len(self._drawn)), self.settings.batch_size
        return [rows[first : first + size] for first in rows[::size]]

    def _shuffled_batches(self, epoch: int) -> list[np.ndarray]:
        """Full batches of like length in a random order, and then one of what is left over."""
        size = self.settings.batch_size
        lengths = np.array([source.length(example) for source, example in self._drawn])
        random = np.random.default_rng([self.settings.seed, epoch])
        shuffled = random.permutation(len(lengths))
        in_full_batches, left_over = np.split(shuffled, [len(shuffled) - len(shuffled) % size])
        pools = np.arange(len(in_full_batches)) // (_POOL_BATCHES * size)
        by_pool_then_length = in_full_batches[np.lexsort((lengths[in_full_batches], pools))]
        batches = list(random.permutation(by_pool_then_length.reshape(-1, size)))
        return [*batches, left_over] if len(left_over) else batches

    def full_batches(self, steps: int) -> float:
        """How many examples the epoch's first `steps` batches hold, counted in full batches."""
        return min(steps, len(self._drawn) / self.settings.batch_size)

    def batch(self, index: int) -> Batch:
        """A short batch is filled up with rows of weight zero. Its real rows weigh more, which keeps their mean."""
        settings = self.settings
        drawn = [self._drawn[row] for row in self._order[index]]
        real_rows = len(drawn)
        drawn += drawn[:1] * (settings.batch_size - real_rows)
        weights = np.zeros(settings.batch_size, np.float32)
        weights[:real_rows] = settings.batch_size / real_rows

        random = np.random.default_rng([settings.seed, self.epoch, index % len(self), 1])
        contexts, questions = [], []
        for source, example in drawn:
            question, lower_case = example.question, False
            if random.random() < settings.augment:
                question, lower_case = augment(question, random)
            missing = [_NO_PASSAGE] * (settings.passages - 1 - len(example.negatives))
            contexts += [source.ids(one, lower_case) for one in (example.spellings, *example.negatives, *missing)]
            questions += [question_ids(question, self._vocabulary, settings.max_question_tokens)] * settings.passages

        question_length = _padded_length(questions, index)
        if len(self) == 1:  # Keras fixes the axis all the same, so leave room for an augmented question
            question_length = settings.max_question_tokens
        inputs = batch_inputs(questions, contexts, self._vocabulary, question_length, _padded_length(contexts, index))
        if settings.passages > 1:
            inputs = as_groups(inputs, settings.passages)
        labels = label_arrays([example for _, example in drawn], self._has_teacher, settings.passages)
        return inputs, labels, weights

    def with_negatives(self, negatives: float) -> "BatchMaker":
        twin = copy.copy(self)
        twin.settings = dataclasses.replace(self.settings, negatives=negatives)
        twin.start_epoch(self.epoch)
        return twin

    def check_model(self, config: BiDAFConfig) -> None:
        if config.no_answer and self.sampler.skipped[UNANSWERABLE]:
            raise BiDAFError("The model learns 'no answer', so make its Batches with no_answer=True.")
        has_unanswerable = any(example.start == NO_ANSWER for example in self.sampler.all_examples())
        has_negatives = self.settings.negatives or self.settings.passages > 1
        if (has_unanswerable or has_negatives) and not (config.no_answer or config.relevance):
            raise BiDAFError(
                "The batches hold unanswerable questions or negatives, "
                "so the model needs no_answer=True or relevance=True."
            )


def _padded_length(rows: list[TokenIds], batch_index: int) -> int:
    """Keras fixes any axis that is equal in the first two batches, so neighbours get odd and even lengths."""
    longest = max(len(row.words) for row in rows)
    return longest + (longest + batch_index) % 2
