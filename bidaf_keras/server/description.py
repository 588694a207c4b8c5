"""The OpenAPI description of each public route."""

import json
import re
from dataclasses import asdict
from typing import Any

from starlette.responses import PlainTextResponse

from bidaf_keras.answering.answers import Answer
from bidaf_keras.answering.search import SearchResult
from bidaf_keras.server.schemas import EXAMPLE, Answers, Body, Documents, Error, Health, Query, Results, SearchQuery
from bidaf_keras.server.settings import ServiceSettings
from bidaf_keras.server.work import WorkLimits

SUMMARY = (
    "Finds the span of a text that answers a question. Offsets count Unicode code points, as Python's strings do, and "
    "ends are exclusive. The indices of JavaScript, Java and C# count an emoji as two."
)

_STRANGER = {403: "The Host or Origin header is not allowed."}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}

# What the examples show. A test holds their fields to those of real replies.
_TEXT = EXAMPLE["context"]
_ANSWER = Answer("1874", 0.95, 28, 32, sentence=_TEXT, document=0)
_PASSAGE = SearchResult(_TEXT, 1.0, 0, len(_TEXT), None, None, None, 0, _ANSWER)
_DOCUMENTS = {
    "documents": [{"id": "5f0c2a9e41d7b3c86a10", "name": "pumps/care.md", "source": "handbook/pumps/care.md"}],
    "skipped": [{"name": "logo.png", "reason": "logo.png is not a known kind of document."}],
}
_METRICS = 'bidaf_requests_total{route="/v1/answer",status="200"} 3.0\nbidaf_queue_depth 0.0\nbidaf_model_up 1.0\n'


def answer(settings: ServiceSettings) -> dict[str, Any]:
    return _asking(settings, Query, {"answers": [asdict(_ANSWER)]}) | {
        "operation_id": "answer",
        "summary": "Answer a question about the given texts, or about the served files",
        "response_model": Answers,
        "response_description": "The answers.",
    }


def search(settings: ServiceSettings) -> dict[str, Any]:
    return _asking(settings, SearchQuery, {"results": [asdict(_PASSAGE)]}) | {
        "operation_id": "search",
        "summary": "Find the best passages in the given texts, or in the served files",
        "response_model": Results,
        "response_description": "The passages.",
    }


def documents(settings: ServiceSettings) -> dict[str, Any]:
    return {
        "operation_id": "documents",
        "summary": "List the served documents, and the files that were skipped",
        "response_model": Documents,
        "response_description": "The list.",
        "responses": _example(_DOCUMENTS) | _errors(_no_token(settings)),
        "openapi_extra": _security(settings),
    }


def _asking(settings: ServiceSettings, body: type[Body], reply: dict[str, Any]) -> dict[str, Any]:
    errors = {
        400: "The body is not JSON in UTF-8.",
        408: f"The body did not arrive within {settings.client_timeout:g} s.",
        413: f"The body is larger than {settings.max_body_bytes:,} bytes, or its texts have more than "
        f"{WorkLimits.of(settings).elements:,} lines and marks.",
        415: "The body is compressed.",
        422: "A field is missing, unknown, blank, too long or out of range.",
        502: "The TF Serving server behind the service refused this request.",
        503: "The service is busy or stopping, or its model is not available. Try again after Retry-After seconds.",
    }
    # The route reads its own body, so FastAPI cannot tell what that is.
    content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{body.__name__}"}, "example": EXAMPLE}}
    return {
        "responses": _example(reply) | _errors(errors | _no_token(settings)),
        "openapi_extra": {"requestBody": {"required": True, "content": content}} | _security(settings),
    }


def health() -> dict[str, Any]:
    return {
        "operation_id": "health",
        "summary": "Whether the service can answer",
        "response_model": Health,
        "response_description": "It can, though it may be busy.",
        "responses": _example({"status": "ok"}) | _errors({503: "The model is not available."}),
    }


def metrics(settings: ServiceSettings) -> dict[str, Any]:
    return {
        "operation_id": "metrics",
        "summary": "Counts, latencies and queue depth",
        "response_class": PlainTextResponse,
        "response_description": "Prometheus's text format.",
        "responses": _example(_METRICS) | _errors(_no_token(settings)),
        "openapi_extra": _security(settings),
    }


def complete(openapi: dict[str, Any], settings: ServiceSettings) -> None:
    """Add what FastAPI cannot work out from the routes."""
    components = openapi["components"]
    components["schemas"] |= {model.__name__: model.model_json_schema() for model in (Query, SearchQuery, Error)}
    for name in ("Answer", "SearchResult"):
        _describe_fields(components["schemas"][name])
    for operations in openapi["paths"].values():
        for operation in operations.values():
            for content in operation["responses"]["200"]["content"].values():
                content["example"] = json.loads(content["example"])
    if settings.token:
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}


def _describe_fields(schema: dict[str, Any]) -> None:
    """Moves each entry under a docstring's "Attributes:" to its field."""
    schema["description"], _, attributes = schema["description"].partition("\n\nAttributes:")
    for name, meaning in re.findall(r"\n {4}(\w+): (.*(?:\n {8}.*)*)", attributes):
        if name in schema["properties"]:
            schema["properties"][name]["description"] = " ".join(meaning.split())


def _example(reply: object) -> dict[int, dict[str, Any]]:
    """As a string until the description is complete, since FastAPI would drop its nulls."""
    media_type = "text/plain" if isinstance(reply, str) else "application/json"
    return {200: {"content": {media_type: {"example": json.dumps(reply)}}}}


def _errors(causes: dict[int, str]) -> dict[int, dict[str, Any]]:
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    return {
        status: {"description": cause, "content": content} | ({"headers": _RETRY_AFTER} if status == 503 else {})
        for status, cause in sorted((causes | _STRANGER).items())
    }


def _no_token(settings: ServiceSettings) -> dict[int, str]:
    return {401: "The bearer token is missing or wrong."} if settings.token else {}


def _security(settings: ServiceSettings) -> dict[str, Any]:
    return {"security": [{"token": []}]} if settings.token else {}
