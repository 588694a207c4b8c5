"""Many clients, slow ones and ones that leave. The model is held up, so that nothing here depends on timing."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from bidaf_keras import BiDAFError
from bidaf_keras.server import batcher
from tests.server.service import QUERY, raw_request, reply_on, running, wait_until


def occupy(service, model):
    """A request that keeps a thread busy while the model is held."""
    connection = service.send(raw_request())
    wait_until(lambda: model.batches)
    return connection


def line_up(service, queries):
    depth = service.metric("bidaf_queue_depth")
    connections = [service.send(raw_request(query)) for query in queries]
    wait_until(lambda: service.metric("bidaf_queue_depth") == depth + len(queries))
    return connections


def asking(*questions):
    return [QUERY | {"question": question} for question in questions]


def test_a_lone_request_starts_at_once_and_those_that_wait_share_a_batch(model):
    with running(model.reader, threads=1) as service:
        with model.held():
            connections = [occupy(service, model), *line_up(service, [QUERY] * 5)]
        assert [reply_on(one)[0] for one in connections] == [200] * 6
        assert list(map(len, model.batches)) == [1, 5]
        assert (service.metric("bidaf_batch_size_count"), service.metric("bidaf_batch_size_sum")) == (2, 6)


@pytest.mark.parametrize(("error", "status"), [(RuntimeError("secret"), 500), (BiDAFError("Refused."), 502)])
def test_a_bad_request_harms_no_other_in_its_batch(model, log, error, status):
    model.fails_on["secret"] = error
    queries = asking("When was it built?", " ", "A secret?", "How tall is it?")
    with running(model.reader, threads=1) as service:
        with model.held():
            connections = [occupy(service, model), *line_up(service, queries)]
        replies = list(map(reply_on, connections))
        assert service.get("/health").status == 200
    assert [code for code, _ in replies] == [200, 200, 422, status, 200]
    assert '"answer": "1874"' in replies[1][1] and '"answer": "41' in replies[4][1]
    assert "secret" not in log.text and ("RuntimeError at" in log.text) == (status == 500)


def test_a_full_queue_gives_503_and_health_still_replies(model):
    with running(model.reader, threads=1, max_queue=3) as service:
        with model.held():
            connections = [occupy(service, model), *line_up(service, [QUERY] * 3)]
            reply = service.post()
            assert (reply.status, reply.headers["Retry-After"]) == (503, "1") and "busy" in reply.json()["error"]
            assert service.get("/health").json() == {"status": "ok"}
        assert [reply_on(one)[0] for one in connections] == [200] * 4
        assert service.post().status == 200


def test_a_request_that_has_waited_too_long_gets_503(model, monkeypatch):
    with running(model.reader, threads=1) as service:
        with model.held():
            connections = [occupy(service, model), *line_up(service, [QUERY])]
            monkeypatch.setattr(batcher, "LONGEST_WAIT_SECONDS", 0)
        assert [reply_on(one)[0] for one in connections] == [200, 503]


def test_a_client_that_leaves_frees_its_place_and_costs_no_work(model):
    with running(model.reader, threads=1, max_queue=3) as service:
        with model.held():
            for connection in [occupy(service, model), *line_up(service, asking("Gone?") * 3)]:
                connection.close()
            wait_until(lambda: service.metric("bidaf_requests_total", route="/v1/answer", status="499") == 4)
            [staying] = line_up(service, asking("Still here?"))
        assert reply_on(staying)[0] == 200
    assert model.batches[1:] == [["Still here?"]]


def test_long_texts_leave_a_thread_to_short_ones(model):
    long = QUERY | {"question": "Long?", "context": QUERY["context"] + " " * 60_000}
    with running(model.reader, threads=2) as service:
        with model.held():
            connections = [service.send(raw_request(long))]
            wait_until(lambda: model.batches)
            connections += [*line_up(service, [long, long]), service.send(raw_request(*asking("Short?")))]
            wait_until(lambda: len(model.batches) == 2)
            assert model.batches == [["Long?"], ["Short?"]]
        assert [reply_on(one)[0] for one in connections] == [200] * 4


def test_stalled_clients_take_no_place_in_the_queue(reader):
    with running(reader, threads=1, max_queue=1) as service, ExitStack() as stalled:
        for part in [b"", raw_request()[:30], raw_request()[:-5]] * 10:
            stalled.enter_context(service.send(part))
        assert service.post().status == 200


def test_stalled_clients_are_dropped(reader):
    with running(reader, client_timeout=0.5) as service:
        silent, in_headers, in_body = map(service.send, [b"", raw_request()[:30], raw_request()[:-5]])
        assert reply_on(in_body) == (408, '{"error": "The body did not arrive within 0.5 s."}')
        for connection in (silent, in_headers):
            with connection, suppress(ConnectionResetError):
                assert connection.recv(1) == b""


def test_a_slow_answer_is_not_a_slow_client(model):
    with running(model.reader, client_timeout=0.5) as service:
        with model.held():
            patient = occupy(service, model)
            with service.send(b"") as silent, suppress(ConnectionResetError):
                silent.recv(1)  # returns once the timeout has passed
        assert reply_on(patient)[0] == 200


def test_endless_headers_are_cut_off(service):
    with service.send(b"GET /health HTTP/1.1\r\nX-Padding: ") as connection, pytest.raises(ConnectionError):
        for _ in range(500):
            connection.sendall(b"a" * 100_000)


def test_unfinished_bodies_have_a_limit_together(reader):
    with running(reader, max_queue=2, max_body_mb=0.001) as service:
        unfinished = raw_request(length=1000).partition(b"{")[0] + b" " * 990
        with service.send(unfinished), service.send(unfinished):
            wait_until(lambda: service.post().status == 503)
        wait_until(lambda: service.post().status == 200)


def test_under_overload_every_request_gets_an_answer_or_503(reader):
    with running(reader, max_queue=2) as service, ThreadPoolExecutor(24) as pool:
        statuses = list(pool.map(lambda _: service.post().status, range(300)))
        assert set(statuses) == {200, 503} and service.metric("bidaf_queue_depth") == 0
        for status in (200, 503):
            labels = {"route": "/v1/answer", "status": str(status)}
            assert service.metric("bidaf_requests_total", **labels) == statuses.count(status)
            assert service.metric("bidaf_request_duration_seconds_count", **labels) == statuses.count(status)


def test_a_request_that_outlasts_the_time_to_stop_gets_503(model):
    with running(model.reader) as service, model.held():
        connection = occupy(service, model)
        service.server.config.timeout_graceful_shutdown = 0.01
        service.server.should_exit = True
        assert reply_on(connection) == (503, '{"error": "The service is stopping. Try again shortly."}')
