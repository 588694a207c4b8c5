"""Batches for `model.fit`."""

import copy
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from bidaf_keras.backend import keras
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.data.augmentation import augment
from bidaf_keras.data.encoding import NO_ANSWER, NO_LABEL, TEACHER_SLOTS, UNANSWERABLE, EncodedExample
from bidaf_keras.data.examples import Example
from bidaf_keras.data.negatives import DEFAULT_NEGATIVES
from bidaf_keras.data.sampling import Mixture, Sampler
from bidaf_keras.errors import BiDAFError
from bidaf_keras.text.features import pad, token_ids
from bidaf_keras.text.tokens import tokenize
from bidaf_keras.text.vocabulary import Vocabulary

# Examples are sorted by length within pools of this many batches: little padding, yet new company each epoch.
_POOL_BATCHES = 100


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
        examples: Iterable[Example] | Mixture,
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
        if min(batch_size, max_context_tokens, max_question_tokens) < 1:
            raise BiDAFError("batch_size, max_context_tokens and max_question_tokens must be at least 1.")
        if negatives is not None and not 0 <= negatives <= 1:
            raise BiDAFError(f"negatives must be between 0 and 1. Received: negatives={negatives}")
        mixture = examples if isinstance(examples, Mixture) else Mixture([("", examples)])
        self._sampler = Sampler(mixture, vocabulary, max_context_tokens, no_answer, seed)
        self.repaired: Counter[str] = self._sampler.repaired
        self.skipped: Counter[str] = self._sampler.skipped
        self._vocabulary = vocabulary
        self._batch_size = batch_size
        self._max_question_tokens = max_question_tokens
        self._augment = augment
        self._seed = seed
        self._negatives = negatives
        self._has_teacher = any(example.teacher is not None for example in self._sampler.all_examples())
        self._start_epoch(0)

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: int) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray], np.ndarray]:
        examples = [self._drawn[row] for row in self._order[index]]
        real_rows = len(examples)
        examples += examples[:1] * (self._batch_size - real_rows)
        weights = np.zeros(self._batch_size, np.float32)
        weights[:real_rows] = self._batch_size / real_rows

        random = np.random.default_rng([self._seed, self._epoch, index % len(self), 1])
        contexts, questions = [], []
        for source, example in examples:
            question, lower_case = example.question, False
            if random.random() < self._augment:
                question, lower_case = augment(question, random)
            contexts.append(source.context_ids(example, lower_case))
            questions.append(token_ids(tokenize(question)[0][: self._max_question_tokens], self._vocabulary))

        # Keras fixes any axis that is equal in the first two batches, so neighbours get odd and even lengths.
        longest = [max(len(row.words) for row in rows) for rows in (contexts, questions)]
        context_length, question_length = (length + (length + index) % 2 for length in longest)
        if len(self) == 1:  # fixed all the same, so leave room for an augmented question
            question_length = self._max_question_tokens
        inputs = pad(contexts, "context", context_length) | pad(questions, "question", question_length)
        return inputs, self._labels([example for _, example in examples]), weights

    def on_epoch_end(self) -> None:
        self._start_epoch(self._epoch + 1)

    def _start_epoch(self, epoch: int) -> None:
        self._drawn = self._sampler.draw(epoch, self._negatives or 0.0)
        lengths = np.array([len(example.spellings) for _, example in self._drawn])
        random = np.random.default_rng([self._seed, epoch])
        shuffled = random.permutation(len(lengths))
        whole = len(shuffled) - len(shuffled) % self._batch_size
        pools = np.arange(whole) // (_POOL_BATCHES * self._batch_size)
        by_length = shuffled[np.lexsort((lengths[shuffled[:whole]], pools))]
        self._order = list(random.permutation(by_length.reshape(-1, self._batch_size)))
        if whole < len(shuffled):
            self._order.append(shuffled[whole:])
        self._epoch = epoch

    def _labels(self, examples: list[EncodedExample]) -> dict[str, np.ndarray]:
        labels: Any = np.array([(example.start, example.end) for example in examples], np.int32)  # (B, 2)
        if self._has_teacher:
            absent = np.full((2, 2 * TEACHER_SLOTS), NO_LABEL)
            teacher = [absent if example.teacher is None else example.teacher for example in examples]
            labels = np.concatenate([labels[:, :, None], teacher], axis=2, dtype=np.float32)
        return {"start": labels[:, 0], "end": labels[:, 1]}

    def _check_model(self, config: BiDAFConfig, vocabulary: Vocabulary) -> None:
        if vocabulary.words != self._vocabulary.words:
            raise BiDAFError("These batches use another vocabulary than the model. Pass model.vocabulary.")
        if config.no_answer and self.skipped[UNANSWERABLE]:
            raise BiDAFError("The model learns 'no answer', so make its Batches with no_answer=True.")
        has_unanswerable = any(example.start == NO_ANSWER for example in self._sampler.all_examples())
        if (has_unanswerable or self._negatives) and not (config.no_answer or config.relevance):
            raise BiDAFError(
                "The batches hold unanswerable questions or negatives, "
                "so the model needs no_answer=True or relevance=True."
            )

    def _with_default_negatives(self, config: BiDAFConfig) -> "Batches":
        """Without negatives, a model with `relevance` would learn that every passage holds the answer."""
        if self._negatives is not None or not config.relevance:
            return self
        batches = copy.copy(self)
        batches._negatives = DEFAULT_NEGATIVES
        batches._start_epoch(self._epoch)
        return batches
