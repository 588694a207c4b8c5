"""What a document's name and title tell the ranking. Here a whole document is a page, as in a manual."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from bidaf_keras.documents.document import Document
from bidaf_keras.documents.passages import page_name
from bidaf_keras.documents.words import FILLER_WORDS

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
    by_path = defaultdict(list)
    sources = [str(document.source or "") for document in documents]
    for number, source in enumerate(sources):
        if _FORMAT.search(source):
            by_path[_FORMAT.sub("", _SOURCES_FOLDER.sub("", source))].append(number)

    found = np.arange(len(documents))
    for numbers in by_path.values():
        original, *others = sorted(numbers, key=lambda number: bool(_MARKUP.search(sources[number])))
        others = [number for number in others if sources[number] != sources[original]]
        original_words = set(documents[original].passages.split.spellings) if others else set()
        for number in others:
            words = documents[number].passages.split.spellings
            if len(original_words.intersection(words)) >= _TWIN_SHARE * len(words):
                found[number] = original
    return found
