"""Checks a question, and chooses the passages that the model reads for it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeGuard

from bidaf_keras.answering.questions import Wants, what_it_wants
from bidaf_keras.answering.settings import ChoiceSettings
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.documents.document import Document
from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.mending import plain_letters
from bidaf_keras.retrieval.collection import Collection
from bidaf_keras.retrieval.retriever import Hit, Results, Retriever
from bidaf_keras.runtimes.runtime import Pair
from bidaf_keras.text.limits import MAX_QUESTION_TOKENS
from bidaf_keras.text.tokens import Tokenized, has_more_tokens, is_blank

Context = str | Document | Collection | Sequence[str | Document]

MAX_QUESTION_CHARACTERS = 10_000


class Request(NamedTuple):
    """A question, and the passages that the model reads for it."""

    question: Tokenized
    wants: Wants
    found: Results
    settings: ChoiceSettings
    searched_characters: int  # 0 where one short text is read whole

    @property
    def hits(self) -> list[Hit]:
        return self.found.hits + self.found.spares

    def pairs(self) -> list[Pair]:
        return [(self.question, hit.passage.content) for hit in self.hits]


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


def make_request(question: str, context: Context, config: BiDAFConfig, settings: ChoiceSettings, k: int = 1) -> Request:
    """The passages to read for up to k answers."""
    return _request(question, _retriever(context), config, settings, k)


def make_requests(
    pairs: Iterable[tuple[str, Context]], config: BiDAFConfig, settings: ChoiceSettings, k: int = 1
) -> Iterator[Request]:
    last_context: object = None
    for position, (question, context) in enumerate(pairs):
        # Data sets list a context's questions together, and a long one takes a while to prepare.
        as_given = tuple(context) if _is_list(context) else context
        if position == 0 or as_given != last_context:
            last_context, retriever = as_given, _retriever(context)
        yield _request(question, retriever, config, settings, k)


def documents_of(context: Context) -> Sequence[Document | None]:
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
    given = documents_of(context)
    return Retriever.of([one for one in given if one], [place for place, one in enumerate(given) if one])


def _request(question: str, retriever: Retriever, config: BiDAFConfig, settings: ChoiceSettings, k: int) -> Request:
    tokenized = tokenize_question(question)
    found = retriever.search(
        tokenized, settings.passages, margin=settings.margin, documents=k, headings=config.headings
    )
    searched = 0 if found.is_whole else retriever.characters
    return Request(tokenized, what_it_wants(question), found, settings, searched)
