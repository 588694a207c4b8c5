"""Answers a whole data set."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from bidaf_keras.answering.problems import problem, question_problem
from bidaf_keras.answering.reader import Reader
from bidaf_keras.answering.requests import Context
from bidaf_keras.data.examples import Example, with_heading
from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.collection import Collection
from bidaf_keras.support.progress import Progress

_log = logging.getLogger(__name__)


def predict(reader: Reader, examples: Sequence[Example], min_score: float = 0.0) -> list[str]:
    """One answer an example. One that cannot be asked is reported and gets "", so the others are not lost."""
    if reader.finder.runtime.config.headings:
        examples = list(map(with_heading, examples))
    problems = [question_problem(example) if example.file else problem(example) for example in examples]
    # The questions on a file are asked together, so that it is read once and need not be kept.
    order = sorted((place for place, cause in enumerate(problems) if not cause), key=lambda place: examples[place].file)
    asked: list[int] = []

    with Progress("Answering", len(order)) as bar:

        def pairs() -> Iterator[tuple[str, Context]]:
            for file, places in groupby(order, lambda place: examples[place].file):
                documents, cause = _read(file) if file else (None, None)
                for place in places:
                    problems[place] = cause
                    if not cause:
                        bar.update(len(asked))
                        asked.append(place)
                        yield examples[place].question, documents or examples[place].context

        answers = reader.answer_many(pairs(), min_score=min_score)

    for cause, count in Counter(filter(None, problems)).items():
        first = examples[problems.index(cause)]
        _log.warning(f"No answer for {count:,} of the questions, first for id {first.id!r}. {cause}")
    by_place = {place: answer.answer for place, answer in zip(asked, answers, strict=True)}
    return [by_place.get(place, "") for place in range(len(examples))]


def _read(file: str) -> tuple[Collection | None, str | None]:
    """A file's or folder's documents, or why there are none."""
    try:
        return Collection.from_paths(file), None
    except BiDAFError as error:
        return None, str(error)
