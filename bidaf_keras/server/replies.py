"""Every reply that is not a page is JSON, and every error is {"error": its cause}."""

import json
import logging
import traceback
from collections.abc import Mapping

from starlette.responses import Response

OWN_FAULT = "The service failed on this request. Its log says where."

_RETRY_AFTER_SECONDS = 1

_log = logging.getLogger(__name__)


def json_reply(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # Escaped to ASCII, since a user's text may hold half of a surrogate pair, which UTF-8 cannot carry.
    return Response(json.dumps(content), status, headers, "application/json")


def error_reply(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    if status == 503:
        headers = {"Retry-After": str(_RETRY_AFTER_SECONDS)}
    return json_reply({"error": cause}, status, headers)


def fault_reply(error: BaseException) -> Response:
    """For a fault of our own. The log gets its kind and place, but not its message, which may quote a user's text."""
    frames = traceback.extract_tb(error.__traceback__)
    places = " < ".join(f"{frame.filename}:{frame.lineno}" for frame in reversed(frames))
    _log.error("A request failed with %s at %s", type(error).__name__, places)
    return error_reply(500, OWN_FAULT)
