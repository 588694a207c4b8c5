"""Stores each set's wrong passages, the ranker's scores on the manuals, and the span teacher's labels on SQuAD."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.peer import Transformer
from benchmarks.peer_graphs import write_stage
from bidaf_keras import read_examples
from scripts.training_data.sets import LABELLED_SQUAD, QuestionSet, in_steps, load_set, save_labels
from scripts.training_data.wrong_passages import NO_PASSAGE, wrong_passages

# Questions that come round more often in training get more wrong passages.
_WRONG_PASSAGES = {"manuals": 3, "squad": 2, "people": 2, "tables": 2}
_TEACHER_SLOTS = 8
_RANKER_PIECES = 200


def ranker_scores(asked: QuestionSet, wrong: np.ndarray, work: Path) -> np.ndarray:
    """For each question's own passage, and then its wrong ones."""
    groups = np.column_stack([[question.passage for question in asked.questions], wrong])
    ranker = Transformer(write_stage("reranker", work), most_pieces=_RANKER_PIECES)

    def score(place: tuple[int, int]) -> float:
        _, [logits] = ranker.run(asked.questions[place[0]].text, asked.passages[groups[place]])
        return logits[0]

    scores = np.zeros(groups.shape)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        scores[groups != NO_PASSAGE] = list(threads.map(score, zip(*np.nonzero(groups != NO_PASSAGE), strict=True)))
    return scores


def span_labels(path: Path, asked: QuestionSet) -> dict[str, np.ndarray]:
    labels = [example.teacher for example in read_examples(path) if example.teacher is not None]
    if len(labels) != len(asked.questions):
        raise SystemExit(f"{path} has labels for {len(labels):,} of the {len(asked.questions):,} questions.")
    offsets = np.array([one.offsets[:, :_TEACHER_SLOTS] for one in labels], np.uint16)
    logits = np.array([one.logits[:, :_TEACHER_SLOTS] for one in labels], np.float32)
    return {"offsets": offsets, "logits": in_steps(logits - logits[:, :, :1])}


def label(name: str, data: Path, work: Path) -> None:
    asked = load_set(name, data, work)
    labels = {"wrong_passages": wrong_passages(asked, _WRONG_PASSAGES[name])}
    if name == "squad":
        labels |= span_labels(work / LABELLED_SQUAD, asked)
    if name == "manuals":  # elsewhere a wrong passage seldom answers in other words
        labels["ranker_scores"] = in_steps(ranker_scores(asked, labels["wrong_passages"], work))
    save_labels(labels, name, work)
    print(f"{name}: {len(asked.questions):,} questions", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK", help=f"has {LABELLED_SQUAD}, from `bidaf label`")
    arguments = parser.parse_args()
    for name in _WRONG_PASSAGES:
        label(name, arguments.data, arguments.work)


if __name__ == "__main__":
    main()
