"""Makes any batch of any epoch, so that a run can resume anywhere."""

import copy
import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from bidaf_keras.config import BiDAFConfig
from bidaf_keras.data.augmentation import augment
from bidaf_keras.data.encoding import NO_ANSWER, NO_LABEL, TEACHER_SLOTS, UNANSWERABLE, EncodedExample
from bidaf_keras.data.sampling import Mixture, Sampler
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.checks import check, check_range
from bidaf_keras.text.features import TokenIds, pad, token_ids
from bidaf_keras.text.tokens import tokenize
from bidaf_keras.text.vocabulary import Vocabulary

Batch = tuple[dict[str, np.ndarray], dict[str, np.ndarray], np.ndarray]  # inputs, labels and sample weights

# Examples are sorted by length within pools of this many batches: little padding, yet new company each epoch.
_POOL_BATCHES = 100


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

    def __post_init__(self) -> None:
        check_range(self, ["batch_size", "max_context_tokens", "max_question_tokens"], 1)
        check(self, ["negatives"], self.negatives is None or 0 <= self.negatives <= 1, "between 0 and 1")


class BatchMaker:
    def __init__(self, mixture: Mixture, vocabulary: Vocabulary, settings: BatchSettings) -> None:
        self.settings = settings
        self.sampler = Sampler(mixture, vocabulary, settings.max_context_tokens, settings.no_answer, settings.seed)
        self._vocabulary = vocabulary
        self._has_teacher = any(example.teacher is not None for example in self.sampler.all_examples())
        self.start_epoch(0)

    def __len__(self) -> int:
        return len(self._order)

    def start_epoch(self, epoch: int) -> None:
        size = self.settings.batch_size
        self._drawn = self.sampler.draw(epoch, self.settings.negatives or 0.0)
        lengths = np.array([len(example.spellings) for _, example in self._drawn])
        random = np.random.default_rng([self.settings.seed, epoch])
        shuffled = random.permutation(len(lengths))
        in_full_batches = len(shuffled) - len(shuffled) % size
        pools = np.arange(in_full_batches) // (_POOL_BATCHES * size)
        by_length = shuffled[np.lexsort((lengths[shuffled[:in_full_batches]], pools))]
        self._order = list(random.permutation(by_length.reshape(-1, size)))
        if in_full_batches < len(shuffled):
            self._order.append(shuffled[in_full_batches:])
        self.epoch = epoch

    def batch(self, index: int) -> Batch:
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
            contexts.append(source.context_ids(example, lower_case))
            questions.append(token_ids(tokenize(question)[0][: settings.max_question_tokens], self._vocabulary))

        question_length = _padded_length(questions, index)
        if len(self) == 1:  # Keras fixes the axis all the same, so leave room for an augmented question
            question_length = settings.max_question_tokens
        inputs = pad(contexts, "context", _padded_length(contexts, index)) | pad(questions, "question", question_length)
        return inputs, self._labels([example for _, example in drawn]), weights

    def with_negatives(self, negatives: float) -> "BatchMaker":
        twin = copy.copy(self)
        twin.settings = dataclasses.replace(self.settings, negatives=negatives)
        twin.start_epoch(self.epoch)
        return twin

    def check_model(self, config: BiDAFConfig, vocabulary: Vocabulary) -> None:
        if vocabulary.words != self._vocabulary.words:
            raise BiDAFError("These batches use another vocabulary than the model. Pass model.vocabulary.")
        if config.no_answer and self.sampler.skipped[UNANSWERABLE]:
            raise BiDAFError("The model learns 'no answer', so make its Batches with no_answer=True.")
        has_unanswerable = any(example.start == NO_ANSWER for example in self.sampler.all_examples())
        if (has_unanswerable or self.settings.negatives) and not (config.no_answer or config.relevance):
            raise BiDAFError(
                "The batches hold unanswerable questions or negatives, "
                "so the model needs no_answer=True or relevance=True."
            )

    def _labels(self, examples: list[EncodedExample]) -> dict[str, np.ndarray]:
        labels: Any = np.array([(example.start, example.end) for example in examples], np.int32)  # (B, 2)
        if self._has_teacher:
            absent = np.full((2, 2 * TEACHER_SLOTS), NO_LABEL)
            teacher = [absent if example.teacher is None else example.teacher for example in examples]
            labels = np.concatenate([labels[:, :, None], teacher], axis=2, dtype=np.float32)
        return {"start": labels[:, 0], "end": labels[:, 1]}


def _padded_length(rows: list[TokenIds], batch_index: int) -> int:
    """Keras fixes any axis that is equal in the first two batches, so neighbours get odd and even lengths."""
    longest = max(len(row.words) for row in rows)
    return longest + (longest + batch_index) % 2
