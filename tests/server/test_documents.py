"""The served documents: their list, their text, their files, and new ones in their place."""

import gzip
import json
import re

import pytest

from bidaf_keras import Collection, Document
from bidaf_keras.server import dropped
from bidaf_keras.server.served import Served
from tests.helpers import CONTEXT, QUESTION
from tests.server.service import raw_request, reply_on, running, state_of, wait_until

SCRIPTED = f"<!doctype html><script>document.title = 'ran'</script><p>{CONTEXT}"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "served/coast").mkdir(parents=True)
    (tmp_path / "served/coast/lights.html").write_text(SCRIPTED)
    (tmp_path / "served/coast/mill.txt.gz").write_bytes(gzip.compress(b"The mill grinds oats."))
    (tmp_path / "served/coast/logo.png").write_bytes(b"\x89PNG")
    (tmp_path / "private.txt").write_text("Not served.")
    return tmp_path / "served"


def ids(service, **options):
    return {one["name"]: one["id"] for one in service.get("/v1/documents", **options).json()["documents"]}


def test_the_list_has_paths_within_the_folder_and_why_files_were_skipped(reader, folder):
    with running(reader, folder) as service:
        listing = service.get("/v1/documents").json()
        assert [one["name"] for one in listing["documents"]] == ["coast/lights.html", "coast/mill.txt.gz"]
        [skipped] = listing["skipped"]
        assert skipped["name"] == "coast/logo.png" and skipped["reason"].startswith("coast/logo.png is not")
        [answer] = service.answers(question=QUESTION)
        assert listing["documents"][answer["document"]]["source"] == answer["source"]
        assert str(folder) not in service.post({"question": QUESTION, "top_k": 3}, "/page/answers").data.decode()


def test_names_where_files_or_several_folders_are_served(folder):
    def names(*paths):
        return Served(Collection.from_paths(paths), paths).names

    assert names(folder / "coast/../coast/lights.html") == ["lights.html"]
    assert names(folder, folder.parent / "private.txt")[::2] == ["served/coast/lights.html", "private.txt"]


def test_an_original_is_named_by_id_needs_the_token_and_is_no_page(reader, folder):
    token = {"headers": {"Authorization": "Bearer s3cret"}}
    with running(reader, folder, token="s3cret") as service:
        page, mill = ids(service, **token).values()
        assert service.get(f"/page/original?id={page}").status == service.post({"id": page}, "/page/text").status == 401
        reply = service.get(f"/page/original?id={page}", **token)
        assert reply.data.decode() == SCRIPTED and reply.headers["Content-Type"] == "application/octet-stream"
        assert reply.headers["Content-Disposition"] == "attachment; filename*=UTF-8''lights.html"
        assert "sandbox" in reply.headers["Content-Security-Policy"]
        assert service.get(f"/page/original?id={mill}", **token).data == b"The mill grinds oats."

        for name in ("coast/lights.html", "../private.txt", str(folder.parent / "private.txt"), "0", ""):
            assert service.get("/page/original", fields={"id": name}, **token).status == 404
            assert service.post({"id": name}, "/page/text", **token).status == 404
        (folder / "coast/lights.html").write_text("Another text.")
        assert service.get(f"/page/original?id={page}", **token).status == 409


def test_a_source_that_is_only_a_name_gives_no_file(reader, folder):
    with running(reader, Collection([Document(CONTEXT, str(folder.parent / "private.txt"))] * 2)) as service:
        listed = service.get("/v1/documents").json()["documents"]
        assert len({one["id"] for one in listed}) == 2
        assert service.get(f"/page/original?id={listed[0]['id']}").status == 404


def test_a_request_ends_with_the_documents_that_it_began_with(model, folder):
    model.answers = ["1874", "1902"]
    with running(model.reader, folder) as service:
        service.answerer.has_attention = True
        before = ids(service)
        [card] = service.post({"question": QUESTION}, "/page/answers").json()["answers"]
        with model.held():
            begun = service.send(raw_request({"question": QUESTION}).replace(b"/v1/answer", b"/page/answers"))
            wait_until(lambda: model.batches)
            (folder / "coast/lights.html").write_text("<p>The lighthouse was built in 1902.")
            (folder / "a.txt").write_text("Gulls nest here.")
            service.answerer.serve(state_of(folder))
        assert json.loads(reply_on(begun)[1])["answers"] == [card]
        assert service.answers(question=QUESTION)[0]["answer"] == "1902" and before.items() < ids(service).items()

        place = {name: card[name] for name in ("id", "version", "start", "end")}
        assert service.post(place, "/page/text").status == 409
        assert service.post(place | {"question": QUESTION}, "/page/attention").status == 409


def post_file(service, name, data):
    return service.post(json.dumps({"question": QUESTION, "file": name}).encode() + b"\n" + data, "/page/answers")


@pytest.mark.slow
def test_a_dropped_file_is_bounded_in_size_and_time(reader, log, monkeypatch):
    with running(reader, max_body_mb=0.01) as service:
        assert post_file(service, "a.txt", b"a " * 6000).status == 413
        reply = post_file(service, "secret.txt.gz", gzip.compress(b"a " * 30_000))
        assert (reply.status, reply.json()["error"]) == (
            422,
            "secret.txt.gz holds 60,000 characters; the limit is 50,000.",
        )
        monkeypatch.setattr(dropped, "SECONDS_TO_READ", 0)
        reply = post_file(service, "secret.md", gzip.compress(b"- a\n" * 1_000_000))
        assert reply.status == 422 and re.match("secret.md could not be read within", reply.json()["error"])
    assert "secret" not in log.text
