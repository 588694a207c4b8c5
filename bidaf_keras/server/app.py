"""The service's routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from bidaf_keras.server import description, pages
from bidaf_keras.server.access import Access
from bidaf_keras.server.answerer import Answerer, AnyQuery, Job, Wanted
from bidaf_keras.server.batcher import Batcher, OverloadedError
from bidaf_keras.server.gate import Gate
from bidaf_keras.server.intake import Intake
from bidaf_keras.server.metrics import Metrics
from bidaf_keras.server.originals import original_reply
from bidaf_keras.server.replies import OWN_FAULT, error_reply, json_reply
from bidaf_keras.server.schemas import PageQuery, Query, Reading, SearchQuery
from bidaf_keras.server.settings import ServiceSettings
from bidaf_keras.server.work import WorkLimits
from bidaf_keras.support.cores import available_cores
from bidaf_keras.version import __version__

_CLIENT_LEFT = 499  # nginx's number for it; only the metrics see it
# FastAPI's own telemetry would record exceptions' messages, which may quote a user's text.
_NO_TELEMETRY = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


class _Routes:
    def __init__(self, answerer: Answerer, settings: ServiceSettings, metrics: Metrics) -> None:
        self._answerer = answerer
        self._metrics = metrics
        self._intake = Intake(settings)
        self._max_bytes = settings.max_body_bytes
        self._limits = WorkLimits.of(settings)
        self._batcher = Batcher(self._run_batch, settings.threads or available_cores(), settings.max_queue)
        metrics.queue_depth.set_function(self._batcher.depth)
        metrics.model_up.set_function(lambda: answerer.watch.fault is None)

    async def answer(self, request: Request) -> Response:
        return await self._ask(request, Query, "answers")

    async def search(self, request: Request) -> Response:
        return await self._ask(request, SearchQuery, "passages")

    def documents(self) -> Response:  # not async, so that a long list is written on another thread
        served = self._answerer.served
        return json_reply(served.listing() if served else {"documents": [], "skipped": []})

    async def cards(self, request: Request) -> Response:
        return await self._ask(request, PageQuery, "cards")

    async def attention(self, request: Request) -> Response:
        return await self._ask(request, PageQuery, "attention")

    async def text(self, request: Request) -> Response:
        return await self._ask(request, Reading, "text")

    def original(self, request: Request) -> Response:
        if (served := self._answerer.served) is None:
            raise HTTPException(404, "No document is served.")
        return original_reply(served.original(served.position_of(request.query_params.get("id", ""))))

    async def about(self) -> Response:
        served = self._answerer.served
        about = {
            "revision": served and served.revision,
            "documents": len(served.ids) if served else 0,
            "skipped": len(served.collection.skipped) if served else 0,
            "has_attention": self._answerer.has_attention,
            "max_bytes": self._max_bytes,
        }
        return json_reply(about)

    async def health(self) -> Response:
        fault = self._answerer.watch.fault
        return error_reply(503, fault) if fault else json_reply({"status": "ok"})

    async def metrics(self) -> Response:
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @asynccontextmanager
    async def lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        yield
        self._answerer.watch.close()
        self._batcher.close()

    async def _ask(self, request: Request, model: type[AnyQuery], wanted: Wanted) -> Response:
        try:
            self._batcher.check_room()  # before the body is read, so that a refusal costs little
            query, file = await self._intake.read(request, model)
            job = Job(query, wanted, self._limits, file)
            reply = asyncio.wrap_future(self._batcher.submit(job, job.is_heavy()))
            return await _unless_client_leaves(request, reply)
        except OverloadedError as error:
            return error_reply(503, str(error))
        except ClientDisconnect:
            return Response(status_code=_CLIENT_LEFT)

    def _run_batch(self, jobs: list[Job]) -> list[Response]:
        self._metrics.batch_size.observe(len(jobs))
        return self._answerer.replies(jobs)


async def _unless_client_leaves(request: Request, reply: asyncio.Future[Response]) -> Response:
    leaving: asyncio.Future = asyncio.ensure_future(request.receive())  # after the body, no other message can come
    try:
        await asyncio.wait([reply, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not reply.done():
            raise ClientDisconnect
        return reply.result()
    finally:
        leaving.cancel()
        reply.cancel()


async def _refused(request: Request, error: HTTPException) -> Response:
    cause = {
        "Not Found": "There is no such route. /docs lists them.",
        "Method Not Allowed": "This route does not take that method. /docs lists what each takes.",
    }.get(error.detail, error.detail)
    return error_reply(error.status_code, cause, error.headers)


async def _failed(request: Request, error: Exception) -> Response:
    return error_reply(500, OWN_FAULT)  # the error goes on to the gate, which logs it


def make_app(answerer: Answerer, settings: ServiceSettings, address: str) -> ASGIApp:
    """`address` is the one that the service is bound to."""
    metrics = Metrics()
    routes = _Routes(answerer, settings, metrics)
    api = FastAPI(
        title="BiDAF",
        version=__version__,
        description=description.SUMMARY,
        docs_url=None,  # the stock pages load their scripts from elsewhere
        redoc_url=None,
        redirect_slashes=False,
        lifespan=routes.lifespan,
        exception_handlers={HTTPException: _refused, Exception: _failed},
        telemetry=_NO_TELEMETRY,  # type: ignore[arg-type]
    )
    api.add_api_route("/v1/answer", routes.answer, methods=["POST"], **description.answer(settings))
    api.add_api_route("/v1/search", routes.search, methods=["POST"], **description.search(settings))
    api.add_api_route("/v1/documents", routes.documents, **description.documents(settings))
    api.add_api_route("/health", routes.health, **description.health())
    api.add_api_route("/metrics", routes.metrics, **description.metrics(settings))
    api.add_api_route("/health", routes.health, methods=["HEAD"], include_in_schema=False)
    # The rest is the page's own business, and may change with it.
    api.add_api_route("/page/answers", routes.cards, methods=["POST"], include_in_schema=False)
    api.add_api_route("/page/attention", routes.attention, methods=["POST"], include_in_schema=False)
    api.add_api_route("/page/text", routes.text, methods=["POST"], include_in_schema=False)
    api.add_api_route("/page/original", routes.original, include_in_schema=False)
    api.add_api_route("/page/about", routes.about, include_in_schema=False)
    pages.add_routes(api)
    description.complete(api.openapi(), settings)  # FastAPI keeps the dict that it returns

    app: ASGIApp = Gate(api, Access(settings, address), metrics, {getattr(route, "path", "") for route in api.routes})
    if settings.origins:
        # Outside the gate: a browser's preflight carries no token, and a page must be able to read a refusal.
        app = CORSMiddleware(
            app, settings.origins, ["GET", "POST"], allow_headers=["Authorization"], expose_headers=["Retry-After"]
        )
    return app
