"""Joins a set's questions with its teachers' labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bidaf_keras import Example
from bidaf_keras.data.examples import TeacherLabels
from scripts.training_data.sets import LOGIT_STEP, Question, labels_file, load_set
from scripts.training_data.wrong_passages import NO_PASSAGE

# The ranker does not know which passage a question was written on, and that is evidence too.
_OWN_PASSAGE_BONUS = 3.0


def stored_labels(name: str, work: Path) -> dict[str, np.ndarray]:
    with np.load(labels_file(name, work)) as stored:
        return dict(stored)


def both_scores(labels: dict[str, np.ndarray]) -> np.ndarray:
    """(questions, passages, 2): the reader's and the ranker's."""
    return LOGIT_STEP * np.stack([labels["reader_scores"], labels["ranker_scores"]], axis=2)


def teacher_weights(work: Path) -> np.ndarray:
    """The mix of the two scores under which the right passages of the manuals' dev set are likeliest."""
    labels = stored_labels("manuals-dev", work)
    scores = both_scores(labels)[(labels["wrong_passages"] != NO_PASSAGE).all(axis=1)]
    grid = [np.array([reader, ranker]) for reader in np.arange(0, 2, 0.05) for ranker in np.arange(0, 1, 0.05)]

    def loss(weights: np.ndarray) -> float:
        mixed = scores @ weights
        return float(np.mean(np.logaddexp.reduce(mixed, axis=1) - mixed[:, 0]))

    return min(grid, key=loss)


def _passage_scores(labels: dict[str, np.ndarray], work: Path) -> list[list[float]] | None:
    if "reader_scores" in labels:
        return (both_scores(labels) @ teacher_weights(work)).tolist()
    if "ranker_scores" not in labels:
        return None
    scores = LOGIT_STEP * labels["ranker_scores"]
    scores[:, 0] += _OWN_PASSAGE_BONUS
    return scores.tolist()


def _span_labels(labels: dict[str, np.ndarray], row: int) -> TeacherLabels | None:
    if "offsets" not in labels:
        return None
    return TeacherLabels(labels["offsets"][row].astype(np.int32), LOGIT_STEP * labels["logits"][row].astype(np.float32))


def _with_span_labels(example: Example, question: Question, teacher: TeacherLabels | None) -> Example:
    """The gold answer if there is one, and the teacher's unless it points elsewhere."""
    if question.is_unanswerable:
        return replace(example, answers=())
    if question.answer is None:
        return replace(example, teacher=teacher)
    start, end = question.answer
    agrees = teacher is not None and teacher.offsets[0, 0] < end and teacher.offsets[1, 0] > start
    answer = example.context[start:end]
    return replace(example, answers=(answer,), answer_starts=(start,), teacher=teacher if agrees else None)


def labelled_examples(name: str, data: Path, work: Path) -> list[Example]:
    asked, labels = load_set(name, data, work), stored_labels(name, work)
    scores = _passage_scores(labels, work)
    examples = []
    for row, (number, wrong) in enumerate(zip(labels["questions"], labels["wrong_passages"].tolist(), strict=True)):
        question = asked.questions[number]
        negatives = tuple(asked.passages[passage] for passage in wrong if passage != NO_PASSAGE)
        passage_scores = tuple(scores[row][: 1 + len(negatives)]) if scores else ()
        context = asked.passages[question.passage]
        example = Example(question.text, context, negatives=negatives, passage_scores=passage_scores)
        examples.append(_with_span_labels(example, question, _span_labels(labels, row)))
    return examples
