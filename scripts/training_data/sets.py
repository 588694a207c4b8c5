"""The question sets that the bundled models learn from, by passage and article."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bidaf_keras.support.atomic import new_file

PEOPLES_SETS = (
    *("nq", "nqmore", "tydiqa", "fairytaleqa", "sleepqa", "tweetqa", "selqa"),
    *("doc2dial", "doqa", "qasper", "tatqa", "cuad", "omosqa", "dolly"),
)

# Within the folder of work.
DEBIAN_MANUALS = "debian-manuals.json.gz"
OFFICE_TABLES = "office-tables.json"
LABELLED_SQUAD = "squad-labelled.jsonl"
LOGIT_STEP = 0.125  # logits and scores are stored as small multiples of this, which compress well


class Question(NamedTuple):
    text: str
    passage: int
    answer: tuple[int, int] | None  # where in the passage, if it is there


@dataclass
class QuestionSet:
    passages: list[str]
    articles: list[range]  # of passages. A question's wrong passages come from its own article.
    questions: list[Question]

    def add(self, paragraphs: list[dict[str, Any]]) -> None:
        """Add an article from SQuAD's layout."""
        self.articles.append(range(len(self.passages), len(self.passages) + len(paragraphs)))
        for paragraph in paragraphs:
            for asked in paragraph["qas"]:
                span = _span(asked["answers"][0]) if asked["answers"] else None
                self.questions.append(Question(asked["question"], len(self.passages), span))
            self.passages.append(paragraph["context"])


def _span(answer: dict[str, Any]) -> tuple[int, int]:
    return answer["answer_start"], answer["answer_start"] + len(answer["text"])


def in_steps(values: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(values / LOGIT_STEP), -127, 127).astype(np.int8)


def load_labels(name: str, work: Path) -> dict[str, np.ndarray]:
    with np.load(work / f"{name}-labels.npz") as stored:
        return dict(stored)


def save_labels(labels: dict[str, np.ndarray], name: str, work: Path) -> None:
    with new_file(work / f"{name}-labels.npz") as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **labels)


def read_json(path: Path) -> Any:
    data = path.read_bytes()
    return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)


def write_json(value: Any, path: Path) -> None:
    data = json.dumps(value).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)


def _by_article(*paths: Path) -> QuestionSet:
    questions = QuestionSet([], [], [])
    for path in paths:
        for article in read_json(path)["data"]:
            questions.add(article["paragraphs"])
    return questions


def _by_file(*paths: Path) -> QuestionSet:
    """For sets whose articles are too short to give wrong passages."""
    questions = QuestionSet([], [], [])
    for path in paths:
        questions.add([paragraph for article in read_json(path)["data"] for paragraph in article["paragraphs"]])
    return questions


def load_set(name: str, data: Path, work: Path) -> QuestionSet:
    match name:
        case "squad":
            return _by_article(data / "squad/train-v1.1.json.gz")
        case "manuals":
            return _by_article(data / "manuals/train.json.gz", work / DEBIAN_MANUALS)
        case "tables":
            return _by_file(work / OFFICE_TABLES)
        case "people":
            return _by_file(*(data / f"more/{one}-train.json.gz" for one in PEOPLES_SETS))
    raise ValueError(f"There is no set {name}.")
