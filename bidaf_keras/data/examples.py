"""One question about one text."""

from dataclasses import dataclass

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
    """

    question: str
    context: str
    answers: tuple[str, ...] | None = None
    answer_starts: tuple[int | None, ...] = ()
    id: str = ""
    title: str = ""
    teacher: TeacherLabels | None = None
    file: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.answers, str):
            raise TypeError(f"`answers` must be a tuple of strings. Received: answers={self.answers!r}")
