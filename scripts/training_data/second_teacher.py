"""Makes the set `squad-relabelled`: SQuAD, with a stronger and slower span teacher on its hardest questions.

Where the first teacher is sure of the gold answer, a stronger one would say much the same. Many of the hardest
have a gold answer with odd edges, so they should not come round more often than the others.
"""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import transformers

from benchmarks.peer import Transformer
from benchmarks.peer_graphs import write_int8_graph
from scripts.training_data.sets import LOGIT_STEP, in_steps, load_labels, load_set, save_labels

TEACHER = "deepset/tinyroberta-squad2"


def gold_probabilities(labels: dict[str, np.ndarray], gold: np.ndarray) -> np.ndarray:
    """What the teacher gives each question's (start, end) in `gold`."""
    weights = np.exp(LOGIT_STEP * labels["logits"])  # (questions, 2, slots)
    is_gold = labels["offsets"] == gold[:, :, None]
    return ((weights * is_gold).sum(axis=2) / weights.sum(axis=2)).prod(axis=1)


def likeliest_edges(teacher: Transformer, question: str, passage: str, slots: int) -> tuple[np.ndarray, np.ndarray]:
    """The offsets and logits of the likeliest starts and ends, each (2, slots)."""
    pieces, outputs = teacher.run(question, passage)
    in_passage = [sequence == 1 for sequence in pieces.sequence_ids]
    offsets, logits = np.array(pieces.offsets)[in_passage].T, np.array(outputs)[:, in_passage]
    best = np.argsort(-logits, axis=1)[:, :slots]
    return np.take_along_axis(offsets, best, axis=1), np.take_along_axis(logits, best, axis=1)


def relabel(data: Path, work: Path, count: int) -> None:
    asked, labels = load_set("squad", data, work), load_labels("squad", work)
    gold = np.array([question.answer for question in asked.questions])
    before = gold_probabilities(labels, gold)
    hardest = np.argsort(before, kind="stable")[:count]
    teacher = Transformer(write_int8_graph(TEACHER, transformers.AutoModelForQuestionAnswering, work / "teacher"))

    def label(row: int) -> None:
        question, slots = asked.questions[row], labels["logits"].shape[2]
        labels["offsets"][row], logits = likeliest_edges(
            teacher, question.text, asked.passages[question.passage], slots
        )
        labels["logits"][row] = in_steps(logits - logits[:, :1])

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(label, hardest))
    save_labels(labels, "squad-relabelled", work)
    means = (probabilities[hardest].mean() for probabilities in (before, gold_probabilities(labels, gold)))
    print("The gold answers' mean probability goes from {:.2f} to {:.2f}.".format(*means))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK", help="has the files of label_questions.py")
    parser.add_argument("--questions", type=int, default=12_000, help="how many to label again")
    arguments = parser.parse_args()
    relabel(arguments.data, arguments.work, arguments.questions)


if __name__ == "__main__":
    main()
