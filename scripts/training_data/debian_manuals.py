"""Cuts more of Debian's manuals into passages, and puts the questions of written_questions.jsonl on them.

MANUALS has each package below, unpacked with `dpkg -x` into a folder of its name. The questions are model-labelled.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bidaf_keras import BiDAFError, Document
from bidaf_keras.formats.layout import one_line
from scripts.training_data.sets import DEBIAN_MANUALS, write_json

# About how many passages each gives, from pages chosen at random.
PACKAGES = {
    "libreoffice-help-en-us": 14_000,
    "erlang-doc": 5_000,
    "gnuplot-doc": 5_000,
    "postfix-doc": 5_000,
    "python-celery-doc": 5_000,
    "python-flask-doc": 5_000,
    "python-pytest-doc": 5_000,
    "python-sqlalchemy-doc": 5_000,
    "zsh-doc": 5_000,
}
_PASSAGES_A_PAGE = 400


def passages_of(page: Path) -> Iterator[str]:
    """As a model with `headings` reads them."""
    try:
        passages = Document.from_file(page).passages
    except BiDAFError:  # a page with no text
        return
    for number in range(min(len(passages.split.bounds), _PASSAGES_A_PAGE)):
        line, _, body = passages.passage(number, headings=True).content.text.partition("\n")
        yield f"{one_line(line)}\n{one_line(body)}"


def paragraphs_of(folder: Path, wanted: int, written: dict[str, list[dict[str, Any]]]) -> list[dict[str, Any]]:
    """In SQuAD's layout. `written` has the questions on each page."""
    pages = [page for page in sorted(folder.rglob("*.html")) if not page.is_symlink() and "_modules" not in page.parts]
    random.Random(0).shuffle(pages)
    questions_on: dict[str, list[dict[str, Any]]] = {}
    for page in pages:
        questions = written.get(page.relative_to(folder).as_posix(), [])
        if len(questions_on) >= wanted and not questions:
            continue
        passages = list(passages_of(page))
        for passage in passages:
            questions_on.setdefault(passage, [])
        for question in questions:
            if holder := _passage_with_answer(question, passages):
                answer = {"text": question["answer"], "answer_start": question["answer_start"]}
                questions_on[holder].append({"question": question["question"], "answers": [answer]})
    return [{"context": passage, "qas": questions} for passage, questions in questions_on.items()]


def _passage_with_answer(question: dict[str, Any], passages: list[str]) -> str | None:
    """None if the page is now read or cut otherwise than when the question was written."""
    holding = (text for text in passages if text.startswith(question["answer"], question["answer_start"]))
    return next((text for text in holding if len(text) == question["passage_length"]), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", type=Path, metavar="MANUALS")
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    written: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for line in Path(__file__).with_name("written_questions.jsonl").read_text("utf-8").splitlines():
        question = json.loads(line)
        written[question["package"]][question["file"]].append(question)

    articles = []
    for package, wanted in PACKAGES.items():
        paragraphs = paragraphs_of(arguments.manuals / package, wanted, written[package])
        articles.append({"title": package, "paragraphs": paragraphs})
        placed, total = sum(len(one["qas"]) for one in paragraphs), sum(map(len, written[package].values()))
        print(f"{package}: {len(paragraphs):,} passages, with {placed:,} of its {total:,} questions", flush=True)
    write_json({"data": articles}, arguments.work / DEBIAN_MANUALS)


if __name__ == "__main__":
    main()
