"""Joins a set's questions with their wrong passages and their teachers' labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bidaf_keras import Example, read_examples
from bidaf_keras.data.examples import TeacherLabels
from scripts.training_data.sets import LOGIT_STEP, Question, load_labels, load_set
from scripts.training_data.wrong_passages import NO_PASSAGE

# The ranker does not know which passage a question was written on, and that is evidence too.
_OWN_PASSAGE_BONUS = 3.0


def _passage_scores(labels: dict[str, np.ndarray], row: int, passages: int) -> tuple[float, ...]:
    if "ranker_scores" not in labels:
        return ()
    own, *others = (LOGIT_STEP * labels["ranker_scores"][row, :passages]).tolist()
    return own + _OWN_PASSAGE_BONUS, *others


def _span_labels(labels: dict[str, np.ndarray], row: int) -> TeacherLabels | None:
    if "offsets" not in labels:
        return None
    return TeacherLabels(labels["offsets"][row].astype(np.int32), LOGIT_STEP * labels["logits"][row].astype(np.float32))


def _with_answer(example: Example, question: Question, teacher: TeacherLabels | None) -> Example:
    """The gold answer if there is one, and the teacher's unless it points elsewhere."""
    if question.answer is None:
        return replace(example, answers=())
    start, end = question.answer
    agrees = teacher is not None and teacher.offsets[0, 0] < end and teacher.offsets[1, 0] > start
    answer = example.context[start:end]
    return replace(example, answers=(answer,), answer_starts=(start,), teacher=teacher if agrees else None)


def labelled_examples(name: str, data: Path, work: Path) -> list[Example]:
    if name == "unanswerable":
        return read_examples(data / "squad/train-v2.0-unanswerable.json.gz")
    asked, labels = load_set(name, data, work), load_labels(name, work)
    examples = []
    for row, (question, wrong) in enumerate(zip(asked.questions, labels["wrong_passages"].tolist(), strict=True)):
        negatives = tuple(asked.passages[passage] for passage in wrong if passage != NO_PASSAGE)
        scores = _passage_scores(labels, row, 1 + len(negatives))
        example = Example(question.text, asked.passages[question.passage], negatives=negatives, passage_scores=scores)
        examples.append(_with_answer(example, question, _span_labels(labels, row)))
    return examples
