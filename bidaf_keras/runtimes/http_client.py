"""One HTTP request that is safe to repeat, with limits on its time and on its reply's size."""

import json
import threading
import time
from concurrent.futures import Future
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError, LocationValueError, NewConnectionError

from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.files import MEGABYTE

MAX_REPLY_BYTES = 64 * MEGABYTE  # the logits of a full batch take a few

_PASSING_FAULTS = (429, 502, 503, 504)
_FIRST_PAUSE_SECONDS = 0.2
_LONGEST_PAUSE_SECONDS = 5.0


class Reply(NamedTuple):
    status: int
    reason: str | None
    body: bytes

    def describe(self) -> str:
        try:
            message = json.loads(self.body)["error"]
        except (ValueError, KeyError, TypeError, RecursionError):
            message = self.reason
        return f"HTTP {self.status}: {str(message)[:500]}"


def post_json(url: str, content: Any, timeout: float, retries: int) -> Reply:
    """Whatever the server does, this ends within `timeout` for each attempt, plus the pauses between them."""
    body = json.dumps(content, ensure_ascii=False).encode()
    seconds = min(timeout * (retries + 1) + _total_pause(retries), threading.TIMEOUT_MAX)
    deadline = time.monotonic() + seconds
    retry = urllib3.Retry(
        total=retries,
        allowed_methods=["POST"],
        status_forcelist=_PASSING_FAULTS,
        backoff_factor=_FIRST_PAUSE_SECONDS,
        backoff_max=_LONGEST_PAUSE_SECONDS,
        respect_retry_after_header=False,
    )
    result: Future[Reply] = Future()

    def work() -> None:
        try:
            result.set_result(_post_with_retries(url, body, retry, min(timeout, seconds), deadline))
        except Exception as error:
            result.set_exception(error)

    # A socket's time-out starts again with every byte, so only another thread can give up on a reply that trickles.
    threading.Thread(target=work, daemon=True).start()
    try:
        return result.result(seconds)
    except TimeoutError:
        raise BiDAFError(f"No answer from {url}: no reply within {seconds:g} s") from None


def _total_pause(retries: int) -> float:
    """At least what urllib3 sleeps, as it doubles each pause up to the longest."""
    return min(_FIRST_PAUSE_SECONDS * (2 ** min(retries, 32) - 1), _LONGEST_PAUSE_SECONDS * retries)


def _post_with_retries(url: str, body: bytes, retry: urllib3.Retry, timeout: float, deadline: float) -> Reply:
    # Left to itself, urllib3 would not repeat a request whose connection is lost in the middle of a streamed reply.
    while time.monotonic() < deadline:
        try:
            reply = _post(url, body, timeout, deadline)
            if not retry.is_retry("POST", reply.status):
                return reply
            cause = reply.describe()
        except LocationValueError:  # its message may hold the proxy's password
            raise BiDAFError(f"{url} is not a valid address, or its proxy's is not.") from None
        except (HTTPError, HTTPException, OSError) as error:
            is_late = isinstance(error, urllib3.exceptions.TimeoutError) and not isinstance(error, NewConnectionError)
            cause = f"no reply within {timeout:g} s" if is_late else str(error.__cause__ or error)[:200]
        try:
            retry = retry.increment("POST", url)
        except urllib3.exceptions.MaxRetryError:
            raise BiDAFError(f"No answer from {url} (attempts: {len(retry.history) + 1}): {cause}") from None
        retry.sleep()
    raise TimeoutError


def _post(url: str, body: bytes, timeout: float, deadline: float) -> Reply:
    """One attempt. With `retries=False`, urllib3 follows no redirect either."""
    headers = {"Content-Type": "application/json"}
    # A connection of its own, which no forked process can share.
    with _connections(url) as connections:
        response = connections.request(
            "POST", url, body=body, headers=headers, timeout=timeout, retries=False, preload_content=False
        )
        with response:
            received = bytearray()
            while chunk := response.read1(MEGABYTE, decode_content=False):
                received += chunk
                if len(received) > MAX_REPLY_BYTES:
                    raise BiDAFError(f"{url} sent more than the limit of {MAX_REPLY_BYTES // MEGABYTE} MB.")
                if time.monotonic() > deadline:
                    raise urllib3.exceptions.TimeoutError
            return Reply(response.status, response.reason, bytes(received))


def _connections(url: str) -> urllib3.PoolManager:
    """Through the proxy that the environment or the system names, if any."""
    address = urllib3.util.parse_url(url)
    proxy = getproxies().get(address.scheme or "")
    if not proxy or proxy_bypass(address.netloc or ""):
        return urllib3.PoolManager()
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    credentials = urllib3.util.parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=unquote(credentials)) if credentials else None
    return urllib3.ProxyManager(proxy, proxy_headers=headers)
