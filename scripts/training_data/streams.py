"""Endless streams of batches. Each has its own number of passages a question, since wrong ones cost time."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bidaf_keras import Vocabulary
from bidaf_keras.data.sampling import Mixture
from bidaf_keras.fitting.batch_maker import Batch, BatchMaker, BatchSettings
from scripts.training_data.labelled_examples import labelled_examples

_QUESTION_TOKENS = 32
_AUGMENTED_SHARE = 0.2


class Stream(NamedTuple):
    sets: dict[str, int]  # each one's share of the stream's questions
    share: int  # of all steps
    batch_size: int
    passages: int
    max_context_tokens: int = 220


def _batch_maker(stream: Stream, vocabulary: Vocabulary, data: Path, work: Path, seed: int) -> BatchMaker:
    settings = BatchSettings(
        batch_size=stream.batch_size,
        passages=stream.passages,
        max_context_tokens=stream.max_context_tokens,
        max_question_tokens=_QUESTION_TOKENS,
        augment=_AUGMENTED_SHARE,
        no_answer=True,
        negatives=0.0,
        seed=seed,
    )
    sources = [(name, labelled_examples(name, data, work)) for name in stream.sets]
    return BatchMaker(Mixture(sources, list(stream.sets.values())), vocabulary, settings)


def batches(
    streams: dict[str, Stream], vocabulary: Vocabulary, data: Path, work: Path, seed: int, steps: range
) -> Iterator[tuple[str, Batch]]:
    """The stream's name and the batch for each step. They depend only on the seed and the step."""
    makers = {
        name: _batch_maker(stream, vocabulary, data, work, len(streams) * seed + number)
        for number, (name, stream) in enumerate(streams.items())
    }
    shares = np.array([stream.share for stream in streams.values()])
    taken = np.zeros(len(streams), int)
    for step in range(steps.stop):
        furthest_behind = np.argmin((taken + 0.5) / shares)
        name = list(streams)[furthest_behind]
        epoch, index = divmod(int(taken[furthest_behind]), len(makers[name]))
        taken[furthest_behind] += 1
        if step in steps:
            if makers[name].epoch != epoch:
                makers[name].start_epoch(epoch)
            yield name, makers[name].batch(index)
