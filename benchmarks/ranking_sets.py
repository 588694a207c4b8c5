"""The tuning questions of the ranking, each with the passages that answer it.

`data` is as for question_sets.py, and `root` as for folder_sets.py. The manuals behind the questions of `data/manuals`
are read whole where `PACKAGES` names their Debian 12 package, which must be unpacked under `root` too. The others are
rebuilt from the sample of their passages that comes with the questions.
"""

import gzip
import json
import random
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import folder_sets, manuals, question_sets
from bidaf_keras import Document, Example
from bidaf_keras.data.alignment import locate_answer
from bidaf_keras.formats.layout import Block, Kind, Layout, Piece
from bidaf_keras.formats.loading import Loaded
from bidaf_keras.retrieval.sources import Sources

PACKAGES = {
    "apache": "apache2-doc/usr/share/doc/apache2-doc/manual/en",
    "bind": "bind9-doc/usr/share/doc/bind9-doc/arm",
    "borg": "borgbackup-doc/usr/share/doc/borgbackup/html",
    "clang": "clang-14-doc/usr/share/doc/clang-14/html",
    "cmake": "cmake-doc/usr/share/doc/cmake-data/html",
    "django": "python-django-doc/usr/share/doc/python-django-doc/html",
    "docker": "docker-doc/usr/share/doc/docker-doc",
    "sphinx": "sphinx-doc/usr/share/doc/sphinx-doc/html",
    "sqlite": "sqlite3-doc/usr/share/doc/sqlite3",
    "tomcat": "tomcat10-docs/usr/share/tomcat10-docs/docs",
}
_QUESTIONS_A_MANUAL = 400
_RUN = 6  # so many neighbouring words tell one place from another
_AROUND = 8  # words on each side of an answer

Place = tuple[int, int]  # a document's number, and a passage's within it


class Corpus(NamedTuple):
    group: str
    documents: list[Document]
    questions: list[tuple[str, set[Place]]]


def corpora(data: Path, root: Path) -> Iterator[Corpus]:
    """Questions whose answer is in no passage are left out."""
    for corpus in (*_folders(root), *_debian(root), *_manuals(data, root), *_whole_documents(data)):
        yield corpus._replace(questions=[(question, right) for question, right in corpus.questions if right])


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _phrase(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


class _Passages:
    """Finds passages by their words, those of the nearest heading included."""

    def __init__(self, documents: list[Document]) -> None:
        self.texts: dict[Place, str] = {
            (owner, number): _phrase(_words(" ".join(document.passages.wording(number))))
            for owner, document in enumerate(documents)
            for number in range(len(document.passages.split.bounds))
        }
        self._places = list(self.texts)
        self._joined = "".join(self.texts.values())
        self._starts = [0, *accumulate(map(len, self.texts.values()))]

    def holding(self, answers: Iterable[str]) -> set[Place]:
        """A long answer counts by its beginning, since it may run over a passage's end."""
        places = set()
        for words in filter(None, map(_words, answers)):
            phrase = _phrase(words[:_RUN])
            found = self._joined.find(phrase)
            while found >= 0:
                following = bisect_right(self._starts, found)
                places.add(self._places[following - 1])
                found = self._joined.find(phrase, self._starts[following])
        return places

    def answering(self, context: str, start: int, end: int) -> set[Place]:
        """Those that hold context[start:end] together with some of the words around it."""
        answer = _words(context[start:end])[:_RUN]
        before, onwards = _words(context[max(0, start - 200) : start]), _words(context[start : start + 400])
        around = before[-_AROUND:] + onwards[: len(answer) + _AROUND]
        runs = [_phrase(around[first : first + _RUN]) for first in range(max(1, len(around) - _RUN + 1))]
        holders = self.holding([context[start:end]])
        return {place for place in holders if any(run in self.texts[place] for run in runs)}


def _folders(root: Path) -> Iterator[Corpus]:
    for name, manual in folder_sets.MANUALS.items():
        if tuning := folder_sets.questions(name, "tuning"):
            documents = list(Sources([root / manual.folder]).read().documents)
            files = [Path(str(one.source)).relative_to(root / manual.folder).as_posix() for one in documents]
            passages = _Passages(documents)
            yield Corpus("folders", documents, [(one.question, _answering(one, passages, files)) for one in tuning])


def _answering(question: folder_sets.Question, passages: _Passages, files: list[str]) -> set[Place]:
    places = set()
    for answer in question.answers:
        phrase = _phrase(_words(answer))
        for place in passages.holding([answer]):
            start = passages.texts[place].find(phrase)
            if start >= 0 and question.is_answered_by(
                files[place[0]], passages.texts[place], start, start + len(phrase)
            ):
                places.add(place)
    return places


def _debian(root: Path) -> Iterator[Corpus]:
    for form in manuals.FORMS:
        trials = list(manuals.trials(root, form, is_tuning=True))
        passages = _Passages(trials[0].folder)
        questions = [(one.example.question, passages.holding(one.example.answers or ())) for one in trials]
        yield Corpus("Debian's guides", trials[0].folder, questions)

    # Each heading that asks something is answered by the first passage beneath it.
    faq = manuals.read(root, "text")["debian-faq"]["debian-faq"]
    firsts: dict[str, set[Place]] = {}
    for number in range(len(faq.passages.split.bounds)):
        heading, _ = faq.passages.wording(number)
        if heading.endswith("?"):
            firsts.setdefault(heading.partition(" ")[2], {(0, number)})
    yield Corpus("an FAQ's own questions", [faq], list(firsts.items()))


def _manuals(data: Path, root: Path) -> Iterator[Corpus]:
    for part in ("train", "dev"):
        for article in json.loads(gzip.decompress((data / f"manuals/{part}.json.gz").read_bytes()))["data"]:
            package = PACKAGES.get(article["title"])
            documents = list(Sources([root / package]).read().documents) if package else _rebuilt(article["paragraphs"])
            passages = _Passages(documents)
            asked = [(one["context"], qa) for one in article["paragraphs"] for qa in one["qas"] if qa["answers"]]
            random.Random(0).shuffle(asked)
            questions = []
            for context, qa in asked[:_QUESTIONS_A_MANUAL]:
                start, text = qa["answers"][0]["answer_start"], qa["answers"][0]["text"]
                questions.append((qa["question"], passages.answering(context, start, start + len(text))))
            group = "manuals/dev" if part == "dev" else f"manuals/train, {'whole' if package else 'rebuilt'}"
            yield Corpus(group, documents, questions)


def _rebuilt(paragraphs: list[dict[str, Any]]) -> list[Document]:
    """A document for each page that the contexts' lines `page > heading` name."""
    pages: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list, {"": []}))
    for paragraph in paragraphs:
        line, _, body = paragraph["context"].partition("\n")
        page, _, heading = line.partition(" > ")
        pages[page][heading].append(body)
    documents = []
    for page, sections in pages.items():
        text, blocks = "", []
        for heading, bodies in sections.items():
            for kind, part in [(Kind.HEADING, heading), *((Kind.PARAGRAPH, body) for body in bodies)]:
                blocks.append(Block(kind, [Piece(len(text), len(text) + len(part))]))
                text += f"{part}\n\n"
        documents.append(Document.from_loaded(Loaded(text, Layout(blocks)), f"{page}.txt"))
    return documents


def _whole_documents(data: Path) -> Iterator[Corpus]:
    for name in question_sets.DOCUMENT_SETS:
        examples = question_sets.whole_documents(data, name).tuning
        yield from _by_text(name, examples, examples)
    examples = question_sets.squad(data).tuning
    yield from _by_text("SQuAD articles", examples[::2], question_sets.on_whole_articles(examples)[::2])


def _by_text(group: str, labelled: list[Example], asked: list[Example]) -> Iterator[Corpus]:
    by_text = defaultdict(list)
    for example, one in zip(labelled, asked, strict=True):
        by_text[one.context].append(example)
    for text, examples in by_text.items():
        documents = [Document(text)]
        passages = _Passages(documents)
        located = [(example, place) for example in examples if (place := locate_answer(example))]
        questions = [(one.question, passages.answering(one.context, place.start, place.end)) for one, place in located]
        yield Corpus(group, documents, questions)
