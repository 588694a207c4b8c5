"""Accuracy on whole articles, and what a score is worth. Prints Markdown tables."""

import argparse
import dataclasses
import random
import textwrap
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np

from bidaf_keras import Document, Example, Reader, read_examples
from bidaf_keras.answering.calibration import RIGHT_FROM_F1, articles
from bidaf_keras.data.scoring import score_answer
from scripts import TUNING_ARTICLES

LAYOUTS: dict[str, Callable[[list[str]], str]] = {
    "article": "\n\n".join,
    "article, paragraphs joined with spaces": " ".join,
    "article, wrapped at 72 columns, no blank lines": lambda paragraphs: "\n".join(
        textwrap.fill(text, 72, break_long_words=False, break_on_hyphens=False) for text in paragraphs
    ),
}
_OFF_TOPIC_QUESTIONS = 1000


def measure(reader: Reader, examples: list[Example], contexts: list) -> np.ndarray:
    """A row a question: exact match, F1, score."""
    answers = reader.answer_many(zip((example.question for example in examples), contexts, strict=True))
    return np.array([(*score_answer(one.answer, gold), one.score) for one, gold in zip(answers, examples, strict=True)])


def print_by_score(results: dict[str, np.ndarray]) -> None:
    print("\n| Score |", " | ".join(f"{name}: share | right" for name in results), "|")
    for low, high in pairwise([0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.001]):
        cells = []
        for rows in results.values():
            inside = (rows[:, 2] >= low) & (rows[:, 2] < high)
            cells += [f"{inside.mean():.0%}", f"{(rows[inside, 1] >= RIGHT_FROM_F1).mean():.0%}"]
        print(f"| {low:.1f} to {high:.1f} |", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="SQuAD 1.1 dev")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--tuning", action="store_true", help=f"the first {TUNING_ARTICLES} articles, not the rest")
    parser.add_argument("--every", type=int, default=1, help="ask every n-th question of whole articles")
    arguments = parser.parse_args()
    reader, examples = Reader.load(arguments.model), read_examples(arguments.dev)
    paragraphs = articles(examples)
    titles = list(paragraphs)[:TUNING_ARTICLES] if arguments.tuning else list(paragraphs)[TUNING_ARTICLES:]
    examples = [example for example in examples if example.title in titles]
    on_paragraphs = measure(reader, examples, [example.context for example in examples])
    examples = examples[:: arguments.every]

    print(f"{len(examples):,} questions on {len(titles)} articles\n\n| Context | EM | F1 |")
    results = {"paragraph": on_paragraphs[:: arguments.every]}
    for name, join in LAYOUTS.items():
        documents = {title: Document(join(paragraphs[title])) for title in titles}
        results[name] = measure(reader, examples, [documents[example.title] for example in examples])
    for name, rows in results.items():
        print(f"| {name} | {100 * rows[:, 0].mean():.1f} | {100 * rows[:, 1].mean():.1f} |")
    print_by_score({"paragraph": on_paragraphs, "article": results["article"]})

    generator = random.Random(0)
    sample = generator.sample(examples, min(len(examples), _OFF_TOPIC_QUESTIONS))
    others = [generator.choice([title for title in titles if title != example.title]) for example in sample]
    whole = {title: Document(LAYOUTS["article"](paragraphs[title])) for title in titles}
    unanswerable = [dataclasses.replace(example, answers=()) for example in sample]
    for name, contexts in (
        ("a paragraph of another article", [generator.choice(paragraphs[title]) for title in others]),
        ("another article", [whole[title] for title in others]),
    ):
        print(f"\nAsked of {name}: {(measure(reader, unanswerable, contexts)[:, 2] > 0.5).mean():.1%} score above 0.5")


if __name__ == "__main__":
    main()
