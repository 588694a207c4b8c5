"""The bodies of requests and replies, as the OpenAPI description gives them."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from bidaf_keras.answering.answers import Answer
from bidaf_keras.text.limits import MAX_QUESTION_TOKENS

MAX_TEXTS = 1000
MAX_TOP_K = 50


class Query(BaseModel):
    """A question, and where to look for its answer."""

    # A misspelt "context" must not quietly turn into a question about the served files.
    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        json_schema_extra={
            "examples": [{"question": "When was it built?", "context": "The lighthouse was built in 1874."}]
        },
    )

    question: str = Field(description=f"A question or a few keywords, of at most {MAX_QUESTION_TOKENS} tokens.")
    context: str | Annotated[list[str], Field(min_length=1, max_length=MAX_TEXTS)] | None = Field(
        None,
        description=f"A text, or a list of 1 to {MAX_TEXTS:,} texts. Without it, the served files are searched.",
    )
    top_k: int = Field(1, ge=1, le=MAX_TOP_K, description=f"The most answers to give, from 1 to {MAX_TOP_K}.")
    min_score: float = Field(0.0, ge=0, le=1, description="Give no answer below this score, from 0 to 1.")

    def texts(self) -> list[str]:
        return [self.context] if isinstance(self.context, str) else self.context or []


class Answers(BaseModel):
    """Different answers, best first."""

    answers: list[Answer] = Field(description='If none reaches `min_score`, one whose `answer` is "".')


class Health(BaseModel):
    """The service can answer."""

    status: Literal["ok"]


class Error(BaseModel):
    """Why a request got no answer."""

    error: str = Field(description="The cause, in a sentence.")
