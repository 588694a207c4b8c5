"""Chooses an epoch's examples: each data set's share of them, and the negatives."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from bidaf_keras.data.encoding import EncodedExample, EncodedExamples
from bidaf_keras.data.examples import Example, with_heading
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


def _with_its_heading(example: Example, passages: int) -> Example:
    if passages > 1 and example.heading and example.negatives:
        raise BiDAFError(
            f"The question {example.question!r} has a heading and its negatives have none, which would give the right "
            "passage away. Leave out 'heading', and begin the context and each negative with its own line."
        )
    return with_heading(example)


class Sampler:
    """Every epoch is equally long, and depends only on the seed and its number."""

    def __init__(
        self,
        mixture: Mixture,
        vocabulary: Vocabulary,
        max_context_tokens: int,
        no_answer: bool,
        seed: int,
        passages: int = 1,
        headings: bool = False,
    ) -> None:
        self._wrong_passages = passages - 1
        self._max_context_tokens = max_context_tokens
        self._seed = seed
        self._sources: list[EncodedExamples] = []
        self._miners: dict[int, Negatives] = {}
        for name, examples in mixture.sources:
            as_read = (_with_its_heading(one, passages) for one in examples) if headings else examples
            source = EncodedExamples(as_read, vocabulary, max_context_tokens, no_answer, keep_negatives=passages > 1)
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
        """The epoch's examples, each with the wrong passages that share its softmax, if any do.

        For each there are `negatives` more examples, which pair a question with a wrong passage alone.
        """
        drawn = []
        for number, source in enumerate(self._sources):
            examples = self._examples(number, epoch)
            if self._wrong_passages:
                random = np.random.default_rng([self._seed, epoch, number, 4])
                examples = [self._with_wrong_passages(number, example, random) for example in examples]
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
        choices = (self._miner(number).for_example(examples[row]) for row in random.permutation(len(examples)))
        return [wrong[random.integers(len(wrong))] for wrong in islice(filter(None, choices), count)]

    def _with_wrong_passages(self, number: int, example: EncodedExample, random: np.random.Generator) -> EncodedExample:
        """Some of the negatives that the data gives, or else of those that rank best."""
        wrong, scores = example.negatives, example.passage_scores
        if not wrong and example.answers:
            wrong = tuple(one.spellings for one in self._miner(number).for_example(example, self._wrong_passages))
        chosen = random.permutation(len(wrong))[: self._wrong_passages].tolist()
        return example._replace(
            negatives=tuple(wrong[place] for place in chosen),
            passage_scores=(scores[0], *(scores[1 + place] for place in chosen)) if scores else (),
        )

    def _miner(self, number: int) -> Negatives:
        if number not in self._miners:
            self._miners[number] = Negatives(self._sources[number], self._max_context_tokens)
        return self._miners[number]
