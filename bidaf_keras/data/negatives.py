"""Finds negatives: passages that rank well for a question and do not hold its answer."""

import math
from collections import defaultdict
from itertools import islice
from typing import NamedTuple

import numpy as np

from bidaf_keras.data.encoding import NO_ANSWER, EncodedExample, EncodedExamples
from bidaf_keras.retrieval.bm25 import TokenIndex, best_rows
from bidaf_keras.text.tokens import lower_all, tokenize

DEFAULT_NEGATIVES = 0.3

_BEST_PASSAGES = 4
_PASSAGES_TRIED = 50


class _Passage(NamedTuple):
    context: int
    start: int  # in tokens of that context
    spellings: np.ndarray


class Negatives:
    """Ranks a data set's passages by BM25: those of the question's article, or else all of them."""

    def __init__(self, data: EncodedExamples, max_tokens: int) -> None:
        self._data = data
        self._passages: list[_Passage] = []
        by_title = defaultdict(list)
        for number, context in enumerate(data.contexts):
            start = 0
            for window in np.array_split(context.spellings, max(1, math.ceil(len(context.spellings) / max_tokens))):
                by_title[context.title].append(len(self._passages))
                self._passages.append(_Passage(number, start, window))
                start += len(window)
        self._articles = {title: np.array(rows) for title, rows in by_title.items() if len(rows) > _BEST_PASSAGES}
        self._index = TokenIndex([self._tokens(passage) for passage in self._passages])

        # A data set may ask one question of several contexts, each with an answer of its own.
        self._answered: dict[str, list[EncodedExample]] = defaultdict(list)
        for example in data.examples:
            if example.answers:
                self._answered[example.question].append(example)

    def for_example(self, example: EncodedExample, at_least: int = 0) -> list[EncodedExample]:
        """The example's question with each of its best wrong passages. There may be none."""
        if not example.answers:
            return []
        labelled = self._answered[example.question]
        answers = {_padded(lower_all(tokenize(answer)[0])) for one in labelled for answer in one.answers}
        ranked = (self._passages[row] for row in self._ranked(example))
        wrong = (
            passage
            for passage in ranked
            if not any(_overlaps_answer(passage, one) for one in labelled) and not self._holds_any(passage, answers)
        )
        return [
            EncodedExample(example.question, (), *passage, start=NO_ANSWER, end=NO_ANSWER, teacher=None)
            for passage in islice(wrong, max(_BEST_PASSAGES, at_least))
        ]

    def _ranked(self, example: EncodedExample) -> list[int]:
        scores = self._index.scores(tokenize(example.question)[0])
        title = self._data.contexts[example.context].title
        rivals = self._articles[title] if title in self._articles else np.arange(len(scores))
        best = rivals[best_rows(scores[rivals], _PASSAGES_TRIED)]
        return [row for row in best.tolist() if len(self._passages[row].spellings)]

    def _tokens(self, passage: _Passage) -> list[str]:
        return [self._data.lower_case_tokens[spelling] for spelling in passage.spellings.tolist()]

    def _holds_any(self, passage: _Passage, answers: set[str]) -> bool:
        text = _padded(self._tokens(passage))
        return any(answer in text for answer in answers)


def _padded(tokens: list[str]) -> str:
    """With a space around each token, so that only whole ones match."""
    return f" {' '.join(tokens)} "


def _overlaps_answer(passage: _Passage, example: EncodedExample) -> bool:
    first, last = example.window_start + example.start, example.window_start + example.end
    passage_end = passage.start + len(passage.spellings)
    return passage.context == example.context and first < passage_end and last >= passage.start
