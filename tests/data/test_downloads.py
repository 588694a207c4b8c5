import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bidaf_keras import BiDAFError
from bidaf_keras.data import downloads

CONTENT = b"0123456789" * 20_000


@pytest.fixture
def replies(monkeypatch):
    """What a local server does on each request, in order. It is the only source that `fetch` knows."""
    planned = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = planned.pop(0)
            self.send_response(404 if reply == "missing" else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"cut": CONTENT[:100_000], "changed": CONTENT[::-1]}.get(reply, CONTENT))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/data.json"
        monkeypatch.setattr(downloads, "SOURCES", {"toy": [downloads.Source(url, hashlib.sha256(CONTENT).hexdigest())]})
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield planned
        server.shutdown()


def test_a_cut_connection_is_retried_and_the_file_is_cached(tmp_path, replies):
    replies += ["cut", "whole", "missing"]
    for _ in range(2):
        [path] = downloads.fetch(["toy"], tmp_path)
        assert path.read_bytes() == CONTENT
    assert replies == ["missing"]


@pytest.mark.parametrize(("reply", "message"), [("cut", "Could not"), ("missing", "404"), ("changed", "checksum")])
def test_a_failed_download_leaves_nothing(tmp_path, replies, reply, message):
    replies += [reply] * 3
    with pytest.raises(BiDAFError, match=message):
        list(downloads.fetch(["toy"], tmp_path))
    assert not list(tmp_path.iterdir())


def test_a_users_file_of_the_same_name_is_kept(tmp_path, replies):
    (tmp_path / "data.json").write_text("mine")
    with pytest.raises(BiDAFError, match="differs from the official file"):
        list(downloads.fetch(["toy"], tmp_path))
    assert (tmp_path / "data.json").read_text() == "mine"
