"""Answers, as users get them."""

from dataclasses import dataclass

from bidaf_keras.answering.candidates import Candidate
from bidaf_keras.answering.scores import score
from bidaf_keras.documents.document import prepared
from bidaf_keras.runtimes.runtime import Runtime


@dataclass(frozen=True)
class Answer:
    """A span of the context: `context[start:end] == answer`. No answer is "" with a score and offsets of 0.

    Attributes:
        score: From 0 to 1, the estimated chance that the answer is right.
        source: The `source` of the Document that holds the answer, if it has one.
        sentence: The sentence around the answer, which begins at `sentence_start` in the same text.
    """

    answer: str
    score: float
    start: int
    end: int
    source: str | None = None
    sentence: str = ""
    sentence_start: int = 0


NO_ANSWER = Answer("", 0.0, 0, 0)


def to_answers(candidates: list[Candidate], runtime: Runtime, min_score: float) -> list[Answer]:
    """The candidates that reach `min_score`, or else "no answer"."""
    answers: list[Answer] = []
    ceiling = 1.0  # the order is the model's, so a later answer never scores above an earlier one
    for candidate in candidates:
        ceiling = chance = min(score(candidate.evidence, runtime.calibration), ceiling)
        if chance < min_score or (runtime.config.no_answer and candidate.evidence.logit <= 0):
            break
        document = candidate.passage.document
        first, last = prepared(document).sentence(candidate.start, candidate.end)
        sentence = document.text[first:last]
        answers.append(Answer(candidate.text, chance, candidate.start, candidate.end, document.source, sentence, first))
    return answers or [NO_ANSWER]
