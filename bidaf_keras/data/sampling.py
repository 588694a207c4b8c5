"""Chooses an epoch's examples: each data set's share of them, and the negatives."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from bidaf_keras.data.encoding import EncodedExample, EncodedExamples
from bidaf_keras.data.examples import Example
from bidaf_keras.data.negatives import Negatives
from bidaf_keras.errors import BiDAFError
from bidaf_keras.text.vocabulary import Vocabulary


class Mixture(NamedTuple):
    """Several data sets to train on at once."""

    sources: Sequence[tuple[str, Iterable[Example]]]  # each with a name for messages
    shares: Sequence[float] = ()  # by default, in proportion to their sizes
    epoch_examples: int = 0  # by default, as many as they have in all


class Drawn(NamedTuple):
    source: EncodedExamples
    example: EncodedExample


def check_shares(shares: Sequence[float], sources: int) -> None:
    if shares and len(shares) != sources:
        raise BiDAFError(f"Give one share for each data file. Received {len(shares)} for {sources}.")
    if not all(0 < share < math.inf for share in shares):
        raise BiDAFError(f"Every share must be a number above 0. Received: {', '.join(map(str, shares))}")


class Sampler:
    """Every epoch is equally long, and depends only on the seed and its number."""

    def __init__(
        self, mixture: Mixture, vocabulary: Vocabulary, max_context_tokens: int, no_answer: bool, seed: int
    ) -> None:
        self._max_context_tokens = max_context_tokens
        self._seed = seed
        self._sources: list[EncodedExamples] = []
        for name, examples in mixture.sources:
            source = EncodedExamples(examples, vocabulary, max_context_tokens, no_answer)
            if not source.examples:
                place = f" in {name}" if name else ""
                causes = "".join(f" Skipped {count:,}: {cause}." for cause, count in source.skipped.items())
                raise BiDAFError(f"There is no example to train on{place}.{causes}")
            self._sources.append(source)
        self.repaired: Counter[str] = sum((source.repaired for source in self._sources), Counter())
        self.skipped: Counter[str] = sum((source.skipped for source in self._sources), Counter())

        sizes = [len(source.examples) for source in self._sources]
        shares, total = mixture.shares or sizes, mixture.epoch_examples or sum(sizes)
        self._counts = [max(1, round(total * share / sum(shares))) for share in shares]

    def all_examples(self) -> Iterator[EncodedExample]:
        return chain.from_iterable(source.examples for source in self._sources)

    def draw(self, epoch: int, negatives: float) -> list[Drawn]:
        """The epoch's examples, with `negatives` more for each that pair a question with a wrong passage."""
        drawn = []
        for number, source in enumerate(self._sources):
            examples = self._examples(number, epoch)
            if negatives:
                examples += self._negative_examples(number, epoch, round(negatives * self._counts[number]))
            drawn += [Drawn(source, example) for example in examples]
        return drawn

    def _examples(self, number: int, epoch: int) -> list[EncodedExample]:
        """A source is gone through in shuffled rounds, so no example returns before all have been seen."""
        examples, count = self._sources[number].examples, self._counts[number]
        if count == len(examples):
            return list(examples)
        first_round, skip = divmod(epoch * count, len(examples))
        rounds = range(first_round, first_round + math.ceil((skip + count) / len(examples)))
        orders = [np.random.default_rng([self._seed, turn, number, 2]).permutation(len(examples)) for turn in rounds]
        return [examples[row] for row in np.concatenate(orders)[skip : skip + count]]

    def _negative_examples(self, number: int, epoch: int, count: int) -> list[EncodedExample]:
        """One for each of `count` questions, or for every question that has one if those are fewer."""
        examples = self._sources[number].examples
        if not any(example.answers for example in examples):
            return []
        random = np.random.default_rng([self._seed, epoch, number, 3])
        choices = (self._negatives[number].for_example(examples[row]) for row in random.permutation(len(examples)))
        return [wrong[random.integers(len(wrong))] for wrong in islice(filter(None, choices), count)]

    @cached_property
    def _negatives(self) -> list[Negatives]:
        return [Negatives(source, self._max_context_tokens) for source in self._sources]
