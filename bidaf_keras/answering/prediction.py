"""Answers a whole data set."""

import logging
from collections.abc import Iterator, Sequence

from bidaf_keras.answering.reader import Reader
from bidaf_keras.answering.requests import tokenize_question
from bidaf_keras.data.examples import Example
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.progress import Progress
from bidaf_keras.text.tokens import is_blank

_log = logging.getLogger(__name__)


def problem(example: Example) -> str | None:
    """Why the reader would refuse this example, if it would."""
    try:
        tokenize_question(example.question)
    except BiDAFError as error:
        return str(error)
    return "The context is blank." if is_blank(example.context) else None


def predict(reader: Reader, examples: Sequence[Example], min_score: float = 0.0) -> list[str]:
    """One answer an example. One that cannot be asked is reported and gets "", so the others are not lost."""
    problems = [problem(example) for example in examples]
    for cause in dict.fromkeys(filter(None, problems)):
        first = examples[problems.index(cause)]
        _log.warning(f"No answer for {problems.count(cause):,} of the questions, first for id {first.id!r}. {cause}")
    usable = [example for example, cause in zip(examples, problems, strict=True) if cause is None]

    with Progress("Answering", len(usable)) as bar:

        def pairs() -> Iterator[tuple[str, str]]:
            for done, example in enumerate(usable):
                bar.update(done)
                yield example.question, example.context

        answers = iter(reader.answer_many(pairs(), min_score=min_score))
    return ["" if cause else next(answers).answer for cause in problems]
