"""How often questions about three real manuals are answered rightly. Prints Markdown tables.

The manuals are not part of this project. Unpack Debian 12's packages maint-guide, debian-faq and debian-reference-en
with `dpkg -x PACKAGE.deb ROOT/PACKAGE`, or all into ROOT itself. The questions in manual_questions.jsonl are
model-labelled. Those on odd lines are for tuning, and the others for reporting.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bidaf_keras import Answer, BiDAFError, Document, Example, Reader
from bidaf_keras.answering.calibration import RIGHT_FROM_F1
from bidaf_keras.data.scoring import score_answer

FILES = {
    "maint-guide": ("doc/maint-guide", "maint-guide.en.txt.gz", "maint-guide.en.pdf", "html/*.html"),
    "debian-faq": ("doc/debian/FAQ", "debian-faq.en.txt.gz", "debian-faq.en.pdf.gz", "*.en.html"),
    "debian-reference": ("debian-reference", "debian-reference.en.txt.gz", "debian-reference.en.pdf", "*.en.html"),
}
FORMS = ("text", "PDF", "HTML")
_MOST_WORDS = 25


class Trial(NamedTuple):
    example: Example
    own_file: Document
    folder: list[Document]  # all three manuals in the same form


def trials(root: Path, form: str, is_tuning: bool) -> Iterator[Trial]:
    """In HTML, a question's own file is its chapter."""
    documents = read(root, form)
    folder = [document for manual in documents.values() for document in manual.values()]
    lines = Path(__file__).with_name("manual_questions.jsonl").read_text("utf-8").splitlines()
    for record in map(json.loads, lines[0 if is_tuning else 1 :: 2]):
        manual = documents[record["manual"]]
        own_file = manual[record["chapter"] if form == "HTML" else record["manual"]]
        yield Trial(Example(record["question"], "", tuple(record["answers"])), own_file, folder)


@cache
def read(root: Path, form: str) -> dict[str, dict[str, Document]]:
    documents = {}
    for manual, (folder, *patterns) in FILES.items():
        pattern = f"usr/share/{folder}/{patterns[FORMS.index(form)]}"
        paths = sorted([*root.glob(pattern), *root.glob(f"{manual}*/{pattern}")])
        documents[manual] = {path.name.partition(".")[0]: Document.from_file(path) for path in paths}
    return documents


def holds(text: str, example: Example) -> bool:
    """Whether an accepted answer is in the text, whatever its case, punctuation and line breaks."""
    return any(_words(answer) in _words(text) for answer in example.answers or ())


def _words(text: str) -> str:
    return f" {' '.join(re.findall(r'[a-z0-9]+', text.lower()))} "


def is_close(answer: str, example: Example) -> bool:
    return score_answer(answer, example)[1] >= RIGHT_FROM_F1


def is_right(answer: str, example: Example) -> bool:
    """Close to an accepted answer, or short and holding one."""
    return is_close(answer, example) or (len(answer.split()) <= _MOST_WORDS and holds(answer, example))


def cause(reader: Reader, answer: Answer, example: Example, context: Document | list[Document]) -> str:
    if holds(answer.sentence, example):
        return "the right sentence, but other words of it"
    if any(holds(hit.passage.content.text, example) for hit in reader.finder.request(example.question, context).hits):
        return "a passage with the answer was read, but another sentence was chosen"
    return "no passage with the answer was read"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", type=Path)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--show", action="store_true", help="list the wrong answers")
    arguments = parser.parse_args()
    reader = Reader.load(arguments.model)
    causes: Counter[tuple[str, str]] = Counter()
    print(f"| Form | Asked of | Right | With an F1 of {RIGHT_FROM_F1} |")
    for form in FORMS:
        try:
            asked = list(trials(arguments.manuals, form, arguments.tuning))
        except BiDAFError as error:
            print(f"| {form} | {error} |")
            continue
        for scope in ("own_file", "folder"):
            right = close = 0
            for trial in asked:
                example, context = trial.example, getattr(trial, scope)
                answer = reader.answer(example.question, context)
                close += is_close(answer.answer, example)
                if is_right(answer.answer, example):
                    right += 1
                    continue
                why = cause(reader, answer, example, context)
                causes[scope, why] += 1
                if arguments.show:
                    print(f"    {example.question} {example.answers} {' '.join(answer.answer.split())!r}: {why}")
            print(
                f"| {form} | {scope} | {right} of {len(asked)}, {right / len(asked):.0%} | {close / len(asked):.0%} |"
            )
    print("\n| Asked of | Why an answer was wrong, in any form | Answers |")
    for (scope, why), count in sorted(causes.items()):
        print(f"| {scope} | {why} | {count} |")


if __name__ == "__main__":
    main()
