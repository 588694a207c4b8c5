"""The server behind `bidaf mcp`. An agent reads the descriptions here."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field, field_validator

from bidaf_keras.answering.reader import Reader
from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.collection import Collection
from bidaf_keras.version import __version__

MAX_RESULTS = 20

Question = Annotated[str, Field(description="One whole question, in English. It works better than keywords.")]
Count = Annotated[int, Field(ge=1, le=MAX_RESULTS, description="The most results to give.")]


class Place(BaseModel):
    source: str | None = Field(description="The file to cite.")
    page: int | None = Field(description="Counted from 1, where the file has pages.")
    heading: str | None

    @field_validator("*", mode="before")
    @classmethod
    def _as_valid_text(cls, value: object) -> object:
        """A file's name may hold bytes that are not UTF-8, which the SDK cannot send."""
        return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


class QuotedAnswer(Place):
    answer: str
    score: float = Field(description="From 0 to 1, the estimated chance that the answer is right.")
    sentence: str = Field(description="The file's own words around the answer.")


class QuotedPassage(Place):
    text: str


class Answers(BaseModel):
    answers: list[QuotedAnswer]


class Passages(BaseModel):
    passages: list[QuotedPassage]


def make_server(reader: Reader, collection: Collection, subject: str) -> MCPServer:
    """`subject` tells the agent what the documents are, so that it knows when to ask them."""
    server = MCPServer("bidaf", instructions=f"Quotes from {subject}.", version=__version__, log_level="WARNING")
    reads_only = ToolAnnotations(read_only_hint=True, open_world_hint=False)

    @server.tool(
        description=f"Answer a question with words quoted from {subject}. The best answer comes first, with a source "
        "to cite. Check each against its sentence, and use `search` if the scores are low.",
        annotations=reads_only,
    )
    def ask(question: Question, k: Count = 3) -> Answers:
        with _told_to_the_agent():
            answers = reader.top_answers(question, collection, k)
        return Answers(answers=[QuotedAnswer(**vars(answer)) for answer in answers if answer.answer])

    @server.tool(
        description=f"Find the passages of {subject} that best answer a question, best first, each with a source to "
        "cite. Use it for procedures and explanations.",
        annotations=reads_only,
    )
    def search(question: Question, k: Count = 5) -> Passages:
        with _told_to_the_agent():
            results = reader.search(question, collection, k)
        return Passages(passages=[QuotedPassage(**vars(result)) for result in results])

    return server


@contextmanager
def _told_to_the_agent() -> Iterator[None]:
    """The SDK hides the message of any other error."""
    try:
        yield
    except BiDAFError as error:
        raise ToolError(str(error)) from None
