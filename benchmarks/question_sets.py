"""The public data that the reader is measured on, each set cut into a part for tuning and a part for reporting.

`data` is a folder with the layout that docs/results.md describes.
"""

import dataclasses
from pathlib import Path
from typing import NamedTuple

from bidaf_keras import Example, read_examples
from bidaf_keras.answering.calibration import articles
from bidaf_keras.data.alignment import locate_answer

# The first eight articles of SQuAD 1.1's dev set. SQuAD 2.0's has four of them.
SQUAD_TUNING_TITLES = {
    "Super_Bowl_50",
    "Warsaw",
    "Normans",
    "Nikola_Tesla",
    "Computational_complexity_theory",
    "Teacher",
    "Martin_Luther",
    "Southern_California",
}
DOCUMENT_SETS = {
    "covidqa": "covidqa/covidqa-2020-04.json.gz",
    "cpgqa": "documents/cpgqa.json.gz",
    "aws": "documents/aws.json.gz",
}


class Parts(NamedTuple):
    tuning: list[Example]
    held_out: list[Example]


def squad(data: Path, version: str = "1.1") -> Parts:
    """Questions on their own paragraphs."""
    examples = read_examples(data / f"squad/dev-v{version}.json.gz")
    return _parts(examples, [example.title in SQUAD_TUNING_TITLES for example in examples])


def on_whole_articles(examples: list[Example]) -> list[Example]:
    """The same questions, each with all the paragraphs under its title as its context."""
    texts = {title: "\n\n".join(paragraphs) for title, paragraphs in articles(examples).items()}
    return [dataclasses.replace(example, context=texts[example.title], answer_starts=()) for example in examples]


def whole_documents(data: Path, name: str) -> Parts:
    """Every third document tunes. Of a set with one document, the questions on its first third do."""
    examples = read_examples(data / DOCUMENT_SETS[name])
    documents = list(dict.fromkeys(example.context for example in examples))
    if len(documents) > 1:
        tuning_documents = set(documents[::3])
        return _parts(examples, [example.context in tuning_documents for example in examples])
    locations = [locate_answer(example) for example in examples]
    return _parts(examples, [place is not None and place.start < len(documents[0]) / 3 for place in locations])


def _parts(examples: list[Example], is_tuning: list[bool]) -> Parts:
    parts = Parts([], [])
    for example, tunes in zip(examples, is_tuning, strict=True):
        (parts.tuning if tunes else parts.held_out).append(example)
    return parts
