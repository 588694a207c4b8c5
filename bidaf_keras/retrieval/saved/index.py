"""The first stage on a saved index. It reads the postings of a query's terms, and scores them as index.py does."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from bidaf_keras.retrieval.bm25 import LoadedTerms, Scorer, TermScores, idf, length_norms, saturate
from bidaf_keras.retrieval.index import NO_TERM, Index, ListedWords, TermStatistics, is_telling, term_table
from bidaf_keras.retrieval.saved.database import IN_LIST, Database
from bidaf_keras.retrieval.saved.faults import Damaged, reading
from bidaf_keras.retrieval.saved.postings import IN_NAME, read_postings
from bidaf_keras.retrieval.saved.records import Catalog
from bidaf_keras.retrieval.settings import RankingSettings
from bidaf_keras.retrieval.short_list import Priors, ShortListWords, Spellings
from bidaf_keras.text.lexicon import unit_vectors, word_rows


class SavedIndex(Index):
    """`catalog` has the documents that are searched. How rare a word is stays that of `whole`, which has them all."""

    def __init__(self, database: Database, catalog: Catalog, whole: Catalog, settings: RankingSettings) -> None:
        self._database = database
        self._ids = catalog.ids
        self._settings = settings
        self._all_passages = len(whole.lengths)
        self._blocks = np.unique(catalog.blocks).tolist()
        self._positions = np.full(int(whole.ids.max()) + 1, -1)  # by a document's id
        self._positions[catalog.ids] = np.arange(len(catalog.ids))

        counts = catalog.passage_counts
        self._first_passages = np.append(0, counts.cumsum())
        self._mean_length = max(float(catalog.lengths.mean()), 1)
        self._passage_norms = length_norms(catalog.lengths, settings.passage_b)
        page_lengths = np.add.reduceat(catalog.lengths, self._first_passages[:-1], dtype=np.float64)
        self._page_norms = length_norms(page_lengths, settings.page_b)
        self.originals = catalog.originals
        self._priors = Priors(
            is_list=catalog.is_list,
            is_changelog=catalog.is_changelog.repeat(counts),
            is_twin=(catalog.originals != np.arange(len(counts))).repeat(counts),
        )

    def word_counts(self, words: Iterable[str]) -> dict[str, int]:
        with reading(self._database.folder):
            return dict(self._database.select(f"SELECT word, count FROM words WHERE word {IN_LIST}", words))

    def term_statistics(self, stems: Sequence[str]) -> TermStatistics:
        with reading(self._database.folder):
            known = self._terms(stems)
            rows = np.array([known.get(stem, (NO_TERM, 1, 1)) for stem in stems], np.int64).reshape(-1, 3)
        terms, holders, occurrences = rows.T
        return TermStatistics(terms.astype(np.int32), self._idf(holders), (occurrences + 1) / (holders + 1))

    def _terms(self, stems: Iterable[str]) -> dict[str, Sequence[int]]:
        """Each known stem's term, the passages that have it, and its occurrences."""
        rows = self._database.select(f"SELECT stem, id, passages, count FROM terms WHERE stem {IN_LIST}", stems)
        return {row[0]: row[1:] for row in rows}

    def _idf(self, holders: np.ndarray) -> np.ndarray:
        if not np.all((holders >= 0) & (holders <= self._all_passages)):
            raise Damaged(self._database.folder, "a count is impossible")
        return idf(holders, self._all_passages).astype(np.float32)

    def _scorers(self, terms: Sequence[int]) -> tuple[Scorer, Scorer]:
        of_passages, of_pages = {}, {}
        with reading(self._database.folder):
            for term in terms:
                entries = read_postings(self._database, self._blocks, [term])[1]
                owners = self._positions[entries["document"]]
                is_searched = owners >= 0
                owners, numbers = owners[is_searched], entries["passage"][is_searched]
                frequencies = entries["frequency"][is_searched].astype(np.float32)
                of_passages[term] = self._of_passages(owners, numbers, frequencies)
                of_pages[term] = self._of_pages(owners, numbers, frequencies)
        return LoadedTerms(of_passages, len(self)), LoadedTerms(of_pages, len(self._page_norms))

    def _of_passages(self, owners: np.ndarray, numbers: np.ndarray, frequencies: np.ndarray) -> TermScores:
        in_text = numbers != IN_NAME
        rows = (self._first_passages[owners] + numbers)[in_text].astype(np.int32)
        rising = np.argsort(rows, kind="stable")  # an update stores a document after the others, wherever it belongs
        rows, frequencies = rows[rising], frequencies[in_text][rising]
        return rows, saturate(frequencies, self._passage_norms[rows], self._settings.passage_k1)

    def _of_pages(self, owners: np.ndarray, numbers: np.ndarray, frequencies: np.ndarray) -> TermScores:
        boosted = np.where(numbers == IN_NAME, frequencies * self._settings.title_boost, frequencies)
        totals = np.bincount(owners, boosted).astype(np.float32)
        rows = np.flatnonzero(totals).astype(np.int32)
        return rows, saturate(totals[rows], self._page_norms[rows], self._settings.page_k1)

    def _listed_words(self, passages: np.ndarray, owners: np.ndarray) -> ListedWords:
        numbers = passages - self._first_passages[owners]
        with reading(self._database.folder):
            listed = self._database.passage_words(list(zip(self._ids[owners].tolist(), numbers.tolist(), strict=True)))
            word_ids: dict[str, int] = defaultdict(count().__next__)
            words = np.array([word_ids[word] for passage in listed for word in passage.words], np.int64)
            opens_sentence = np.concatenate([_flags(len(one.words), one.sentence_starts) for one in listed])
            is_defined = np.concatenate([_flags(len(one.words), one.defined) for one in listed])
            ranges = np.array([passage.ranges for passage in listed], np.int32)

            names, titles = [one.name_stems for one in listed], [one.title_stems for one in listed]
            known = self._terms({stem for stems in names + titles for stem in stems})
            terms, holders = ({stem: row[column] for stem, row in known.items()} for column in (0, 1))
            name_holders = term_table(names, holders)
            return ListedWords(
                ranges=ranges,
                words=ShortListWords(words, ranges[..., 1] - ranges[..., 0], opens_sentence, is_defined),
                spellings=self._spellings(list(word_ids)),
                name_terms=term_table(names, terms),
                name_idf=self._idf(np.maximum(name_holders, 0)) * (name_holders >= 0),
                title_terms=term_table(titles, terms),
            )

    def _spellings(self, words: list[str]) -> Spellings:
        sql = f"SELECT word, term, passages FROM words JOIN terms ON term = id WHERE word {IN_LIST}"
        known = {row[0]: row[1:] for row in self._database.select(sql, words)}
        terms, holders = np.array([known[word] for word in words], np.int64).reshape(-1, 2).T
        table_rows = np.array([word_rows().get(word, 0) for word in words], np.int64)
        word_idf = self._idf(holders) * is_telling(words)
        return Spellings(words, terms.astype(np.int32), word_idf, unit_vectors(table_rows), table_rows > 0)


def _flags(length: int, places: list[int]) -> np.ndarray:
    flags = np.zeros(length, bool)
    flags[places] = True
    return flags
