import dataclasses
import http.client
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from bidaf_keras import Collection, Document
from bidaf_keras.publishing.parity_inputs import AWKWARD_PAIRS, ORDINARY_PAIRS
from bidaf_keras.server.schemas import MAX_TEXTS
from tests.helpers import CONTEXT, QUESTION
from tests.server.service import QUERY, raw_request, reply_on, running

LONG_TEXT = "Gulls nest on the cliffs in spring. " * 400 + CONTEXT
JAVA_CLIENT = """
import java.net.URI;
import java.net.http.*;

class Ask {
    public static void main(String[] arguments) throws Exception {
        var body = HttpRequest.BodyPublishers.ofString(arguments[1]);
        var request = HttpRequest.newBuilder(URI.create(arguments[0])).POST(body).build();
        System.out.println(HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
}
"""


def as_served(answers):
    as_json = json.loads(json.dumps(list(map(dataclasses.asdict, answers))))
    return [one | {"score": pytest.approx(one["score"], abs=1e-4)} for one in as_json]


def test_concurrent_clients_get_the_librarys_answers(service, reader):
    odd = [(QUESTION, f"\ud800 😀 {CONTEXT}"), (QUESTION, LONG_TEXT), (QUESTION, ["The mill is red.", CONTEXT])]
    pairs = ORDINARY_PAIRS + AWKWARD_PAIRS + odd
    with ThreadPoolExecutor(16) as pool:
        served = list(pool.map(lambda pair: service.answers(question=pair[0], context=pair[1], top_k=2), pairs))
    assert served == [as_served(reader.top_answers(*pair, k=2)) for pair in pairs]


def test_without_a_context_the_served_documents_answer(reader):
    served = Collection([Document(f"The mill at Kirk opened in {1900 + year}.", f"{year}.txt") for year in range(12)])
    expected = reader.top_answers("When did the mill open?", served, k=10)
    with running(reader, served) as service:
        assert service.answers(question="When did the mill open?", top_k=10) == as_served(expected)


def test_below_min_score_there_is_no_answer(service):
    [answer] = service.answers(**QUERY, min_score=1, top_k=3)
    assert (answer["answer"], answer["score"]) == ("", 0)


@pytest.mark.parametrize(
    ("encoding", "content_type"),
    [("utf-8", "application/x-www-form-urlencoded"), ("utf-8-sig", "text/plain"), ("utf-16", "application/json")],
)
def test_a_body_as_people_send_it(service, encoding, content_type):
    body = f'{{"question": "{QUESTION}", "context": "Café.\n{CONTEXT}"}}'.encode(encoding)
    [answer] = service.post(body, headers={"Content-Type": content_type}).json()["answers"]
    assert (answer["answer"], answer["start"]) == ("1874", 34)


BAD_REQUESTS = {
    "empty": (b"", 400, "not JSON"),
    "cut short": (b'{"question": ', 400, "line 1 column 14"),
    "Windows-1252": ('{"question": "Café?"}'.encode("cp1252"), 400, "not UTF-8"),
    "deep": (b"[" * 100_000, 400, "nested too deeply"),
    "long number": (b"9" * 5000, 400, "too long"),
    "list": (b"[]", 422, "must be a JSON object"),
    "no question": ({"context": CONTEXT}, 422, "question: Field required"),
    "misspelt": ({"question": QUESTION, "contxt": CONTEXT}, 422, "Unknown field 'contxt'"),
    "no context": ({"question": QUESTION}, 422, "started without files"),
    "blank question": (QUERY | {"question": " "}, 422, "question is blank"),
    "swapped": (QUERY | {"question": LONG_TEXT}, 422, "swapped"),
    "blank context": (QUERY | {"context": ""}, 422, "blank"),
    "no texts": (QUERY | {"context": []}, 422, "context must be a text, or a list"),
    "too many texts": (QUERY | {"context": ["a"] * (MAX_TEXTS + 1)}, 422, "1 to 1,000 texts"),
    "a path": (QUERY | {"context": {"path": "README.md"}}, 422, "context must be a text"),
    "top_k of 0": (QUERY | {"top_k": 0}, 422, "top_k: .* 1"),
    "top_k of true": (QUERY | {"top_k": True}, 422, "top_k: .* integer"),
    "percent": (QUERY | {"min_score": 50}, 422, "min_score: .* 1"),
    "NaN": (QUERY | {"min_score": float("nan")}, 422, "min_score"),
}


@pytest.mark.parametrize("name", BAD_REQUESTS)
def test_a_bad_request_is_told_the_cause(service, name):
    body, status, cause = BAD_REQUESTS[name]
    reply = service.post(body)
    assert reply.status == status and re.search(cause, reply.json()["error"])


def test_wrong_routes_methods_and_encodings(service):
    replies = [service.get("/v2"), service.get("/v1/answer"), service.post(headers={"Content-Encoding": "gzip"})]
    assert [(reply.status, list(reply.json())) for reply in replies] == [(code, ["error"]) for code in (404, 405, 415)]
    assert replies[1].headers["Allow"] == "POST"


def test_a_files_name_is_only_text(service, tmp_path):
    (tmp_path / "private.txt").write_text(CONTEXT)
    for name in (str(tmp_path / "private.txt"), (tmp_path / "private.txt").as_uri()):
        [answer] = service.answers(question=QUESTION, context=name)
        assert answer["answer"] in name and "granite" not in answer["sentence"]


def test_a_body_past_the_limit_is_refused_before_it_is_sent(reader):
    with running(reader, max_body_mb=0.001) as service:
        with service.send(raw_request(length=10**12)) as connection:
            assert connection.recv(100).startswith(b"HTTP/1.1 413")
        exact = json.dumps(QUERY).encode().ljust(1000)
        assert service.post(exact).status == 200
        for body in (exact + b" ", exact * 5000, iter([exact, b" "])):  # the last is sent in chunks, with no length
            reply = service.post(body)
            assert reply.status == 413 and "1,000 bytes" in reply.json()["error"]
        assert service.post().status == 200


def test_search_gives_the_librarys_passages(service, reader):
    texts = ["The mill is red.", CONTEXT, LONG_TEXT]
    served = service.post({"question": QUESTION, "context": texts, "top_k": 3}, "/v1/search").json()["results"]
    expected = as_served(reader.search(QUESTION, texts, k=3))
    for one in expected:
        one["answer"]["score"] = pytest.approx(one["answer"]["score"], abs=1e-4)
    assert served == expected and len(served) == 3
    assert service.post(QUERY | {"min_score": 0.5}, "/v1/search").status == 422


@pytest.mark.parametrize(
    "context", ["- a\n" * 390_000, "[" * 1_900_000, ["- a\n" * 390] * 1000], ids=["items", "[", "list"]
)
def test_a_text_that_would_take_long_to_lay_out_is_refused(service, context):
    reply = service.post(QUERY | {"context": context})
    assert reply.status == 413 and "lines and marks of markup, and the limit is 80,000" in reply.json()["error"]


@pytest.mark.parametrize("is_chunked", [False, True])
def test_an_offer_to_upgrade_is_passed_over(service, is_chunked):
    body = json.dumps(QUERY).encode()
    offer = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
    length = b"Transfer-Encoding: chunked" if is_chunked else b"Content-Length: %d" % len(body)
    head = b"POST /v1/answer HTTP/1.1\r\nHost: localhost\r\n%b%b\r\n\r\n" % (offer, length)
    body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body) if is_chunked else body
    with service.send(b"") as connection:
        for parts in ([head + body], [head[:50], head[50:], body]):  # the connection stays usable
            for part in parts:
                connection.sendall(part)
            reply = http.client.HTTPResponse(connection)
            reply.begin()
            assert json.loads(reply.read())["answers"][0]["answer"] == "1874"


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_curl_with_http2(service):
    command = ["curl", "-s", "--noproxy", "*", "--http2", f"{service.url}/v1/answer", "--data", json.dumps(QUERY)]
    assert json.loads(subprocess.run(command, capture_output=True).stdout)["answers"][0]["answer"] == "1874"


@pytest.mark.slow
def test_javas_client(service, tmp_path):
    modules = subprocess.check_output(["java", "--list-modules"], text=True) if shutil.which("java") else ""
    if "jdk.compiler" not in modules:
        pytest.skip("no Java that can run a source file is on PATH")
    (tmp_path / "Ask.java").write_text(JAVA_CLIENT)
    reply = subprocess.check_output(["java", tmp_path / "Ask.java", f"{service.url}/v1/answer", json.dumps(QUERY)])
    assert json.loads(reply)["answers"][0]["answer"] == "1874"


def test_what_is_not_http_is_told_so_in_json(service):
    assert reply_on(service.send(b"hello\r\n\r\n")) == (400, '{"error": "The request is not valid HTTP/1.1."}')
