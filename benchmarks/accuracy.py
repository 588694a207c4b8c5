"""How right the reader is on paragraphs and whole documents, and what its score is worth. Prints Markdown tables."""

import argparse
import dataclasses
import random
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import question_sets
from bidaf_keras import Collection, Example, Reader, read_examples
from bidaf_keras.answering.calibration import RIGHT_FROM_F1
from bidaf_keras.data.augmentation import keywords_only, with_typo
from bidaf_keras.data.scoring import score_answer

_OFF_TOPIC_QUESTIONS = 500


class Results(NamedTuple):
    """One value a question in each."""

    exact_match: np.ndarray
    f1: np.ndarray
    score: np.ndarray
    words: np.ndarray

    def row(self, name: str) -> str:
        shares = (self.exact_match, self.f1, self.f1 >= RIGHT_FROM_F1)
        cells = " | ".join(f"{100 * share.mean():.1f}" for share in shares)
        return f"| {name} | {len(self.f1):,} | {cells} | {self.words.mean():.1f} |"


def measure(reader: Reader, examples: list[Example], folder: Collection | None = None) -> Results:
    answers = reader.answer_many((example.question, folder or example.context) for example in examples)
    rows = [
        (*score_answer(found.answer, example), found.score, len(found.answer.split()))
        for found, example in zip(answers, examples, strict=True)
    ]
    return Results(*np.array(rows).T)


def area_under_roc(positive: np.ndarray, negative: np.ndarray) -> float:
    """The chance that a random positive scores above a random negative. A tie counts half."""
    ordered = np.sort(negative)
    beaten = np.searchsorted(ordered, positive, "left") + np.searchsorted(ordered, positive, "right")
    return float(beaten.mean() / 2 / len(negative))


def answerable_sets(data: Path, part: str) -> Iterator[tuple[str, list[Example]]]:
    squad, generator, replace = getattr(question_sets.squad(data), part), np.random.default_rng(0), dataclasses.replace
    yield "SQuAD, own paragraph", squad
    sample = squad[::5]
    yield "SQuAD, keywords only", [replace(one, question=keywords_only(one.question)) for one in sample]
    yield "SQuAD, one typo", [replace(one, question=with_typo(one.question, generator)) for one in sample]
    if part == "held_out":
        yield "Search queries", read_examples(data / "more/nq-dev.json.gz")
    yield "SQuAD, whole article", question_sets.on_whole_articles(squad)[::3]
    for name in question_sets.DOCUMENT_SETS:
        yield name, getattr(question_sets.whole_documents(data, name), part)


def print_what_scores_are_worth(results: dict[str, Results]) -> None:
    print("\n| Score |", " | ".join(f"{name}: share | right" for name in results), "|")
    for low, high in pairwise([0, 0.2, 0.4, 0.6, 0.8, 1.001]):
        cells = []
        for one in results.values():
            inside = (one.score >= low) & (one.score < high)
            right = f"{(one.f1[inside] >= RIGHT_FROM_F1).mean():.0%}" if inside.any() else ""
            cells += [f"{inside.mean():.0%}", right]
        print(f"| {low:.1f} to {high:.1f} |", " | ".join(cells), "|")


def print_unanswerable(reader: Reader, data: Path, part: str) -> None:
    examples = getattr(question_sets.squad(data, "2.0"), part)
    scores, is_answerable = measure(reader, examples).score, np.array([bool(one.answers) for one in examples])
    area = area_under_roc(scores[is_answerable], scores[~is_answerable])
    print(f"\nSQuAD 2.0, {len(examples):,} questions: the area under the ROC curve is {area:.3f}")
    for name, kind in (("answerable", scores[is_answerable]), ("unanswerable", scores[~is_answerable])):
        print(f"{(kind >= 0.5).mean():.1%} of the {name} questions score 0.5 or more")

    generator = random.Random(0)
    asked = question_sets.on_whole_articles(getattr(question_sets.squad(data), part))
    off_topic = []
    for example in generator.sample(asked, _OFF_TOPIC_QUESTIONS):
        other = generator.choice([one for one in asked if one.title != example.title])
        off_topic.append(Example(example.question, other.context, ()))
    off_topic.sort(key=lambda example: example.context)  # so that each article is prepared once
    print(f"{(measure(reader, off_topic).score >= 0.5).mean():.1%} of {len(off_topic)} asked of another article do")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--part", choices=question_sets.Parts._fields, default="held_out")
    parser.add_argument("--documents", action="store_true", help="only the sets of whole documents, for a slow model")
    arguments = parser.parse_args()
    reader = Reader.load(arguments.model)

    print("| | Questions | EM | F1 | Right | Words an answer |")
    results = {}
    for name, examples in answerable_sets(arguments.data, arguments.part):
        if name in question_sets.DOCUMENT_SETS or not arguments.documents:
            results[name] = measure(reader, examples)
            print(results[name].row(name), flush=True)
    documents = [results[name] for name in question_sets.DOCUMENT_SETS]
    pooled = Results(*map(np.concatenate, zip(*documents, strict=True)))
    print(pooled.row("Documents, pooled"))
    aws = question_sets.whole_documents(arguments.data, "aws")
    all_pages = Collection(dict.fromkeys(example.context for example in aws.tuning + aws.held_out))
    print(measure(reader, getattr(aws, arguments.part), all_pages).row("aws, as one folder"))
    print(f"\nMean F1 of the three sets of documents: {100 * np.mean([one.f1.mean() for one in documents]):.1f}")
    if arguments.documents:
        print_what_scores_are_worth({"Documents": pooled})
        return
    paragraphs, articles = results["SQuAD, own paragraph"], results["SQuAD, whole article"]
    print_what_scores_are_worth({"Paragraphs": paragraphs, "Articles": articles, "Documents": pooled})
    print_unanswerable(reader, arguments.data, arguments.part)


if __name__ == "__main__":
    main()
