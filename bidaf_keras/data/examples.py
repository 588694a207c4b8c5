"""One question about one text."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, slots=True, eq=False)
class TeacherLabels:
    """A teacher's likeliest word pieces. Row 0 is for the answer's start and row 1 for its end."""

    offsets: np.ndarray  # (2, K): a start piece's first character, an end piece's exclusive end
    logits: np.ndarray  # (2, K)


@dataclass(frozen=True, slots=True)
class Example:
    """A question and its context.

    Attributes:
        answers: Every accepted answer. Empty if the context has none; None if the example is unlabelled.
        answer_starts: Each answer's offset in code points. May be left out, or None where it is unknown.
        title: The article that the context is from, if known.
        file: The path of the document to read, where a data set names one. `context` is then empty.
        heading: Where the context stands, as "page > heading". A model with `headings` reads it first.
        negatives: Passages that do not answer the question, for training with several `passages` a question.
        passage_scores: A teacher's log-odds for the context and then for each of the negatives, if it gave any.
    """

    question: str
    context: str
    answers: tuple[str, ...] | None = None
    answer_starts: tuple[int | None, ...] = ()
    id: str = ""
    title: str = ""
    teacher: TeacherLabels | None = None
    file: str = ""
    heading: str = ""
    negatives: tuple[str, ...] = ()
    passage_scores: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if isinstance(self.answers, str):
            raise TypeError(f"`answers` must be a tuple of strings. Received: answers={self.answers!r}")
        if isinstance(self.negatives, str):
            raise TypeError(f"`negatives` must be a tuple of strings. Received: negatives={self.negatives!r}")
        if self.passage_scores and len(self.passage_scores) != 1 + len(self.negatives):
            raise ValueError("`passage_scores` needs one number for the context and one for each of the negatives.")


def with_heading(example: Example) -> Example:
    """The example as a model with `headings` reads it: its heading becomes the first line of its context."""
    if not example.heading.strip() or not example.context.strip():
        return example
    line = " ".join(example.heading.split()) + "\n"
    starts = tuple(start if start is None or start < 0 else start + len(line) for start in example.answer_starts)
    teacher = example.teacher and TeacherLabels(example.teacher.offsets + len(line), example.teacher.logits)
    return replace(example, context=line + example.context, answer_starts=starts, teacher=teacher, heading="")
