import pytest

from bidaf_keras import BiDAFError
from bidaf_keras.server import app
from bidaf_keras.server.settings import ServiceSettings
from tests.server.service import QUERY, running

FRIEND = "https://friend.example"
TOKEN = {"Authorization": "Bearer s3cret"}


@pytest.fixture(scope="module")
def guarded(reader):
    settings = {
        "token": "s3cret",
        "allowed_origins": ("https://Friend.example:443/",),
        "allowed_hosts": ("QA.example",),
    }
    with running(reader, **settings) as client:
        yield client


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000", "[::1]"])
def test_this_machines_names_are_accepted(service, host):
    assert service.post(headers={"Host": host}).status == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.other.example:80", ""])
@pytest.mark.parametrize("path", ["/", "/metrics"])
def test_other_names_are_refused(service, host, path):
    reply = service.get(path, headers={"Host": host})
    assert reply.status == 403 and "--allow-host" in reply.json()["error"]


def test_a_named_host_is_accepted(guarded):
    assert guarded.post(headers=TOKEN | {"Host": "qa.example", "Origin": "https://qa.example"}).status == 200


def test_other_origins_are_refused(service):
    assert service.post(headers={"Origin": service.url}).status == 200
    for origin in (FRIEND, "null", "http://127.0.0.1:1"):
        reply = service.post(headers={"Origin": origin})
        assert reply.status == 403 and "--allow-origin" in reply.json()["error"]
        assert "Access-Control-Allow-Origin" not in reply.headers


def test_a_named_origin_may_ask_and_read_refusals(guarded):
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,content-type"}
    replies = [
        guarded.request("OPTIONS", "/v1/answer", headers=asked | {"Origin": FRIEND}),
        guarded.post(headers=TOKEN | {"Origin": FRIEND}),
        guarded.post(headers={"Origin": FRIEND}),
    ]
    assert [reply.status for reply in replies] == [200, 200, 401]
    assert {reply.headers["Access-Control-Allow-Origin"] for reply in replies} == {FRIEND}
    assert guarded.post(headers=TOKEN | {"Origin": "https://other.example"}).status == 403


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer s3cre", "Bearer s3cret2", "Bearer é", "Basic s3cret"])
def test_a_wrong_token_is_refused(guarded, header):
    reply = guarded.post(headers={"Authorization": header})
    assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_the_token_guards_all_but_health_and_the_pages_files(guarded):
    for path in ("/v1/answer", "/v1/search", "/page/answers", "/page/attention"):
        assert [guarded.post(path=path, headers=headers).status for headers in ({}, TOKEN)] == [401, 200]
    for path in ("/metrics", "/v1/documents", "/page/about"):
        assert [guarded.get(path, headers=headers).status for headers in ({}, TOKEN)] == [401, 200]
    assert {guarded.get(path).status for path in ("/", "/health", "/docs", "/openapi.json", "/page/ask.js")} == {200}


@pytest.mark.parametrize(
    ("address", "token", "warns"), [("0.0.0.0", None, True), ("0.0.0.0", "s3cret", False), ("::1", None, False)]
)
def test_an_open_address_without_a_token_gets_a_warning(reader, log, address, token, warns):
    with running(reader, address=address, token=token) as service:
        assert service.get("/health", headers={"Host": "qa.example"}).status == (403 if address == "::1" else 200)
    assert ("no token" in log.text) == warns


def test_on_an_open_address_named_hosts_are_the_only_ones(reader):
    with running(reader, address="0.0.0.0", allowed_hosts=("qa.example",)) as service:
        statuses = [service.get("/health", headers={"Host": host}).status for host in ("qa.example", "other.example")]
    assert statuses == [200, 403]


def test_no_log_or_metric_holds_a_users_text(reader, log, monkeypatch):
    def fail(query, *_):
        raise KeyError(query.question)

    with running(reader) as service:
        service.post({"question": "Where is Xanadu?", "context": "Xanadu is far."}, path="/v1/answer?Xanadu")
        service.post({"Xanadu": 1})
        service.get("/Xanadu", headers={"Host": "Xanadu"})
        service.get("/Xanadu")
        monkeypatch.setattr(app, "Job", fail)
        reply = service.post(QUERY | {"question": "Xanadu?"})
        assert reply.status == 500 and "log" in reply.json()["error"]
        assert service.metric("bidaf_requests_total", route="other", status="404") == 1
        metrics = service.get("/metrics").data.decode()
    assert "KeyError at" in log.text and "Xanadu" not in log.text + metrics


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"token": ""}, "token must be"),
        ({"token": "two words"}, "token must be"),
        ({"host": ""}, "host must be"),
        ({"allowed_origins": ("*",)}, "not an origin"),
        ({"allowed_origins": ("example.org",)}, "not an origin"),
        ({"allowed_origins": ("https://example.org/app",)}, "not an origin"),
        ({"allowed_hosts": ("example.org:80",)}, "not a host name"),
        ({"max_body_mb": float("inf")}, "max_body_mb must be"),
        ({"client_timeout": 0}, "client_timeout must be"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, cause):
    with pytest.raises(BiDAFError, match=cause):
        ServiceSettings(**settings)
