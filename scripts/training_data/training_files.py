"""Joins each set with its teachers' labels, into a file for `bidaf train` in SQuAD's layout."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from scripts.training_data.sets import LABELS, LOGIT_STEP, Question, load_set, write_json
from scripts.training_data.wrong_passages import NO_PASSAGE

SETS = ("generated", "manuals", "tables", "squad", "people")


def stored_labels(name: str, work: Path) -> dict[str, np.ndarray]:
    with np.load(work / LABELS / f"{name}.npz") as stored:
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


def span_labels(
    question: Question, passage: str, offsets: list[list[int]], logits: list[list[float]]
) -> dict[str, Any]:
    """The gold answer if there is one, and the teacher's unless it points elsewhere."""
    if question.is_unanswerable:
        return {"answers": []}
    teacher = {"format_version": 1, "start_offsets": offsets[0], "end_offsets": offsets[1]}
    teacher |= {"start_logits": logits[0], "end_logits": logits[1]}
    if question.answer is None:
        return {"teacher": teacher}
    start, end = question.answer
    gold = {"answers": [{"text": passage[start:end], "answer_start": start}]}
    teacher_agrees = offsets[0][0] < end and offsets[1][0] > start
    return gold | {"teacher": teacher} if teacher_agrees else gold


def write_set(name: str, data: Path, work: Path, weights: np.ndarray) -> None:
    asked, labels = load_set(name, data, work), stored_labels(name, work)
    offsets, logits = labels["offsets"].tolist(), (LOGIT_STEP * labels["logits"]).tolist()
    scores = (both_scores(labels) @ weights).round(2).tolist() if "reader_scores" in labels else None
    paragraphs: list[dict[str, Any]] = [{"context": passage, "qas": []} for passage in asked.passages]
    for row, (number, wrong) in enumerate(zip(labels["questions"], labels["wrong_passages"].tolist(), strict=True)):
        question = asked.questions[number]
        negatives = [passage for passage in wrong if passage != NO_PASSAGE]
        record = {"question": question.text, "negatives": negatives}
        if scores:
            record["passage_scores"] = scores[row][: 1 + len(negatives)]
        record |= span_labels(question, asked.passages[question.passage], offsets[row], logits[row])
        paragraphs[question.passage]["qas"].append(record)
    write_json({"data": [{"title": name, "paragraphs": paragraphs}]}, work / f"{name}.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    weights = teacher_weights(arguments.work)
    print(f"A passage's score is {weights[0]:.2f} of the reader's and {weights[1]:.2f} of the ranker's.")
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(write_set, data=arguments.data, work=arguments.work, weights=weights), SETS))


if __name__ == "__main__":
    main()
