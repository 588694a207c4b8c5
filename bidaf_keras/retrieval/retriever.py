"""The one way in: from a question to the passages that may answer it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bidaf_keras.documents.document import Document
from bidaf_keras.documents.passages import Passage
from bidaf_keras.retrieval.copies import fold_copies
from bidaf_keras.retrieval.index import Index, PassageIndex
from bidaf_keras.retrieval.query import make_query
from bidaf_keras.retrieval.ranking import Ranking, rank
from bidaf_keras.retrieval.settings import SETTINGS
from bidaf_keras.retrieval.short_list import ShortList
from bidaf_keras.retrieval.spelling import respell
from bidaf_keras.support.once import once
from bidaf_keras.text.tokens import Tokenized

_RECENT_PASSAGES = 128


class Copy(NamedTuple):
    """Another place that has a passage's words."""

    document: Document
    position: int  # the document's, among those that were asked
    start: int  # in its text
    end: int


class Hit(NamedTuple):
    passage: Passage
    score: float  # a log-odds against the other passages for the same question
    sentence_match: np.ndarray  # for each token, the summed IDF of the question's words in its sentence
    copies: tuple[Copy, ...] = ()


class Results(NamedTuple):
    hits: list[Hit]  # best first, and never empty
    spares: list[Hit]  # the best passage of each further document that was asked for
    respelt: dict[str, str]  # the question's unknown words, each with the word that was searched for in its place
    is_whole: bool = False  # the one hit is all of a short text, so nothing was ranked


class Retriever:
    """Searches some documents, which it indexes on first use. Threads may share it.

    `positions` are what the passages give as their documents' places, by default 0, 1 and so on.
    """

    def __init__(self, documents: Sequence[Document], positions: Sequence[int] | None = None) -> None:
        self.documents: Sequence[Document] = tuple(documents)
        self._positions: Sequence[int] = tuple(range(len(documents)) if positions is None else positions)
        self._recent: dict[tuple[int, int, bool], tuple[Passage, np.ndarray]] = {}

    @classmethod
    def of(cls, documents: Sequence[Document], positions: Sequence[int]) -> "Retriever":
        """Lists are often asked again, so the retriever stays with the first document until that begins another."""
        retrievers = documents[0].retrievers
        is_alone = len(documents) == 1
        kept = retrievers.get(is_alone)
        if kept is None or not kept.searches(documents, positions):
            kept = retrievers[is_alone] = cls(documents, positions)
        return kept

    @classmethod
    def with_index(cls, documents: Sequence[Document], index: Index, characters: int) -> "Retriever":
        """For documents that are loaded only when they are wanted."""
        retriever = cls(())
        vars(retriever).update(
            documents=documents, _positions=range(len(documents)), index=index, characters=characters
        )
        return retriever

    @once
    def characters(self) -> int:
        return sum(len(document.text) for document in self.documents)

    def searches(self, documents: Sequence[Document], positions: Sequence[int]) -> bool:
        return self.documents == tuple(documents) and self._positions == tuple(positions)

    @once
    def index(self) -> Index:
        return PassageIndex(self.documents, SETTINGS)

    def search(
        self, question: Tokenized, k: int, *, margin: float = math.inf, documents: int = 1, headings: bool = False
    ) -> Results:
        """The best k passages.

        Args:
            question: As the user wrote it.
            k: The most hits to give. Up to the short list's length, those for a smaller k are the first of them.
            margin: Passages that score further than this below the best are left out, unless a word was respelt.
            documents: The best passages of so many documents are among the hits and the spares. The hits stay the same.
            headings: Whether each passage begins with a line `page > heading`.
        """
        if len(self.documents) == 1 and (whole := self.documents[0].passages.whole(headings)):
            whole = replace(whole, position=self._positions[0]) if self._positions[0] else whole
            return Results([Hit(whole, 0.0, np.zeros(len(whole.bounds), np.float32))], [], {}, is_whole=True)

        question, respelt = respell(question, self.index)
        settings = SETTINGS if k <= SETTINGS.short_list else replace(SETTINGS, short_list=k)
        ranking = rank(make_query(question, self.index), self.index, settings, documents)
        listed, scores = ranking.listed, ranking.scores
        order = np.argsort(-scores, kind="stable")
        main = order[~listed.is_spare[order]]
        # Spares come last, so that the hits and their copies are the same with them as without.
        rows = [*main.tolist(), *order[listed.is_spare[order]].tolist()]
        copies = fold_copies(rows, listed, self.documents, self.index.originals)

        # A guessed spelling may find a passage, but must not keep its rivals from being read.
        lowest = -math.inf if respelt else scores[main[0]] - margin
        best = [row for row in copies if not listed.is_spare[row] and scores[row] >= lowest][:k]
        leaders: dict[int, int] = {}
        if documents > 1:
            for row in sorted(copies, key=lambda row: -scores[row]):
                leaders.setdefault(int(self.index.originals[listed.documents[row]]), row)
        spares = [row for row in list(leaders.values())[:documents] if row not in best]

        def hits(rows: list[int]) -> list[Hit]:
            return [self._hit(ranking, row, copies[row], headings) for row in rows]

        return Results(hits(best), hits(spares), respelt)

    def _hit(self, ranking: Ranking, row: int, copies: list[int], headings: bool) -> Hit:
        listed = ranking.listed
        passage, words = self._passage(int(listed.documents[row]), int(listed.numbers[row]), headings)
        sentence_match = np.zeros(len(passage.bounds), np.float32)
        if listed.words.lengths[row, 0]:
            of_body = ranking.comparison.sentence_match[listed.words.first_words[row] + words]
            sentence_match[passage.body_start :] = of_body
            # A heading is the answer where the text beneath it matches.
            sentence_match[: passage.body_start] = of_body.max()
        places = tuple(self._copy(listed, copy) for copy in copies if not listed.is_spare[copy])
        return Hit(passage, float(ranking.scores[row]), sentence_match, places)

    def _copy(self, listed: ShortList, row: int) -> Copy:
        owner = int(listed.documents[row])
        document = self.documents[owner]
        return Copy(document, self._positions[owner], *document.passages.text_bounds(int(listed.numbers[row])))

    def _passage(self, owner: int, number: int, headings: bool) -> tuple[Passage, np.ndarray]:
        """Recent passages are kept, since tokenising them is much of a question's time outside the model."""
        if (found := self._recent.get((owner, number, headings))) is None:
            if len(self._recent) >= _RECENT_PASSAGES:
                self._recent.clear()
            passages = self.documents[owner].passages
            passage = replace(passages.passage(number, headings), position=self._positions[owner])
            found = self._recent[owner, number, headings] = passage, passages.words_of_tokens(number, passage)
        return found
