"""The bodies of requests and replies, as the OpenAPI description gives them."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from bidaf_keras.answering.answers import Answer
from bidaf_keras.answering.search import SearchResult
from bidaf_keras.text.limits import MAX_QUESTION_TOKENS

MAX_TEXTS = 1000
MAX_TOP_K = 50

_CONTEXT = f"A text, or a list of 1 to {MAX_TEXTS:,} texts. Without it, the served files are searched."
_QUESTION = f"A question or a few keywords, of at most {MAX_QUESTION_TOKENS} tokens."
EXAMPLE = {"question": "When was it built?", "context": "The lighthouse was built in 1874."}


class Body(BaseModel):
    # A misspelt "context" must not quietly turn into a question about the served files.
    model_config = ConfigDict(strict=True, extra="forbid")

    context: str | Annotated[list[str], Field(min_length=1, max_length=MAX_TEXTS)] | None = Field(
        None, description=_CONTEXT
    )

    def texts(self) -> list[str]:
        return [self.context] if isinstance(self.context, str) else self.context or []


class Query(Body):
    """A question, and where to look for its answer."""

    model_config = ConfigDict(json_schema_extra={"examples": [dict(EXAMPLE)]})

    question: str = Field(description=_QUESTION)
    top_k: int = Field(1, ge=1, le=MAX_TOP_K, description=f"The most answers to give, from 1 to {MAX_TOP_K}.")
    min_score: float = Field(0.0, ge=0, le=1, description="Give no answer below this score, from 0 to 1.")


class SearchQuery(Body):
    """A question, and where to look for passages."""

    model_config = ConfigDict(json_schema_extra={"examples": [dict(EXAMPLE)]})

    question: str = Field(description=_QUESTION)
    top_k: int = Field(5, ge=1, le=MAX_TOP_K, description=f"The most passages to give, from 1 to {MAX_TOP_K}.")


class PageBody(Body):
    """The page asks about one text, or the served files, or a file whose bytes follow this JSON and a line break."""

    context: str | None = None
    file: str | None = Field(None, min_length=1, max_length=300)


class PageQuery(PageBody):
    question: str
    top_k: int = Field(1, ge=1, le=MAX_TOP_K)
    # Of the answer to explain, if not the first
    id: str | None = None
    version: int | None = None
    start: int = 0
    end: int = 0


class Reading(PageBody):
    id: str
    version: int | None = None
    start: int = Field(0, ge=0)
    end: int = Field(0, ge=0)
    direction: Literal["around", "before", "after"] = "around"


class Answers(BaseModel):
    """Different answers, best first."""

    answers: list[Answer] = Field(description='If none reaches `min_score`, one whose `answer` is "".')


class Results(BaseModel):
    """Passages, best first."""

    results: list[SearchResult] = Field(description="Up to `top_k`. Those that hardly match may be left out.")


class ServedDocument(BaseModel):
    """A document that questions without a context are asked of."""

    id: str = Field(description="It stays the same while the document's source does.")
    name: str = Field(description="Its path within the served folder.")
    source: str | None = Field(description="What answers from it give as their `source`.")


class SkippedFile(BaseModel):
    """A file that was left out."""

    name: str = Field(description="Its path within the served folder.")
    reason: str = Field(description="Why, in a sentence.")


class Documents(BaseModel):
    """What is served."""

    documents: list[ServedDocument] = Field(description="An answer's `document` is a position in this list.")
    skipped: list[SkippedFile] = Field(description="The other files in the served folders.")


class Health(BaseModel):
    """The service can answer."""

    status: Literal["ok"]


class Error(BaseModel):
    """Why a request got no answer."""

    error: str = Field(description="The cause, in a sentence.")
