"""Answers, as users get them."""

from dataclasses import dataclass

from bidaf_keras.answering.candidates import Candidate
from bidaf_keras.answering.scores import score
from bidaf_keras.runtimes.runtime import Runtime


@dataclass(frozen=True)
class Answer:
    """A span of the context: `text[start:end] == answer`. No answer is "" with a score and offsets of 0.

    Attributes:
        score: From 0 to 1, the estimated chance that the answer is right.
        source: The `source` of the Document that holds the answer, if it has one.
        sentence: The sentence around the answer, which begins at `sentence_start` in the same text.
        page: The page that the answer begins on, counted from 1, where the document has pages.
        heading: The nearest heading above the answer, if there is one.
        document: Which text holds the answer: its position in the list that was asked, or in a Collection's
            `documents`. It is 0 for a single text.
    """

    answer: str
    score: float
    start: int
    end: int
    source: str | None = None
    sentence: str = ""
    sentence_start: int = 0
    page: int | None = None
    heading: str | None = None
    document: int | None = None


NO_ANSWER = Answer("", 0.0, 0, 0)


def to_answers(candidates: list[Candidate], runtime: Runtime, min_score: float) -> list[Answer]:
    """The candidates that reach `min_score`, or else "no answer"."""
    answers: list[Answer] = []
    ceiling = 1.0  # the order is the model's, so a later answer never scores above an earlier one
    for candidate in candidates:
        ceiling = chance = min(score(candidate.evidence, runtime.calibration), ceiling)
        if chance < min_score or (runtime.config.no_answer and candidate.evidence.logit <= 0):
            break
        answers.append(_answer(candidate, chance))
    return answers or [NO_ANSWER]


def _answer(candidate: Candidate, chance: float) -> Answer:
    document = candidate.passage.document
    place = document.places.of(candidate.start, candidate.end)
    return Answer(
        answer=candidate.text,
        score=chance,
        start=candidate.start,
        end=candidate.end,
        source=document.source,
        sentence=document.text[place.sentence_start : place.sentence_end],
        sentence_start=place.sentence_start,
        page=place.page,
        heading=place.heading,
        document=candidate.passage.position,
    )
