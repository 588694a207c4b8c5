"""The OpenAPI description of each public route."""

import re
from typing import Any

from starlette.responses import PlainTextResponse

from bidaf_keras.server.schemas import Answers, Error, Health, Query
from bidaf_keras.server.settings import ServiceSettings

_STRANGER = {403: "The Host or Origin header is not allowed."}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}


def answer(settings: ServiceSettings) -> dict[str, Any]:
    errors = {
        400: "The body is not JSON in UTF-8.",
        408: f"The body did not arrive within {settings.client_timeout:g} s.",
        413: f"The body is larger than {settings.max_body_bytes:,} bytes.",
        415: "The body is compressed.",
        422: "A field is missing, unknown, blank, too long or out of range.",
        502: "The TF Serving server behind the service refused this request.",
        503: "The service is busy, or its model is not available. Try again after Retry-After seconds.",
    }
    # The route reads its own body, so FastAPI cannot tell what that is.
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Query"}}}
    return {
        "operation_id": "answer",
        "summary": "Answer a question about the given texts, or about the served files",
        "response_model": Answers,
        "response_description": "The answers.",
        "responses": _errors(errors | _no_token(settings)),
        "openapi_extra": {"requestBody": {"required": True, "content": content}} | _security(settings),
    }


def health() -> dict[str, Any]:
    return {
        "operation_id": "health",
        "summary": "Whether the service can answer",
        "response_model": Health,
        "response_description": "It can, though it may be busy.",
        "responses": _errors({503: "The model is not available."}),
    }


def metrics(settings: ServiceSettings) -> dict[str, Any]:
    return {
        "operation_id": "metrics",
        "summary": "Counts, latencies and queue depth",
        "response_class": PlainTextResponse,
        "response_description": "Prometheus's text format.",
        "responses": _errors(_no_token(settings)),
        "openapi_extra": _security(settings),
    }


def complete(openapi: dict[str, Any], settings: ServiceSettings) -> None:
    """Add what FastAPI cannot work out from the routes."""
    components = openapi["components"]
    components["schemas"] |= {"Query": Query.model_json_schema(), "Error": Error.model_json_schema()}
    _describe_fields(components["schemas"]["Answer"])
    if settings.token:
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}


def _describe_fields(schema: dict[str, Any]) -> None:
    """Moves each entry under a docstring's "Attributes:" to its field."""
    schema["description"], _, attributes = schema["description"].partition("\n\nAttributes:")
    for name, meaning in re.findall(r"\n {4}(\w+): (.*(?:\n {8}.*)*)", attributes):
        if name in schema["properties"]:
            schema["properties"][name]["description"] = " ".join(meaning.split())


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
