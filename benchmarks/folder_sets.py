"""Questions on whole manuals, and what makes an answer to one right.

The manuals are not part of this project. Unpack each Debian 12 package of `MANUALS` with
`dpkg -x PACKAGE.deb ROOT/PACKAGE`. The questions in folder_questions/ are model-labelled, and were written before the
text was read, but for five on the unseen manuals. Their evidence quotes the manuals, so it is kept only as
hashes.

`python -m benchmarks.folder_sets FILE...` puts files whose evidence is still text into folder_questions/.
"""

import hashlib
import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

MOST_WORDS = 50
_EVIDENCE_WORDS = 6
_EVIDENCE_REACH = 400  # characters on each side of an answer
_QUESTIONS = Path(__file__).with_name("folder_questions")
# Sphinx keeps the source of library/os.html as _sources/library/os.rst.txt.
_FORMAT = re.compile(r"^_sources/|(\.(html?|txt|rst|md|pdf|gz))+$")


class Manual(NamedTuple):
    folder: str  # under ROOT
    is_unseen: bool = False  # whether none of its questions tune


MANUALS = {
    "git": Manual("git-doc/usr/share/doc/git-doc"),
    "python": Manual("python3.11-doc/usr/share/doc/python3.11/html"),
    "gimp": Manual("gimp-help-en/usr/share/gimp/2.0/help/en"),
    "postgresql": Manual("postgresql-doc-15/usr/share/doc/postgresql-doc-15/html", is_unseen=True),
    "handbook": Manual("debian-handbook/usr/share/doc/debian-handbook/html/en-US", is_unseen=True),
    "gnucash": Manual("gnucash-docs/usr/share/doc/gnucash-docs/gnucash-guide-en", is_unseen=True),
}
PARTS = ("tuning", "held_out", "unseen")


class Question(NamedTuple):
    question: str
    kind: str
    answers: list[str]  # none if the manual does not answer it
    files: list[str]  # that answer it, from the manual's folder
    evidence: list[str]  # a hash for every six neighbouring words of the places that answer it

    def is_answered_by(self, file: str, text: str, start: int, end: int) -> bool:
        """Whether text[start:end] is short, holds a fair answer, and comes from a place that answers.

        Args:
            file: The path of the text's file, from the manual's folder.
        """
        answer = text[start:end]
        if len(answer.split()) > MOST_WORDS or not any(holds(answer, fair) for fair in self.answers):
            return False
        if _FORMAT.sub("", file) in {_FORMAT.sub("", listed) for listed in self.files}:
            return True
        surroundings = text[max(0, start - _EVIDENCE_REACH) : end + _EVIDENCE_REACH]
        return not set(self.evidence).isdisjoint(hashes(surroundings))


def questions(manual: str, part: str) -> list[Question]:
    """Every third line tunes, from the first on, and the others are held out. An unseen manual is a part of its own."""
    lines = (_QUESTIONS / f"{manual}.jsonl").read_text("utf-8").splitlines()
    return [Question(**json.loads(line)) for number, line in enumerate(lines) if _part(manual, number) == part]


def _part(manual: str, line: int) -> str:
    if MANUALS[manual].is_unseen:
        return "unseen"
    return "held_out" if line % 3 else "tuning"


def holds(text: str, answer: str) -> bool:
    """As whole words, whatever the case and punctuation."""
    wanted = _words(answer)
    if not wanted:  # an operator, say
        return answer in text
    return f" {' '.join(wanted)} " in f" {' '.join(_words(text))} "


def hashes(text: str) -> list[str]:
    words = _words(text)
    runs = (" ".join(words[first : first + _EVIDENCE_WORDS]) for first in range(len(words) - _EVIDENCE_WORDS + 1))
    return [hashlib.sha256(run.encode()).hexdigest()[:10] for run in runs]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def add_questions(source: Path) -> None:
    lines = []
    for record in map(json.loads, source.read_text("utf-8").splitlines()):
        evidence = sorted({one for quote in record["evidence"] for one in hashes(quote)})
        question = Question(
            record["question"], record["kind"], record["answers"], sorted(set(record["files"])), evidence
        )
        lines.append(json.dumps(question._asdict(), ensure_ascii=False) + "\n")
    (_QUESTIONS / source.name).write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        add_questions(Path(name))
