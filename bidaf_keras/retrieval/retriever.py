"""The one way in: from a question to the passages that may answer it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bidaf_keras.documents.document import Document
from bidaf_keras.documents.passages import Passage
from bidaf_keras.retrieval.index import PassageIndex
from bidaf_keras.retrieval.ranking import rank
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
        self.documents = tuple(documents)
        self._positions = tuple(range(len(documents)) if positions is None else positions)
        self._recent: dict[tuple[int, bool], tuple[Passage, np.ndarray]] = {}

    @classmethod
    def of(cls, documents: Sequence[Document], positions: Sequence[int]) -> "Retriever":
        """Lists are often asked again, so the retriever stays with the first document until that begins another."""
        retrievers = documents[0].retrievers
        is_alone = len(documents) == 1
        kept = retrievers.get(is_alone)
        if kept is None or not kept.searches(documents, positions):
            kept = retrievers[is_alone] = cls(documents, positions)
        return kept

    def searches(self, documents: Sequence[Document], positions: Sequence[int]) -> bool:
        return self.documents == tuple(documents) and self._positions == tuple(positions)

    @once
    def index(self) -> PassageIndex:
        return PassageIndex([document.passages.split for document in self.documents])

    def search(
        self, question: Tokenized, k: int, *, margin: float = math.inf, documents: int = 1, headings: bool = False
    ) -> Results:
        """The best k passages.

        Args:
            question: As the user wrote it.
            k: The most hits to give.
            margin: Passages that score further than this below the best are left out.
            documents: The best passages of so many documents are among the hits and the spares. The hits stay the same.
            headings: Whether each passage begins with a line `page > heading`.
        """
        if len(self.documents) == 1 and (whole := self.documents[0].passages.whole(headings)):
            whole = replace(whole, position=self._positions[0]) if self._positions[0] else whole
            return Results([Hit(whole, 0.0, np.zeros(len(whole.bounds), np.float32))], [], {}, is_whole=True)

        question, respelt = respell(question, self.index)
        ranking = rank(question, self.index, documents)
        scores = ranking.scores
        order = np.argsort(-scores, kind="stable")
        best = order[~ranking.is_spare[order]][:k]
        best = best[scores[best] >= scores[best[0]] - margin].tolist()
        owners = self.index.first_passages.searchsorted(ranking.passages, side="right") - 1
        spares = []
        if documents > 1:
            _, leaders = np.unique(owners[order], return_index=True)
            spares = [row for row in order[np.sort(leaders)[:documents]].tolist() if row not in best]

        matches = np.append(ranking.focus, 0).astype(np.float32)  # a passage may have no words

        def hit(row: int) -> Hit:
            passage, words = self._passage(int(ranking.passages[row]), int(owners[row]), headings)
            of_body = matches[ranking.first_words[row] + words]
            # A heading is the answer where the text beneath it matches.
            of_line = np.full(passage.body_start, of_body.max())
            return Hit(passage, float(scores[row]), np.concatenate([of_line, of_body]))

        return Results(list(map(hit, best)), list(map(hit, spares)), respelt)

    def _passage(self, number: int, owner: int, headings: bool) -> tuple[Passage, np.ndarray]:
        """Recent passages are kept, since tokenising them is much of a question's time outside the model."""
        if (found := self._recent.get((number, headings))) is None:
            if len(self._recent) >= _RECENT_PASSAGES:
                self._recent.clear()
            passages = self.documents[owner].passages
            within_document = number - int(self.index.first_passages[owner])
            passage = replace(passages.passage(within_document, headings), position=self._positions[owner])
            found = self._recent[number, headings] = passage, passages.words_of_tokens(within_document, passage)
        return found
