"""Fits the weights in documents/ranking.py on the tuning questions, and says how often the ranking finds the answer."""

import argparse
import dataclasses
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks import manuals, question_sets
from bidaf_keras import Document, Example
from bidaf_keras.data.alignment import locate_answer
from bidaf_keras.documents import ranking
from bidaf_keras.documents.collection import index_of
from bidaf_keras.documents.document import prepared
from bidaf_keras.documents.layout import Kind, one_line
from bidaf_keras.documents.spelling import corrected
from bidaf_keras.text.tokens import Tokenized

Asked = tuple[Example, list[Document]]
Listed = tuple[np.ndarray, np.ndarray]  # a short list's (passages, signs), and which passages hold the answer

_RIDGE = 0.002


def tuning_questions(data: Path, manuals_folder: Path) -> dict[str, list[Asked]]:
    document = cache(Document)
    sets = {name: question_sets.whole_documents(data, name).tuning for name in question_sets.DOCUMENT_SETS}
    sets["squad"] = question_sets.on_whole_articles(question_sets.squad(data).tuning)[::4]
    asked = {name: [(one, [document(one.context)]) for one in examples] for name, examples in sets.items()}
    trials = [trial for form in manuals.FORMS for trial in manuals.trials(manuals_folder, form, is_tuning=True)]
    asked["manuals"] = [(trial.example, [trial.own_file]) for trial in trials]
    asked["manuals, folder"] = [(trial.example, trial.folder) for trial in trials]
    asked["an FAQ's own questions"] = list(
        _own_questions(manuals.read(manuals_folder, "text")["debian-faq"]["debian-faq"])
    )
    return asked


def _own_questions(faq: Document) -> Iterator[Asked]:
    """Each heading that asks something. Its answer is the first word beneath it."""
    prose = prepared(faq).prose
    assert prose.offsets is not None
    for heading, body in pairwise(prose.parts):
        title = one_line(prose.text[heading.start : heading.end])
        if heading.kind is Kind.HEADING and body.kind is not Kind.HEADING and title.endswith("?"):
            start, end = prose.offsets.covering(body.start, body.start + 8)
            yield Example(title.partition(" ")[2], "", (faq.text[start:end],), (start,)), [faq]


def short_lists(questions: list[Asked]) -> Iterator[Listed]:
    for example, documents in questions:
        index = index_of(documents)
        numbers, signs = ranking.short_list(corrected(Tokenized.of(example.question), index), index)
        owners = index.first_passages.searchsorted(numbers, side="right") - 1
        places = zip(owners, numbers - index.first_passages[owners], strict=True)
        yield np.array(signs).T, np.array([_holds(documents[owner], number, example) for owner, number in places])


def _holds(document: Document, number: int, example: Example) -> bool:
    prose = prepared(document).prose
    start, end = prepared(document).split.bounds[number].tolist()
    if not example.answer_starts:
        return manuals.holds(prose.text[start:end], example)
    start, end = prose.offsets.covering(start, end) if prose.offsets else (start, end)
    place = locate_answer(dataclasses.replace(example, context=document.text))
    return place is not None and start <= (place.start + place.end) // 2 < end


def fit(sets: list[list[Listed]]) -> np.ndarray:
    """Makes the passages that hold the answer likely under a softmax of the scores. Each set counts by its size's root."""
    usable = [(signs, holds, len(lists) ** -0.5) for lists in sets for signs, holds in lists if holds.any()]
    total = sum(share for _, _, share in usable)
    weights = np.zeros(len(ranking.Signs._fields))
    for _ in range(25):
        gradient, curvature = _RIDGE * weights, _RIDGE * np.eye(len(weights))
        for signs, holds, share in usable:
            scores = signs @ weights
            chances = np.exp(scores - np.logaddexp.reduce(scores))
            centred = signs - chances @ signs
            gradient -= share / total * chances[holds] @ centred[holds] / chances[holds].sum()
            curvature += share / total * (centred.T * chances) @ centred
        weights -= 0.7 * np.linalg.solve(curvature, gradient)
    return weights


def print_recall(sets: dict[str, list[Listed]], weights: np.ndarray) -> None:
    print(f"\n{dict(zip(ranking.Signs._fields, weights.round(2).tolist(), strict=True))}")
    print("| Set | Best passage | Best three | Best eight | Short list |")
    for name, lists in sets.items():
        ordered = [holds[np.argsort(-signs @ weights, kind="stable")] for signs, holds in lists]
        shares = [np.mean([holds[:count].any() for holds in ordered]) for count in (1, 3, 8, None)]
        print(f"| {name} |", " | ".join(f"{share:.1%}" for share in shares), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="as for question_sets.py")
    parser.add_argument("manuals", type=Path, help="as for manuals.py")
    arguments = parser.parse_args()
    sets = {
        name: list(short_lists(asked)) for name, asked in tuning_questions(arguments.data, arguments.manuals).items()
    }
    bm25_alone = np.eye(len(ranking.WEIGHTS))[0]
    for weights in (bm25_alone, ranking.WEIGHTS, fit(list(sets.values()))):
        print_recall(sets, weights)


if __name__ == "__main__":
    main()
