"""Turns a batch of queries into replies. Whatever goes wrong with one query stays with that one."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal, NamedTuple, TypeVar

from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

from bidaf_keras.answering.answers import to_answers
from bidaf_keras.answering.candidates import best_candidates
from bidaf_keras.answering.ensemble import has_attention
from bidaf_keras.answering.explanation import explain
from bidaf_keras.answering.reader import Reader
from bidaf_keras.answering.requests import Context, Request
from bidaf_keras.answering.search import best_passages, search_request
from bidaf_keras.documents.document import Document
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.runtime import Logits
from bidaf_keras.server.cards import CHANGED, AskedDocuments, Brought, card, part, version_of
from bidaf_keras.server.dropped import read_dropped
from bidaf_keras.server.model_watch import ModelWatch
from bidaf_keras.server.replies import error_reply, fault_reply, json_reply
from bidaf_keras.server.schemas import PageBody, PageQuery, Query, Reading, SearchQuery
from bidaf_keras.server.served import Served
from bidaf_keras.server.work import WorkLimits
from bidaf_keras.text.tokens import is_blank, replace_surrogates

Value = TypeVar("Value")
AnyQuery = Query | SearchQuery | PageQuery | Reading
Wanted = Literal["answers", "passages", "cards", "attention", "text"]

# Beyond these, preparing a request's texts takes several times as long as the model does.
_HEAVY_FROM_CHARACTERS = 50_000
_HEAVY_FROM_TEXTS = 50
_WARM_UP = "Is the service ready?"


class Job(NamedTuple):
    query: AnyQuery
    wanted: Wanted
    limits: WorkLimits
    file: bytes = b""

    def is_heavy(self) -> bool:
        texts = self.query.texts()
        is_large = len(texts) >= _HEAVY_FROM_TEXTS or sum(map(len, texts)) >= _HEAVY_FROM_CHARACTERS
        has_file = isinstance(self.query, PageBody) and self.query.file is not None
        return is_large or has_file or self.wanted == "attention"


class _Begun(NamedTuple):
    """What the model is to read for a job, and what makes its reply from the logits."""

    request: Request
    finish: Callable[[list[Logits]], Response]


class Answerer:
    """`served` is what a query with no context is asked of."""

    def __init__(self, reader: Reader, served: Served | None = None) -> None:
        self._finder = reader.finder
        self.has_attention = has_attention(self._finder.runtime)
        # Whatever is made on first use is made now, and not while the first user waits.
        self._finder.find(_WARM_UP, served.collection if served else "It is ready.")
        self.served = served
        self.watch = ModelWatch(self._finder)

    def serve(self, served: Served | None) -> None:
        """Swap the documents, from any thread. Requests that have begun end with those that they began with."""
        if served:
            self._finder.request(_WARM_UP, served.collection)
        self.served = served

    def replies(self, jobs: list[Job]) -> list[Response]:
        if fault := self.watch.fault:
            return [error_reply(503, fault) for _ in jobs]
        # Each job becomes a reply at once, or else a request to the model.
        outcomes = [_or_error_reply(422, self._begin, job) for job in jobs]
        readings = iter(self._read([outcome.request for outcome in outcomes if isinstance(outcome, _Begun)]))
        replies = []
        for outcome in outcomes:
            if isinstance(outcome, Response):
                replies.append(outcome)
            elif isinstance(logits := next(readings), Response):
                replies.append(logits)
            else:
                replies.append(_or_error_reply(500, outcome.finish, logits))
        return replies

    def _begin(self, job: Job) -> _Begun | Response:
        query = job.query
        job.limits.check(query.texts())
        if isinstance(query, Query | SearchQuery):
            context = self._served().collection if query.context is None else query.context
            return self._answers(query, context) if isinstance(query, Query) else self._passages(query, context)

        documents = self._documents_of_page(query, job)
        if isinstance(query, Reading):
            return json_reply(part(documents, query))
        request = self._finder.request(query.question, documents.collection, query.top_k)
        finish = self._attention if job.wanted == "attention" else self._cards
        return _Begun(request, lambda logits: finish(query, documents, request, logits))

    def _served(self) -> Served:
        if (served := self.served) is None:
            raise BiDAFError("The request has no context, and the service was started without files, or has none now.")
        return served

    def _documents_of_page(self, query: PageBody, job: Job) -> AskedDocuments:
        if query.file is not None:
            return Brought(read_dropped(job.file, query.file, job.limits.file_characters))
        if query.context is None:
            return self._served()
        if is_blank(query.context):
            raise BiDAFError("The text is blank.")
        return Brought(Document(query.context))

    def _answers(self, query: Query, context: Context) -> _Begun:
        request = self._finder.request(query.question, context, query.top_k)

        def finish(logits: list[Logits]) -> Response:
            runtime = self._finder.runtime
            candidates = best_candidates(request, logits, runtime.config, query.top_k)
            return json_reply({"answers": list(map(asdict, to_answers(candidates, runtime, query.min_score)))})

        return _Begun(request, finish)

    def _passages(self, query: SearchQuery, context: Context) -> _Begun:
        request = search_request(self._finder, query.question, context, query.top_k)

        def finish(logits: list[Logits]) -> Response:
            results = best_passages(request, logits, self._finder.runtime, query.top_k)
            return json_reply({"results": list(map(asdict, results))})

        return _Begun(request, finish)

    def _cards(self, query: PageQuery, documents: AskedDocuments, request: Request, logits: list[Logits]) -> Response:
        runtime = self._finder.runtime
        answers = to_answers(best_candidates(request, logits, runtime.config, query.top_k), runtime, min_score=0)
        found = [card(documents, answer, request.wants.how_to) for answer in answers if answer.answer]
        return json_reply({"answers": found, "revision": documents.revision})

    def _attention(
        self, query: PageQuery, documents: AskedDocuments, request: Request, logits: list[Logits]
    ) -> Response:
        if not self.has_attention:
            raise HTTPException(422, "This model gives no attention.")
        runtime = self._finder.runtime
        candidates = best_candidates(request, logits, runtime.config, query.top_k)
        for candidate, answer in zip(candidates, to_answers(candidates, runtime, min_score=0), strict=False):
            position = candidate.passage.position
            place = (documents.ids[position], version_of(candidate.passage.document), answer.start, answer.end)
            if query.id is None or place == (query.id, query.version, query.start, query.end):
                page = explain(runtime, query.question, request, candidate, answer, documents.names[position])
                return HTMLResponse(replace_surrogates(page))
        raise HTTPException(409, CHANGED)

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


def _or_error_reply(status: int, step: Callable[..., Value], *arguments: Any) -> Value | Response:
    """`status` is what a BiDAFError means at this step."""
    try:
        return step(*arguments)
    except HTTPException as error:
        return error_reply(error.status_code, error.detail)
    except BiDAFError as error:
        return error_reply(status, str(error))
    except Exception as error:
        return fault_reply(error)
