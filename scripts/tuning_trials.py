"""The questions that the choice of answers and the scores are fitted on. None is from a part that is reported on.

`root` has the Debian 12 packages of benchmarks/folder_sets.py and benchmarks/manuals.py, and borgbackup-doc and
clang-14-doc, each unpacked with `dpkg -x PACKAGE.deb ROOT/PACKAGE`.
"""

import argparse
import gzip
import hashlib
import json
import logging
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import folder_sets, manuals, question_sets
from bidaf_keras import Collection, Document, Example, Reader
from bidaf_keras.answering.calibration import Trial, trial_of
from bidaf_keras.answering.candidates import Candidate
from bidaf_keras.answering.ensemble import Ensemble, members_of
from bidaf_keras.runtimes.runtime import Logits, Pair, Runtime
from bidaf_keras.text.tokens import Tokenized

# The manuals of manuals/dev.json.gz that Debian has. The other one is put together from its passages.
_DEV_FOLDERS = {
    "borg": "borgbackup-doc/usr/share/doc/borgbackup/html",
    "clang": "clang-14-doc/usr/share/doc/clang-14/html",
}
_SHORT_ANSWER_WORDS = 2
_REACH = 400  # characters


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("root", type=Path, help="the folder with the unpacked packages; see scripts/tuning_trials.py")
    parser.add_argument("--most", type=int, help="the most questions to take from a set, for a slow model")
    parser.add_argument("--cache", type=Path, default=Path("build/logits"), help="keeps the models' logits")
    logging.getLogger("bidaf_keras").setLevel(logging.ERROR)  # every picture is a skipped file
    return parser


def thinned(trials: list[Trial], most: int | None) -> list[Trial]:
    """Those that are kept depend on their questions alone, so every fit asks the model much the same."""
    kept = sorted(range(len(trials)), key=lambda place: zlib.crc32(trials[place].question.encode()))[:most]
    return [trials[place] for place in sorted(kept)]


def searched_trials(data: Path, root: Path, answerable: bool = True) -> dict[str, list[Trial]]:
    """Questions on texts that are too long to read whole, by set. Without `answerable`, some have no answer."""
    people = [
        example for name in question_sets.DOCUMENT_SETS for example in question_sets.whole_documents(data, name).tuning
    ]
    articles = question_sets.on_whole_articles(question_sets.squad(data).tuning)[::8]
    return {
        "folders": _folders(root, answerable),
        "manuals/dev": _dev_manuals(data, root, answerable),
        "Debian": _debian(root),
        "people": _on_own_documents(people),
        "articles": _on_own_documents(articles),
    }


def _on_own_documents(examples: list[Example]) -> list[Trial]:
    documents = {text: Document(text) for text in dict.fromkeys(example.context for example in examples)}
    return [trial_of(example, documents[example.context]) for example in examples]


def _folders(root: Path, answerable: bool) -> list[Trial]:
    trials = []
    for name, manual in folder_sets.MANUALS.items():
        if asked := [one for one in folder_sets.questions(name, "tuning") if one.answers or not answerable]:
            folder = root / manual.folder
            collection = Collection.from_paths(folder)
            trials += [Trial(one.question, collection, partial(_is_right_in_folder, one, folder)) for one in asked]
    return trials


def _is_right_in_folder(question: folder_sets.Question, folder: Path, candidate: Candidate) -> bool:
    document = candidate.passage.document
    file = Path(str(document.source)).relative_to(folder).as_posix()
    return question.is_answered_by(file, document.text, candidate.start, candidate.end)


def _debian(root: Path) -> list[Trial]:
    """Each question is asked of the three manuals' web pages, and of its own manual's text file."""
    in_html, in_text = (list(manuals.trials(root, form, is_tuning=True)) for form in ("HTML", "text"))
    folder = Collection(in_html[0].folder)
    asked = [(one.example, folder) for one in in_html] + [(one.example, one.own_file) for one in in_text]
    return [Trial(example.question, context, partial(_is_right_in_debian, example)) for example, context in asked]


def _is_right_in_debian(example: Example, candidate: Candidate) -> bool:
    return manuals.is_right(candidate.text, example)


def _dev_manuals(data: Path, root: Path, answerable: bool) -> list[Trial]:
    trials = []
    for manual in json.loads(gzip.decompress((data / "manuals/dev.json.gz").read_bytes()))["data"]:
        folder = _DEV_FOLDERS.get(manual["title"])
        collection = Collection.from_paths(root / folder) if folder else _from_passages(manual["paragraphs"])
        for passage in manual["paragraphs"]:
            for record in passage["qas"]:
                answers = tuple(answer["text"] for answer in record["answers"])
                if answers or not answerable:
                    example = Example(record["question"], passage["context"], answers)
                    trials.append(Trial(example.question, collection, partial(_is_right_in_dev, example)))
    return trials


def _from_passages(passages: list[dict[str, Any]]) -> Collection:
    pages: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for passage in passages:
        line, _, body = passage["context"].partition("\n")
        page, _, heading = line.partition(" > ")
        pages[page][f"# {heading}" if heading else ""].append(body)
    documents = []
    for page, sections in pages.items():
        blocks = [block for heading, bodies in sorted(sections.items()) for block in (heading, *bodies)]
        documents.append(Document("\n\n".join(blocks), source=f"{page}.md"))
    return Collection(documents)


def _is_right_in_dev(example: Example, candidate: Candidate) -> bool:
    """A word or two may be anywhere by chance, so such an answer must also come from the labelled passage."""
    if not example.answers:
        return False
    is_whole = len(candidate.text.split()) <= folder_sets.MOST_WORDS and folder_sets.holds(
        candidate.text, example.answers[0]
    )
    if not is_whole and not manuals.is_close(candidate.text, example):
        return False
    if len(example.answers[0].split()) > _SHORT_ANSWER_WORDS:
        return True
    surroundings = candidate.passage.document.text[max(0, candidate.start - _REACH) : candidate.end + _REACH]
    return not set(folder_sets.hashes(surroundings)).isdisjoint(folder_sets.hashes(example.context))


class RememberingRuntime(Runtime):
    """Runs a model once for each question and passage, and keeps the logits in a folder for the next fit."""

    def __init__(self, runtime: Runtime, folder: Path) -> None:
        self.config, self.calibration = runtime.config, runtime.calibration
        self._runtime = runtime
        probe = Tokenized.of("Which model is this?")
        fingerprint = hashlib.sha256(np.array(runtime.logits([(probe, probe)])).tobytes()).hexdigest()[:16]
        self._path = folder / f"logits-{fingerprint}.npz"
        self._known: dict[str, np.ndarray] = {}
        if self._path.exists():
            stored = np.load(self._path)
            self._known = dict(
                zip(stored["keys"].tolist(), np.split(stored["logits"], stored["ends"][:-1], axis=1), strict=True)
            )

    def logits(self, pairs: Sequence[Pair]) -> list[Logits]:
        keys = [
            hashlib.sha256(repr((question.text, passage.text)).encode()).hexdigest()[:20] for question, passage in pairs
        ]
        if new := {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in self._known}:
            self._known.update(zip(new, map(np.array, self._runtime.logits(list(new.values()))), strict=True))
        return [(self._known[key][0], self._known[key][1]) for key in keys]

    def save(self) -> None:
        rows = list(self._known.values())
        self._path.parent.mkdir(parents=True, exist_ok=True)
        ends = np.cumsum([row.shape[1] for row in rows])
        np.savez(self._path, keys=list(self._known), logits=np.concatenate(rows, axis=1), ends=ends)


@contextmanager
def remembering(model: str | Path, folder: Path) -> Iterator[Runtime]:
    """Each member of an ensemble remembers its own logits, which then serve a fit of that member alone too."""
    runtime = Reader.load(model, provider="cpu").finder.runtime
    members = [RememberingRuntime(member, folder) for member in members_of(runtime)]
    yield Ensemble(members, runtime.calibration)
    for member in members:
        member.save()
