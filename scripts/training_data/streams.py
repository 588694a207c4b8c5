"""Endless streams of batches. Each is made by a process of its own, so that the GPU never waits for Python."""

import itertools
import multiprocessing
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bidaf_keras import Example, Vocabulary, read_examples
from bidaf_keras.data.sampling import Mixture
from bidaf_keras.fitting.batch_maker import BatchMaker, BatchSettings
from scripts.training_data.labelled_examples import labelled_examples
from scripts.training_data.sets import labels_file

_UNANSWERABLE = "squad/train-v2.0-unanswerable.json.gz"
_WAITING_BATCHES = 6
_QUESTION_TOKENS = 32
_AUGMENTED_SHARE = 0.2


class Stream(NamedTuple):
    sets: dict[str, int]  # each one's share of the stream's questions
    share: int  # of all steps
    batch_size: int
    passages: int
    max_context_tokens: int = 240


def _examples(name: str, data: Path, work: Path) -> list[Example]:
    if name == "unanswerable":
        return read_examples(data / _UNANSWERABLE)
    while not labels_file(name, work).exists():  # the teachers may still be at work
        time.sleep(0.2)
    return labelled_examples(name, data, work)


def _fill(queue: Any, stream: Stream, vocabulary: Vocabulary, data: Path, work: Path) -> None:
    settings = BatchSettings(
        batch_size=stream.batch_size,
        passages=stream.passages,
        max_context_tokens=stream.max_context_tokens,
        max_question_tokens=_QUESTION_TOKENS,
        augment=_AUGMENTED_SHARE,
        no_answer=True,
        negatives=0.0,
        seed=0,
    )
    sources = [(name, _examples(name, data, work)) for name in stream.sets]
    maker = BatchMaker(Mixture(sources, list(stream.sets.values())), vocabulary, settings)
    for next_epoch in itertools.count(1):
        for index in range(len(maker)):
            inputs, labels, weights = maker.batch(index)
            # As bytes, the characters are a quarter of the size on their way between processes.
            inputs |= {name: array.astype(np.uint8) for name, array in inputs.items() if name.endswith("_chars")}
            queue.put((inputs, labels, weights))
        maker.start_epoch(next_epoch)


class Streams:
    """Make this before the GPU is used, since it forks."""

    def __init__(self, streams: dict[str, Stream], vocabulary: Vocabulary, data: Path, work: Path) -> None:
        context = multiprocessing.get_context("fork")
        self._streams = streams
        self._queues = {name: context.Queue(_WAITING_BATCHES) for name in streams}
        for name, stream in streams.items():
            context.Process(
                target=_fill, args=(self._queues[name], stream, vocabulary, data, work), daemon=True
            ).start()

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        """Names with batches. The streams that have a batch ready take turns by their shares."""
        credit = dict.fromkeys(self._streams, 0)
        while True:
            ready = {name: one.share for name, one in self._streams.items() if not self._queues[name].empty()}
            if not ready:
                time.sleep(0.05)
                continue
            for name, share in ready.items():
                credit[name] += share
            chosen = max(ready, key=credit.__getitem__)
            credit[chosen] -= sum(ready.values())
            yield chosen, self._queues[chosen].get()
