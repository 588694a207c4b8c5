"""What a saved index keeps of each document, and of them all."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bidaf_keras.documents import packing
from bidaf_keras.documents.document import Document
from bidaf_keras.documents.passages import Split, page_name
from bidaf_keras.documents.words import FILLER_WORDS
from bidaf_keras.retrieval import pages
from bidaf_keras.retrieval.index import positions_in


class Recipe(NamedTuple):
    """What an index is made from. Relative paths start from `base`, so an update may run anywhere."""

    base: str
    paths: list[str]
    include: list[str]
    exclude: list[str]
    encoding: str | None

    @property
    def roots(self) -> list[Path]:
        return [Path(self.base, path) for path in self.paths]

    def as_given(self, files: Sequence[str]) -> list[str]:
        """Absolute paths as they were named, where that still leads to them."""
        if not self.base or self.base != str(Path.cwd()):
            return list(files)
        relative = [Path(self.base, path) for path in self.paths if not Path(path).is_absolute()]
        prefixes, base = tuple(map(as_prefix, relative)), as_prefix(self.base)
        return [file.removeprefix(base) if (file + os.sep).startswith(prefixes) else file for file in files]


class Summary(NamedTuple):
    """What the first stage needs of a document besides its words."""

    characters: int
    is_changelog: bool
    name_stems: list[str]
    title_stems: list[str]
    lengths: np.ndarray  # of its passages, in words
    is_list: np.ndarray  # for each passage

    @classmethod
    def unpack(cls, record: bytes) -> "Summary":
        return cls(**_unpack_fields(record))


class PassageWords(NamedTuple):
    """What the second stage needs of a passage. It is stored apart, so that ranking a passage loads no document."""

    ranges: list[list[int]]  # as a Split's
    words: list[str]  # of its text, and then of its headings
    sentence_starts: list[int]  # places in `words`
    defined: list[int]  # likewise
    name_stems: list[str]
    title_stems: list[str]

    @classmethod
    def of(cls, split: Split, summary: Summary, number: int) -> "PassageWords":
        positions, _ = positions_in(split.ranges[number])
        return cls(
            ranges=split.ranges[number].tolist(),
            words=[split.spellings[word] for word in split.words[positions].tolist()],
            sentence_starts=split.opens_sentence[positions].nonzero()[0].tolist(),
            defined=split.is_defined[positions].nonzero()[0].tolist(),
            name_stems=summary.name_stems,
            title_stems=summary.title_stems,
        )

    @classmethod
    def unpack(cls, record: bytes) -> "PassageWords":
        return cls(*packing.unpack(record)[0])


def document_records(document: Document) -> Sequence[bytes]:
    """Its summary, its split and its text, and then the words of each passage."""
    split = document.passages.split
    is_stop_word = np.array([word in FILLER_WORDS for word in split.spellings], bool)
    summary = Summary(
        characters=len(document.text),
        is_changelog=pages.is_changelog(document),
        name_stems=pages.name_stems(page_name(document.source)),
        title_stems=pages.name_stems(document.passages.title),
        lengths=split.ranges[:, 0, 1] - split.ranges[:, 0, 0],
        is_list=pages.lack_of_stop_words(is_stop_word[split.words], split.ranges),
    )
    passages = [packing.pack(PassageWords.of(split, summary, number)) for number in range(len(split.ranges))]
    return _pack_fields(summary._asdict()), packing.pack_split(split), packing.pack_text(document), *passages


class Catalog(NamedTuple):
    """One state of an index. Its paths are absolute, and its documents are in the order of a walk of the folders."""

    recipe: Recipe
    files: list[str]  # one for each document
    stamps: dict[str, str]  # for each file that was opened, whether or not it could be read
    skipped: dict[str, str]
    # For each document:
    ids: np.ndarray
    blocks: np.ndarray  # which block of postings it is in
    passage_counts: np.ndarray
    characters: np.ndarray
    is_changelog: np.ndarray
    originals: np.ndarray
    # For each passage:
    lengths: np.ndarray
    is_list: np.ndarray

    @classmethod
    def empty(cls) -> "Catalog":
        none = np.zeros(0, np.int32)
        recipe = Recipe("", [], [], [], None)
        return cls(recipe, [], {}, {}, none, none, none, none, none > 0, none, none, none.astype(np.float32))

    @classmethod
    def unpack(cls, record: bytes) -> "Catalog":
        fields = _unpack_fields(record)
        return cls(Recipe(**fields.pop("recipe")), **fields)

    def pack(self) -> bytes:
        return _pack_fields(self._asdict() | {"recipe": self.recipe._asdict()})

    def only(self, is_kept: np.ndarray) -> "Catalog":
        """With some of its documents. A twin whose original is left out becomes one itself."""
        places = (is_kept.cumsum() - 1).astype(np.int32)
        of_passages = is_kept.repeat(self.passage_counts)
        return self._replace(
            files=[file for file, kept in zip(self.files, is_kept.tolist(), strict=True) if kept],
            ids=self.ids[is_kept],
            blocks=self.blocks[is_kept],
            passage_counts=self.passage_counts[is_kept],
            characters=self.characters[is_kept],
            is_changelog=self.is_changelog[is_kept],
            originals=np.where(is_kept[self.originals], places[self.originals], places)[is_kept],
            lengths=self.lengths[of_passages],
            is_list=self.is_list[of_passages],
        )


def _pack_fields(fields: dict[str, Any]) -> bytes:
    arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    return packing.pack({name: value for name, value in fields.items() if name not in arrays}, arrays)


def _unpack_fields(record: bytes) -> dict[str, Any]:
    values, arrays = packing.unpack(record)
    return values | arrays


def as_prefix(folder: str | Path) -> str:
    """What the paths within it begin with."""
    return str(folder).rstrip(os.sep) + os.sep
