"""A retriever and a tool for LangChain."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from bidaf_keras.answering.answers import Answer
from bidaf_keras.answering.reader import Reader
from bidaf_keras.documents.document import Document
from bidaf_keras.errors import BiDAFError, require_extra
from bidaf_keras.retrieval.collection import Collection
from bidaf_keras.text.tokens import is_blank

require_extra("langchain", "LangChain's retriever or tool", "langchain_core")

from langchain_core import documents as langchain_documents  # noqa: E402
from langchain_core.retrievers import BaseRetriever  # noqa: E402
from langchain_core.runnables.config import run_in_executor  # noqa: E402
from langchain_core.tools import ArgsSchema, BaseTool, ToolException  # noqa: E402
from pydantic import BaseModel, ConfigDict, Field  # noqa: E402


class _OnCollection(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    collection: Collection | None
    reader: Reader = Field(default_factory=lambda: Reader.load())

    @classmethod
    def from_documents(cls, documents: Iterable[langchain_documents.Document], **settings: Any) -> Self:
        """Index LangChain's documents. Results keep their metadata, with a document's `id` as `document_id`."""
        with_text = [_own_document(one) for one in documents if not is_blank(one.page_content)]
        return cls(collection=Collection(with_text) if with_text else None, **settings)


class BiDAFRetriever(_OnCollection, BaseRetriever):
    """Gives the passages that best answer a question, each with the words in it that do.

    Args:
        collection: The documents to search, or None for none.
        reader: By default the bundled model.
        k: The most passages to give. `invoke` takes it too.
    """

    k: int = Field(4, ge=1)

    def _get_relevant_documents(
        self, query: str, *, k: int | None = None, **_: Any
    ) -> list[langchain_documents.Document]:
        if self.collection is None:
            return []
        results = self.reader.search(query, self.collection, self.k if k is None else k)
        return [_quotation(result.text, result.start, result.answer) for result in results]

    async def _aget_relevant_documents(
        self, query: str, *, k: int | None = None, **_: Any
    ) -> list[langchain_documents.Document]:
        return await run_in_executor(None, self._get_relevant_documents, query, k=k)  # the inherited one takes no k


class _Question(BaseModel):
    question: str = Field(description="One whole question, in English.")


class BiDAFTool(_OnCollection, BaseTool):
    """Lets an agent ask the documents. Its message's `artifact` holds each answer's sentence as a document.

    Args:
        collection: The documents to ask, or None for none.
        reader: By default the bundled model.
        k: The most answers to give.
        min_score: Answers that score lower are left out.
    """

    name: str = "ask_documents"
    description: str = (
        "Answers a question with words quoted from the user's documents. Each answer comes with its sentence, "
        "a source to cite, and a score from 0 to 1: the chance that it is right."
    )
    args_schema: ArgsSchema | None = _Question
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"
    handle_tool_error: bool = True
    k: int = Field(3, ge=1)
    min_score: float = Field(0.0, ge=0, le=1)

    def _run(self, question: str) -> tuple[str, list[langchain_documents.Document]]:
        answers = self._answers(question)
        text = "\n\n".join(map(_described, answers)) or "The documents give no answer."
        return text, [_quotation(answer.sentence, answer.sentence_start, answer) for answer in answers]

    def _answers(self, question: str) -> list[Answer]:
        if self.collection is None:
            return []
        try:
            answers = self.reader.top_answers(question, self.collection, self.k, min_score=self.min_score)
        except BiDAFError as error:  # the agent reads this, and can ask again
            raise ToolException(str(error)) from None
        return [answer for answer in answers if answer.answer]


def _own_document(document: langchain_documents.Document) -> Document:
    source = document.metadata.get("source")
    identity = {} if document.id is None else {"document_id": document.id}
    return Document(document.page_content, None if source is None else str(source), identity | document.metadata)


def _quotation(text: str, start: int, answer: Answer) -> langchain_documents.Document:
    found = {
        "source": answer.source,
        "page": answer.page,
        "heading": answer.heading,
        "passage_start": start,
        "answer": answer.answer,
        "answer_score": answer.score,
    }
    known = {name: value for name, value in found.items() if value is not None}
    return langchain_documents.Document(text, metadata=known | answer.metadata)


def _described(answer: Answer) -> str:
    place = ", ".join(filter(None, [answer.source, f"page {answer.page}" if answer.page else None, answer.heading]))
    lines = [f"Answer: {answer.answer}", f"Score: {answer.score:.2f}", f"Sentence: {answer.sentence}"]
    return "\n".join([*lines, f"Source: {place}"] if place else lines)
