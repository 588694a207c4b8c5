"""The first stage: an index, which draws up a short list of passages for a query."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from bidaf_keras.documents.document import Document
from bidaf_keras.documents.passages import page_name
from bidaf_keras.documents.words import FILLER_WORDS
from bidaf_keras.retrieval import pages
from bidaf_keras.retrieval.bm25 import BM25, Postings, Scorer, best_rows, idf
from bidaf_keras.retrieval.query import Query
from bidaf_keras.retrieval.settings import RankingSettings
from bidaf_keras.retrieval.short_list import Priors, ShortList, ShortListWords, Spellings
from bidaf_keras.text.lexicon import unit_vectors, word_rows
from bidaf_keras.text.stems import stem_words

_PASSAGES_AT_ONCE = 5000  # keeps the working arrays small
NO_TERM = -1
_PADDING = -2  # equal to no term, known or unknown


class TermStatistics(NamedTuple):
    terms: np.ndarray  # numbers in the index, or -1
    idf: np.ndarray
    burstiness: np.ndarray  # the mean count in the passages that have the term


class ListedWords(NamedTuple):
    """The parts of a `ShortList` that do not depend on the query."""

    ranges: np.ndarray  # as a Split's
    words: ShortListWords
    spellings: Spellings
    name_terms: np.ndarray
    name_idf: np.ndarray
    title_terms: np.ndarray


class Index(ABC):
    """BM25 over passages, each with its headings, and over pages, each with its name and title. It never changes.

    Passages are numbered through all the documents. A term is the number of a stem.
    """

    originals: np.ndarray  # see pages.originals
    _first_passages: np.ndarray  # of each document, and then the number of passages
    _mean_length: float
    _priors: Priors

    def __len__(self) -> int:
        return int(self._first_passages[-1])

    @abstractmethod
    def word_counts(self, words: Iterable[str]) -> dict[str, int]:
        """How often each occurs, for those that the documents have."""

    @abstractmethod
    def term_statistics(self, stems: Sequence[str]) -> TermStatistics:
        """A stem that no passage has counts as the rarest."""

    @abstractmethod
    def _scorers(self, terms: Sequence[int]) -> tuple[Scorer, Scorer]:
        """Of passages and of pages, for at least these terms."""

    @abstractmethod
    def _listed_words(self, passages: np.ndarray, owners: np.ndarray) -> ListedWords: ...

    def short_list(self, query: Query, weights: np.ndarray, settings: RankingSettings, documents: int = 1) -> ShortList:
        """The most promising passages, and the best of each of so many documents. `weights` are the terms'."""
        stage = settings.first_stage
        is_known = query.terms != NO_TERM
        terms, weights = query.terms[is_known].tolist(), weights[is_known]
        passage_bm25, page_bm25 = self._scorers(terms)
        scores = passage_bm25.scores(terms, stage["bm25"] * weights)
        scores += page_bm25.scores(terms, stage["page_bm25"] * weights).repeat(np.diff(self._first_passages))
        priors = self._priors
        if query.is_about_versions:
            priors = priors._replace(is_changelog=np.zeros(len(self), bool))
        for name, prior in priors._asdict().items():
            scores += np.float32(stage[name]) * prior

        chosen = best_rows(scores, settings.short_list)
        passages = np.sort(chosen)
        if documents > 1:
            firsts = self._first_passages
            best_pages = best_rows(np.maximum.reduceat(scores, firsts[:-1]), documents)
            leaders = [firsts[page] + scores[firsts[page] : firsts[page + 1]].argmax() for page in best_pages]
            passages = np.union1d(passages, leaders)
        is_spare = np.ones(len(passages), bool)
        is_spare[passages.searchsorted(chosen)] = False

        owners = self._first_passages.searchsorted(passages, side="right") - 1
        listed = self._listed_words(passages, owners)
        before = np.maximum(passages - 1, self._first_passages[owners])
        after = np.minimum(passages + 1, self._first_passages[owners + 1] - 1)
        own, of_before, of_after = passage_bm25.matches(query.terms, np.stack([passages, before, after]))
        return ShortList(
            documents=owners,
            numbers=passages - self._first_passages[owners],
            is_spare=is_spare,
            words=listed.words,
            spellings=listed.spellings,
            relative_lengths=listed.words.lengths[:, 0] / self._mean_length,
            opens_section=listed.ranges[:, 1, 1] >= listed.ranges[:, 0, 0],
            name_terms=listed.name_terms,
            name_idf=listed.name_idf,
            title_terms=listed.title_terms,
            bm25=own,
            neighbour_bm25=np.maximum(of_before, of_after),
            page_bm25=page_bm25.matches(query.terms, owners),
            priors=Priors(*(prior[passages] for prior in priors)),
        )


class PassageIndex(Index):
    """All in memory. A word is a number in `spellings`."""

    def __init__(self, documents: Sequence[Document], settings: RankingSettings) -> None:
        self._join_words(documents)
        term_ids: dict[str, int] = defaultdict(count().__next__)
        self._term_of_word = np.array([term_ids[stem] for stem in stem_words(self.spellings)], np.int32)
        self._name_terms = term_table([pages.name_stems(page_name(one.source)) for one in documents], term_ids)
        self._title_terms = term_table([pages.name_stems(one.passages.title) for one in documents], term_ids)
        self._term_ids = dict(term_ids)
        self._post(settings)

        is_stop_word = np.array([word in FILLER_WORDS for word in self.spellings], bool)
        self._word_idf = self._passage_bm25.idf[self._term_of_word] * is_telling(self.spellings)
        table_rows = np.array([word_rows().get(word, 0) for word in self.spellings], np.int64)
        self._is_in_lexicon = table_rows > 0
        table_rows, self._vector_of_word = np.unique(table_rows, return_inverse=True)
        self._vectors = unit_vectors(table_rows)

        self.originals = pages.originals(documents)
        self._priors = Priors(
            is_list=pages.lack_of_stop_words(is_stop_word[self._words], self._ranges),
            is_changelog=np.array([pages.is_changelog(document) for document in documents])[self._pages],
            is_twin=(self.originals != np.arange(len(documents)))[self._pages],
        )

    def _join_words(self, documents: Sequence[Document]) -> None:
        splits = [document.passages.split for document in documents]
        word_ids: dict[str, int] = defaultdict(count().__next__)
        renumbered = [np.array([word_ids[word] for word in one.spellings], np.int32)[one.words] for one in splits]
        self._words = np.concatenate(renumbered)
        self._word_ids = dict(word_ids)
        self.spellings = list(word_ids)
        self._word_counts = np.bincount(self._words, minlength=len(word_ids))
        self._opens_sentence = np.concatenate([split.opens_sentence for split in splits])
        self._is_defined = np.concatenate([split.is_defined for split in splits])

        first_words = np.cumsum([0, *map(len, renumbered)]).tolist()
        self._ranges = np.concatenate([one.ranges + first for one, first in zip(splits, first_words, strict=False)])
        passage_counts = [len(split.ranges) for split in splits]
        self._first_passages = np.cumsum([0, *passage_counts])
        self._pages = np.arange(len(splits)).repeat(passage_counts)

    def _post(self, settings: RankingSettings) -> None:
        term_count = len(self._term_ids)
        of_passages, of_pages = [], []
        for first in range(0, len(self), _PASSAGES_AT_ONCE):
            positions, lengths = positions_in(self._ranges[first : first + _PASSAGES_AT_ONCE])
            passages = first + np.arange(len(lengths)).repeat(lengths.sum(axis=1))
            postings = Postings.counted(self._term_of_word[self._words[positions]], passages)
            of_passages.append(postings)
            of_pages.append(Postings.counted(postings.terms, self._pages[postings.rows], postings.frequencies))

        postings = Postings.joined(of_passages)
        del of_passages
        lengths = self._ranges[:, 0, 1] - self._ranges[:, 0, 0]
        self._mean_length = max(float(lengths.mean()), 1)
        self._passage_bm25 = BM25(postings, lengths, term_count, settings.passage_k1, settings.passage_b)
        occurrences = np.bincount(postings.terms, postings.frequencies, term_count)
        self._burstiness = (occurrences + 1) / (np.bincount(postings.terms, minlength=term_count) + 1)

        for table in (self._name_terms, self._title_terms):
            owners, columns = np.nonzero(table >= 0)
            of_pages.append(Postings(table[owners, columns], owners, np.full(len(owners), settings.title_boost)))
        page_lengths = np.bincount(self._pages, lengths)
        postings = Postings.counted(*Postings.joined(of_pages))
        self._page_bm25 = BM25(postings, page_lengths, term_count, settings.page_k1, settings.page_b)

    def term_statistics(self, stems: Sequence[str]) -> TermStatistics:
        terms = np.array([self._term_ids.get(stem, NO_TERM) for stem in stems], np.int32)
        is_known = terms != NO_TERM
        term_idf = np.full(len(terms), idf(1, len(self)), np.float32)
        term_idf[is_known] = self._passage_bm25.idf[terms[is_known]]
        burstiness = np.ones(len(terms))
        burstiness[is_known] = self._burstiness[terms[is_known]]
        return TermStatistics(terms, term_idf, burstiness)

    def word_counts(self, words: Iterable[str]) -> dict[str, int]:
        return {word: int(self._word_counts[self._word_ids[word]]) for word in words if word in self._word_ids}

    def _scorers(self, terms: Sequence[int]) -> tuple[Scorer, Scorer]:
        return self._passage_bm25, self._page_bm25

    def _listed_words(self, passages: np.ndarray, owners: np.ndarray) -> ListedWords:
        ranges = self._ranges[passages]
        positions, lengths = positions_in(ranges)
        distinct, words = np.unique(self._words[positions], return_inverse=True)
        spellings = Spellings(
            texts=[self.spellings[word] for word in distinct.tolist()],
            terms=self._term_of_word[distinct],
            idf=self._word_idf[distinct],
            vectors=self._vectors[self._vector_of_word[distinct]],
            is_in_lexicon=self._is_in_lexicon[distinct],
        )
        name_terms = self._name_terms[owners]
        name_idf = np.zeros(name_terms.shape, np.float32)
        name_idf[name_terms >= 0] = self._passage_bm25.idf[name_terms[name_terms >= 0]]
        return ListedWords(
            ranges=ranges,
            words=ShortListWords(words, lengths, self._opens_sentence[positions], self._is_defined[positions]),
            spellings=spellings,
            name_terms=name_terms,
            name_idf=name_idf,
            title_terms=self._title_terms[owners],
        )


def is_telling(words: Sequence[str]) -> np.ndarray:
    """Stop words and numbers say nothing of a subject."""
    return np.array([word not in FILLER_WORDS and not word[0].isdigit() for word in words], bool)


def term_table(names: Sequence[Sequence[str]], term_ids: Mapping[str, int]) -> np.ndarray:
    """A padded row with the terms of each name's stems."""
    table = np.full((len(names), pages.NAME_TERMS), _PADDING, np.int32)
    for row, stems in zip(table, names, strict=True):
        row[: len(stems)] = [term_ids[stem] for stem in stems]
    return table


def positions_in(ranges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All positions of the (..., 2) ranges, one range after another, and each range's length."""
    lengths = ranges[..., 1] - ranges[..., 0]
    ends = lengths.ravel().cumsum()
    shifts = ranges[..., 1].ravel() - ends
    return np.arange(ends[-1]) + shifts.repeat(lengths.ravel()), lengths
