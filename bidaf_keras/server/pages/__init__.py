"""The page at / and the one at /docs. Neither has a build step, or loads anything from elsewhere."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path

import jinja2
from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

_FOLDER = Path(__file__).parent
FILES = {
    "/": ("ask.html", "text/html"),
    "/page/style.css": ("style.css", "text/css"),
} | {f"/page/{script.name}": (script.name, "text/javascript") for script in _FOLDER.glob("*.js")}


def add_routes(api: FastAPI) -> None:
    for path, (name, media_type) in FILES.items():
        api.add_route(path, _sender((_FOLDER / name).read_bytes(), media_type), include_in_schema=False)

    template = jinja2.Template((_FOLDER / "docs.html").read_text("utf-8"), autoescape=True, trim_blocks=True)

    async def docs(request: Request) -> Response:
        return HTMLResponse(template.render(api.openapi(), address=str(request.base_url).rstrip("/"), dumps=json.dumps))

    api.add_route("/docs", docs, include_in_schema=False)


def _sender(content: bytes, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    async def send(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return send
