"""Turns a batch of queries into replies. Whatever goes wrong with one query stays with that one."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal, NamedTuple, TypeVar

from starlette.responses import HTMLResponse, Response

from bidaf_keras.answering.answers import to_answers
from bidaf_keras.answering.candidates import best_candidates
from bidaf_keras.answering.ensemble import has_attention
from bidaf_keras.answering.explanation import render_explanation
from bidaf_keras.answering.reader import Reader
from bidaf_keras.answering.requests import Context, Request
from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.collection import Collection
from bidaf_keras.runtimes.runtime import Logits
from bidaf_keras.server.excerpts import excerpt
from bidaf_keras.server.model_watch import ModelWatch
from bidaf_keras.server.replies import error_reply, fault_reply, json_reply
from bidaf_keras.server.schemas import Query
from bidaf_keras.text.tokens import replace_surrogates

Value = TypeVar("Value")
Wanted = Literal["answers", "excerpts", "attention"]

# Beyond these, preparing a request's texts takes several times as long as the model does.
_HEAVY_FROM_CHARACTERS = 50_000
_HEAVY_FROM_TEXTS = 50


class Job(NamedTuple):
    query: Query
    wanted: Wanted

    def is_heavy(self) -> bool:
        texts = self.query.texts()
        is_large = len(texts) >= _HEAVY_FROM_TEXTS or sum(map(len, texts)) >= _HEAVY_FROM_CHARACTERS
        return is_large or self.wanted == "attention"


class Answerer:
    """`served` is what a query with no context is asked of."""

    def __init__(self, reader: Reader, served: Collection | None = None) -> None:
        self.served = served
        self._reader = reader
        self._finder = reader.finder
        self.has_attention = has_attention(self._finder.runtime)
        # Whatever is made on first use is made now, and not while the first user waits.
        self._finder.find("Is the service ready?", served or "It is ready.")
        self.watch = ModelWatch(self._finder)

    def replies(self, jobs: list[Job]) -> list[Response]:
        if fault := self.watch.fault:
            return [error_reply(503, fault) for _ in jobs]
        # Each job becomes a reply at once, or else a request to the model.
        outcomes = [_or_error_reply(422, self._begin, job) for job in jobs]
        readings = iter(self._read([outcome for outcome in outcomes if isinstance(outcome, Request)]))
        replies = []
        for job, outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, Response):
                replies.append(outcome)
            elif isinstance(logits := next(readings), Response):
                replies.append(logits)
            else:
                replies.append(_or_error_reply(500, self._finish, job, outcome, logits))
        return replies

    def _begin(self, job: Job) -> Request | Response:
        question, context = job.query.question, self._context(job.query)
        if job.wanted == "attention":
            return HTMLResponse(replace_surrogates(render_explanation(self._reader, question, context)))
        return self._finder.request(question, context, job.query.top_k)

    def _context(self, query: Query) -> Context:
        if query.context is not None:
            return query.context
        if self.served is None:
            raise BiDAFError("The request has no context, and the service was started without files.")
        return self.served

    def _read(self, requests: list[Request]) -> list[list[Logits] | Response]:
        try:
            return list(self._finder.read(requests))
        except Exception:
            if fault := self.watch.check():
                return [error_reply(503, fault) for _ in requests]
            # The model works, so the cause has passed or lies in one of the requests.
            return [self._read_alone(request) for request in requests]

    def _read_alone(self, request: Request) -> list[Logits] | Response:
        return _or_error_reply(502, lambda: self._finder.read([request])[0])

    def _finish(self, job: Job, request: Request, logits: list[Logits]) -> Response:
        runtime = self._finder.runtime
        candidates = best_candidates(request, logits, runtime.config, job.query.top_k)
        answers = to_answers(candidates, runtime, job.query.min_score)
        if job.wanted == "answers":
            return json_reply({"answers": [asdict(answer) for answer in answers]})
        pairs = zip(answers, candidates, strict=False)  # candidates that score too low have no answer
        found = [asdict(answer) | excerpt(one) for answer, one in pairs if answer.answer]
        return json_reply({"answers": found})


def _or_error_reply(status: int, step: Callable[..., Value], *arguments: Any) -> Value | Response:
    """`status` is what a BiDAFError means at this step."""
    try:
        return step(*arguments)
    except BiDAFError as error:
        return error_reply(status, str(error))
    except Exception as error:
        return fault_reply(error)
