"""What a document's name and title tell the ranking. Here a whole document is a page, as in a manual."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from bidaf_keras.documents.document import Document
from bidaf_keras.documents.passages import page_name
from bidaf_keras.documents.words import FILLER_WORDS
from bidaf_keras.text.stems import stem_words

NAME_TERMS = 12
_PROSE_STOP_WORDS = 0.2  # sentences have at least this share of stop words

_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

_CHANGELOG = re.compile(
    r"change.?logs?\b|rel(?:ease)?.?(?:notes|log)\b|\bwhat.?s.?new|^(?:changes|news|history|releases?)$", re.IGNORECASE
)
_VERSION = re.compile(r"\d[._]\d")

# Sphinx keeps the source of library/os.html as _sources/library/os.rst.txt.
_SOURCES_FOLDER = re.compile(r"(?<![^/\\])_sources[/\\]")
_FORMAT = re.compile(r"(?:\.(?:txt|rst|md|html?|pdf|docx|odt|epub|gz)){1,3}$", re.IGNORECASE)
_MARKUP = re.compile(r"\.(?:txt|rst|md)(?:\.gz)?$", re.IGNORECASE)
_TWIN_SHARE = 0.7  # of a source's distinct words; the rest are its markup


def telling_words(name: str) -> list[str]:
    """The distinct words of a page's name or title, in lower case.

    >>> telling_words("The UsersManual 2")
    ['users', 'manual', '2']
    """
    words = _WORD.findall(_CAMEL_HUMP.sub(" ", name).lower())
    return [word for word in dict.fromkeys(words) if word not in FILLER_WORDS]


def name_stems(name: str) -> list[str]:
    return stem_words(telling_words(name)[:NAME_TERMS])


def is_changelog(document: Document) -> bool:
    """Whether its folder, name or title says so, and a version number bears that out: a town has a history too."""
    path = re.split(r"[/\\]", str(document.source or ""))
    names = [*islice(reversed(path), 1, 2), page_name(document.source), document.passages.title]
    is_named_so = any(_CHANGELOG.search(name) for name in names)
    return is_named_so and bool(_VERSION.search(path[-1]) or _VERSION.search(document.prose.text))


def originals(documents: Sequence[Document]) -> np.ndarray:
    """For each document, the one that it is another format of, or else itself.

    Such twins have the same path but for its suffix, and mostly the same words. The original is a rendered one if there
    is any, since that is what people read.
    """
    found = np.arange(len(documents))
    for original, other in possible_twins([str(document.source or "") for document in documents]):
        if is_twin(documents[original].passages.split.spellings, documents[other].passages.split.spellings):
            found[other] = original
    return found


def possible_twins(sources: Sequence[str]) -> Iterator[tuple[int, int]]:
    """By their paths: the places of an original, and of what may be its twin."""
    by_path = defaultdict(list)
    for number, source in enumerate(sources):
        if _FORMAT.search(source):
            by_path[_FORMAT.sub("", _SOURCES_FOLDER.sub("", source))].append(number)
    for numbers in by_path.values():
        original, *others = sorted(numbers, key=lambda number: bool(_MARKUP.search(sources[number])))
        yield from ((original, other) for other in others if sources[other] != sources[original])


def is_twin(original_words: Sequence[str], words: Sequence[str]) -> bool:
    """By the distinct words of each."""
    return len(set(original_words).intersection(words)) >= _TWIN_SHARE * len(words)


def lack_of_stop_words(is_stop_word: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """For each passage, from 0 for sentences to 1 for bare names. `ranges` are places in `is_stop_word`."""
    stop_words_before = np.append(np.int32(0), is_stop_word.cumsum(dtype=np.int32))
    starts, ends = ranges[:, 0].T
    expected = _PROSE_STOP_WORDS * (ends - starts)
    missing = np.maximum(expected - (stop_words_before[ends] - stop_words_before[starts]), 0)
    return (missing / (expected + 1)).astype(np.float32)  # a few words tell little
