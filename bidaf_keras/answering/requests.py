"""Checks a question, and chooses the passages that the model reads for it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bidaf_keras.answering.strategy import Strategy
from bidaf_keras.documents.document import Document, Passage, prepared
from bidaf_keras.documents.ranking import rank
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.runtime import Pair
from bidaf_keras.text.limits import MAX_QUESTION_TOKENS
from bidaf_keras.text.tokens import Tokenized, has_more_tokens

Context = str | Document | Sequence[str | Document]

MAX_QUESTION_CHARACTERS = 10_000


class Request(NamedTuple):
    question: Tokenized
    passages: list[Passage]
    bonuses: list[float]  # what each passage's ranking adds to its spans' logits

    def pairs(self) -> list[Pair]:
        return [(self.question, passage.content) for passage in self.passages]


def tokenize_question(question: str) -> Tokenized:
    if not isinstance(question, str):
        raise TypeError(f"A question must be a string. Received: {type(question).__name__}")
    if len(question) > MAX_QUESTION_CHARACTERS or has_more_tokens(question, MAX_QUESTION_TOKENS):
        raise BiDAFError(
            f"The question is longer than the limit of {MAX_QUESTION_TOKENS} tokens or "
            f"{MAX_QUESTION_CHARACTERS:,} characters. Were question and context swapped?"
        )
    tokenized = Tokenized.of(question)
    if not tokenized.tokens:
        raise BiDAFError("The question is blank.")
    return tokenized


def make_request(question: str, context: Context, strategy: Strategy) -> Request:
    texts = [prepared(document) for document in _documents(context)]
    tokenized = tokenize_question(question)
    if len(texts) == 1 and texts[0].whole:
        return Request(tokenized, [texts[0].whole], [0.0])

    scores = rank(tokenized.tokens, [text.split.index for text in texts])
    best = np.argsort(-scores, kind="stable")[: strategy.most_passages]
    best = best[scores[best] >= scores[best[0]] - strategy.ranking_margin]
    first_passages = np.cumsum([0, *(len(text.split.bounds) for text in texts)])
    passages = []
    for position in best:
        owner = np.searchsorted(first_passages, position, side="right") - 1
        start, end = texts[owner].split.bounds[position - first_passages[owner]].tolist()
        passages.append(texts[owner].passage(start, end))
    return Request(tokenized, passages, (strategy.ranking_weight * scores[best]).tolist())


def make_requests(pairs: Iterable[tuple[str, Context]], strategy: Strategy) -> Iterator[Request]:
    last_text, documents = None, []
    for position, (question, context) in enumerate(pairs):
        try:
            # Data sets list a context's questions together, and a long one takes a while to prepare.
            if not isinstance(context, str) or context != last_text:
                last_text, documents = context, _documents(context)
            yield make_request(question, documents, strategy)
        except BiDAFError as error:
            raise BiDAFError(f"Pair {position}: {error}") from None


def _documents(context: Context) -> list[Document]:
    texts = context if isinstance(context, Sequence) and not isinstance(context, str | bytes) else [context]
    if not texts:
        raise BiDAFError("The context is an empty list.")
    return [text if isinstance(text, Document) else Document(text) for text in texts]
