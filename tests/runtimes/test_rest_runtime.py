"""The TF Serving client against a small server on loopback that says whatever a test wants."""

import base64
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bidaf_keras import BiDAFError, Reader
from bidaf_keras.runtimes import http_client
from bidaf_keras.runtimes.rest_runtime import RestRuntime
from bidaf_keras.text.tokens import Tokenized

PAIRS = [(Tokenized.of("Who?"), Tokenized.of("Ann came"))]


def http_reply(body, status="200 OK", header="Server: fake"):
    return f"HTTP/1.0 {status}\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def settings(bias=0.0, **config):
    return json.dumps({"format_version": 1, "config": config, "calibration": {"bias": bias}})


def outputs(**changes):
    row = {"status": "ok", "length": 2, "start_logits": [2.0, 0], "end_logits": [1.0, 0], "settings": settings()}
    return http_reply(json.dumps({"outputs": {name: [value] for name, value in (row | changes).items()}}).encode())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self)
        reply = self.server.replies.pop(0) if self.server.replies else outputs()
        with suppress(ConnectionError):  # the client may have given up
            for piece in [reply] if isinstance(reply, bytes) else reply:
                self.wfile.write(piece)

    do_GET = do_POST


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.requests, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()


def logits_from(server, *replies, timeout=10, retries=0):
    runtime = RestRuntime(server.url, timeout, retries)
    server.replies += replies
    return [side.tolist() for side in runtime.logits(PAIRS)[0]]


def test_a_batching_servers_padding_is_dropped(server):
    assert logits_from(server, outputs(start_logits=[2, 0, -1e9], end_logits=[1, 0, -1e9])) == [[2, 0], [1, 0]]


@pytest.mark.parametrize(
    "logits",
    [[1.0], [1.0, 2.0, 3.0], ["1", "2"], [True, False], [None, 1], [[1], [2]], 3, "12", {}]
    + [[1, value] for value in (float("nan"), float("inf"), 1e300, 10**400)],
    ids=lambda value: str(value)[:16],
)
def test_logits_of_the_wrong_length_or_type_are_refused(server, logits):
    with pytest.raises(BiDAFError, match="one finite logit for each"):
        logits_from(server, outputs(end_logits=logits))


@pytest.mark.parametrize(
    "reply",
    [
        *[outputs(length=length) for length in ("two", None, [2], float("inf"))],
        *[outputs(settings=text) for text in (None, 3, "[]", "{", settings(hidden_size="x"), settings(bias=10**400))],
        *[http_reply(body) for body in (b"", b"[]", b'{"outputs": 1}', b"\xff", b"[" * 100_000)],
        http_reply(b"[" * 100_000, "500 Oops"),
        b"not HTTP\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
        b"",
    ],
    ids=len,
)
def test_a_malformed_reply_is_a_clear_error(server, reply):
    with pytest.raises(BiDAFError):
        logits_from(server, reply)


def test_passing_faults_are_retried_without_obeying_retry_after(server):
    busy = http_reply(b"", "503 Busy", "Retry-After: 3600")
    assert logits_from(server, busy, outputs()[:-9], retries=2) == [[2, 0], [1, 0]]
    with pytest.raises(BiDAFError, match=r"attempts: 2.*HTTP 503: Busy"):
        logits_from(server, busy, busy, retries=1)


@pytest.mark.parametrize("sent_at_once", [0, 70], ids=["headers", "body"])
def test_a_reply_that_trickles_meets_the_deadline(server, sent_at_once):
    reply = outputs(padding=" " * 1000)
    unsent = iter(reply[sent_at_once:])

    def trickle():
        yield reply[:sent_at_once]
        for byte in unsent:
            time.sleep(0.1)
            yield bytes([byte])

    server.replies.append(trickle())
    with pytest.raises(BiDAFError, match=r"no reply within 0\.4 s"):
        Reader.load(server.url, timeout=0.4, retries=0)
    assert list(unsent)  # the client did not wait for the end


def test_a_reply_has_a_size_limit(server, monkeypatch):
    monkeypatch.setattr(http_client, "MAX_REPLY_BYTES", 1 << 20)
    with pytest.raises(BiDAFError, match="limit of 1 MB"):
        logits_from(server, http_reply(b" " * (2 << 20)))


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(server, status):
    with pytest.raises(BiDAFError, match=f"HTTP {status}"):
        logits_from(server, http_reply(b"", f"{status} Moved", f"Location: {server.url}/elsewhere"), retries=2)
    assert {request.path for request in server.requests} == {"/v1/models/bidaf:predict"}


def test_the_environments_proxy_is_used(server, monkeypatch):
    monkeypatch.setenv("http_proxy", f"ann:p%40ss@127.0.0.1:{server.server_port}")  # it is its own proxy
    Reader.load(server.url)
    monkeypatch.setenv("no_proxy", "other.invalid")
    Reader.load(server.url)
    direct, proxied = server.requests
    assert direct.path.startswith("/v1/") and proxied.path.startswith(server.url)
    assert proxied.headers["Proxy-Authorization"] == f"Basic {base64.b64encode(b'ann:p@ss').decode()}"


@pytest.mark.parametrize("address", ["http://", "http://127.0.0.1:port", "http://[::1"])
def test_a_malformed_address(address):
    with pytest.raises(BiDAFError, match="not a valid address"):
        Reader.load(address)


def test_the_client_follows_the_server_to_another_version(server):
    runtime = RestRuntime(server.url, timeout=10, retries=0)
    server.replies.append(outputs(settings=settings(bias=3.0, max_answer_tokens=5)))
    runtime.logits(PAIRS)
    assert (runtime.config.max_answer_tokens, runtime.calibration) == (5, {"bias": 3.0})
