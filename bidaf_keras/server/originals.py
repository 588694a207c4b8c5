"""Sends a served document's own file, in a way that no browser will run."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from bidaf_keras.support.files import MEGABYTE, open_unpacked


def original_reply(path: Path) -> Response:
    """A gzipped file comes unpacked, as it was read, so that a browser can open a .pdf.gz."""
    name = quote(path.name.removesuffix(".gz"), safe="", errors="replace")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}", "Content-Security-Policy": "sandbox"}
    return StreamingResponse(_chunks(path), headers=headers, media_type="application/octet-stream")


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") if path.suffix.lower() == ".zip" else open_unpacked(path) as stream:
        while chunk := stream.read(MEGABYTE):
            yield chunk
