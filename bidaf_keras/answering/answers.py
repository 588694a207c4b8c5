"""Answers, as users get them."""

import re
from dataclasses import dataclass, field
from typing import Any

from bidaf_keras.answering.candidates import Candidate
from bidaf_keras.answering.scores import score
from bidaf_keras.documents.document import Document
from bidaf_keras.retrieval.retriever import Copy
from bidaf_keras.runtimes.runtime import Runtime

# Quotes, and the marks of emphasis and code, are passed over.
_WORD_OR_MARK = re.compile(r"""[^\W_]+|[^\s\\*_`'"‘’“”]""")


@dataclass(frozen=True)
class Mention:
    """Another place that gives an answer. Its fields mean what an `Answer`'s do."""

    source: str | None
    document: int
    start: int
    end: int
    page: int | None
    heading: str | None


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
        also_in: The other places that give the same answer, among the passages that were read and their copies.
        metadata: A copy of the `metadata` of the Document that holds the answer.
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
    also_in: tuple[Mention, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)


def no_answer() -> Answer:
    return Answer("", 0.0, 0, 0)


def to_answers(candidates: list[Candidate], runtime: Runtime, min_score: float) -> list[Answer]:
    """The candidates that reach `min_score`, or else "no answer"."""
    answers: list[Answer] = []
    ceiling = 1.0  # the order is the model's, so a later answer never scores above an earlier one
    for candidate in candidates:
        ceiling = chance = min(score(candidate.evidence, runtime.calibration), ceiling)
        if chance < min_score or (runtime.config.no_answer and candidate.evidence.logit <= 0):
            break
        answers.append(_answer(candidate, chance))
    return answers or [no_answer()]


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
        also_in=_mentions(candidate),
        metadata=dict(document.metadata),
    )


def _mentions(candidate: Candidate) -> tuple[Mention, ...]:
    mentions = []
    for span in (candidate.found, *candidate.votes):
        passage = span.reading.passage
        if span is not candidate.found:
            mentions.append(_mention(passage.document, passage.position, span.start, span.end))
        for copy in span.reading.hit.copies:
            if bounds := _find_in_copy(passage.document.text[span.start : span.end], copy):
                mentions.append(_mention(copy.document, copy.position, *bounds))
    return tuple(dict.fromkeys(mentions))


def _mention(document: Document, position: int, start: int, end: int) -> Mention:
    place = document.places.of(start, end)
    return Mention(document.source, position, start, end, place.page, place.heading)


def _find_in_copy(answer: str, copy: Copy) -> tuple[int, int] | None:
    """A copy in another format may have other markup and line breaks between the answer's words."""
    wanted = _WORD_OR_MARK.findall(answer)
    matches = list(_WORD_OR_MARK.finditer(copy.document.text, copy.start, copy.end))
    words = [match.group() for match in matches]
    for first in range(len(words)):
        if wanted and words[first : first + len(wanted)] == wanted:
            return matches[first].start(), matches[first + len(wanted) - 1].end()
    return None
