"""Checks a question, and chooses the passages that the model reads for it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeGuard

import numpy as np

from bidaf_keras.answering.extent import in_sentences
from bidaf_keras.answering.questions import asks_for_a_fact, asks_how_to, asks_yes_or_no
from bidaf_keras.answering.strategy import Strategy
from bidaf_keras.documents.document import Document
from bidaf_keras.documents.passages import Passage
from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.mending import plain_letters
from bidaf_keras.retrieval.collection import Collection
from bidaf_keras.retrieval.retriever import Retriever
from bidaf_keras.runtimes.runtime import Pair
from bidaf_keras.text.limits import MAX_QUESTION_TOKENS
from bidaf_keras.text.tokens import Tokenized, has_more_tokens, is_blank

Context = str | Document | Collection | Sequence[str | Document]

MAX_QUESTION_CHARACTERS = 10_000


class Request(NamedTuple):
    question: Tokenized
    passages: list[Passage]
    bonuses: list[float]  # what each passage's ranking adds to its spans' logits
    leanings: Sequence[np.ndarray] = ()  # if any: for each passage, what is added to each token's start logit
    is_open: bool = False  # whether the answer's extent is chosen with care; see extent.py
    spares: int = 0  # so many passages at the end are read only for the answers after the first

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
    tokenized = Tokenized.of(plain_letters(question))
    if not tokenized.tokens:
        raise BiDAFError("The question is blank.")
    return tokenized


def make_request(question: str, context: Context, strategy: Strategy, k: int = 1) -> Request:
    """The passages to read for up to k answers."""
    return _request(question, _retriever(context), strategy, k)


def make_requests(pairs: Iterable[tuple[str, Context]], strategy: Strategy) -> Iterator[Request]:
    last_context: object = None
    for position, (question, context) in enumerate(pairs):
        try:
            # Data sets list a context's questions together, and a long one takes a while to prepare.
            as_given = tuple(context) if _is_list(context) else context
            if position == 0 or as_given != last_context:
                last_context, retriever = as_given, _retriever(context)
            yield _request(question, retriever, strategy, k=1)
        except BiDAFError as error:
            raise BiDAFError(f"Pair {position}: {error}") from None


def _documents(context: Context) -> Sequence[Document | None]:
    """A blank text among others keeps its place, as None."""
    if not _is_list(context):
        return [context if isinstance(context, Document) else Document(context)]  # type: ignore[arg-type]
    if not context:
        raise BiDAFError("The context is an empty list.")
    blanks = [isinstance(text, str) and is_blank(text) for text in context]
    if all(blanks):
        raise BiDAFError("The context is blank.")
    return [
        None if blank else text if isinstance(text, Document) else Document(text)
        for text, blank in zip(context, blanks, strict=True)
    ]


def _is_list(context: Context) -> TypeGuard[Sequence[str | Document]]:
    return not isinstance(context, str | bytes) and isinstance(context, Sequence)


def _retriever(context: Context) -> Retriever:
    if isinstance(context, Collection):
        return context.retriever
    given = _documents(context)
    return Retriever.of([one for one in given if one], [place for place, one in enumerate(given) if one])


def _request(question: str, retriever: Retriever, strategy: Strategy, k: int) -> Request:
    tokenized = tokenize_question(question)
    results = retriever.search(
        tokenized, strategy.most_passages, margin=strategy.ranking_margin, documents=k, headings=strategy.headings
    )
    hits = results.hits + results.spares
    request = Request(tokenized, [hit.passage for hit in hits], [strategy.ranking_weight * hit.score for hit in hits])
    if not results.is_whole:
        leanings = [strategy.sentence_weight * hit.sentence_match for hit in hits]
        request = request._replace(leanings=leanings, is_open=not asks_for_a_fact(question), spares=len(results.spares))

    if asks_yes_or_no(question):
        return request._replace(passages=list(map(in_sentences, request.passages)), is_open=False)
    if any(passage.is_literal is not None for passage in request.passages) and asks_how_to(question):
        leanings = request.leanings or [np.zeros(len(passage.bounds), np.float32) for passage in request.passages]
        for leaning, passage in zip(leanings, request.passages, strict=True):
            if passage.is_literal is not None:
                leaning += strategy.command_weight * passage.is_literal
        return request._replace(leanings=leanings)
    return request
