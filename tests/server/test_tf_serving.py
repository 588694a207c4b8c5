"""The service as the front end of TF Serving's stand-in, which runs a small export."""

from contextlib import ExitStack

import pytest

from bidaf_keras import Reader
from bidaf_keras.server import model_watch
from tests.helpers import ROOT, toy_examples
from tests.server.service import running, wait_until

EXPORT = ROOT / "tests/formats/2/export"
LONG_QUERY = {"question": "Where is the mill?", "context": "\n\n".join(one.context for one in toy_examples(60))}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def start():
    from tests.serving.stand_in import serve

    runtime = Reader.load(EXPORT / "saved_model").finder.runtime
    return lambda port=0: serve(runtime, port)


@pytest.fixture
def stack():
    with ExitStack() as exits:
        yield exits


@pytest.fixture(autouse=True)
def without_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_it_adds_long_documents_and_scores(start):
    expected = Reader.load(EXPORT / "onnx").answer(**LONG_QUERY)
    with start() as behind, running(Reader.load(behind.rest)) as service:
        [answer] = service.answers(**LONG_QUERY)
        assert (answer["start"], answer["end"]) == (expected.start, expected.end)
        assert answer["score"] == pytest.approx(expected.score, abs=1e-4)
        assert service.get("/page/about").json()["has_attention"] is False


@pytest.mark.parametrize("first_to_notice", ["a request", "the watch"])
def test_it_says_so_while_the_server_is_down_and_recovers_alone(start, log, monkeypatch, stack, first_to_notice):
    monkeypatch.setattr(model_watch, "SECONDS_BETWEEN_CHECKS", 0.1 if first_to_notice == "the watch" else 1)
    with start() as behind:
        service = stack.enter_context(running(Reader.load(behind.rest, retries=0)))
        before = service.answers(**LONG_QUERY)

    if first_to_notice == "the watch":
        wait_until(lambda: service.get("/health").status == 503)
    for reply in (service.post(LONG_QUERY), service.post(LONG_QUERY), service.get("/health")):
        assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
        assert "model is not available" in reply.json()["error"] and behind.rest in reply.json()["error"]
    assert service.metric("bidaf_model_up") == 0

    with start(behind.rest_port):
        wait_until(lambda: service.get("/health").status == 200)  # with no question to prompt it
        assert service.answers(**LONG_QUERY) == before and service.metric("bidaf_model_up") == 1
        assert log.text.count("model is not available") == log.text.count("answers again") == 1


def test_a_passing_fault_costs_no_request(start, monkeypatch):
    monkeypatch.setattr(model_watch, "SECONDS_BETWEEN_CHECKS", 1000)
    with start() as behind, running(Reader.load(behind.rest, retries=0)) as service:
        behind.faults[:] = [500]
        assert service.post().status == 200 and not behind.faults
