import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bidaf_keras import Collection
from bidaf_keras.documents import folders
from bidaf_keras.retrieval.sources import Sources
from bidaf_keras.server.document_watch import DocumentWatch
from tests.helpers import QUESTION
from tests.server.service import PATIENCE, command, running, wait_until


def write_year(folder, year):
    folder.mkdir(exist_ok=True)
    for name in ("north", "south"):
        (folder / f"{name}.txt").write_text(f"The {name} lighthouse was built in {year}.")
    return folder


def years(service):
    reply = service.post({"question": QUESTION}, "/v1/search")
    assert reply.status == 200, reply.data
    return [result["text"][-5:-1] for result in reply.json()["results"]]


def sources_of(folder, is_saved):
    if is_saved:
        Collection.from_paths(folder, index=folder.with_name("index"))
    return Sources([folder.with_name("index") if is_saved else folder], remembers=True)


@pytest.mark.parametrize("is_saved", [False, True], ids=["folder", "index"])
def test_every_request_is_answered_from_one_state(reader, tmp_path, is_saved):
    folder, has_ended = write_year(tmp_path / "notes", 1900), threading.Event()

    def keep_asking():
        seen = [years(service)]
        while not has_ended.is_set():
            seen.append(years(service))
        return seen

    with running(reader) as service, ThreadPoolExecutor(2) as pool:
        watch = DocumentWatch(service.answerer, sources_of(folder, is_saved))
        assert watch.refresh() and not watch.refresh()
        clients = [pool.submit(keep_asking) for _ in range(2)]
        try:
            for year in range(1901, 1906):
                write_year(folder, year)
                assert watch.refresh() and years(service) == [str(year)] * 2
        finally:
            has_ended.set()
        assert all(north == south for client in clients for north, south in client.result())
        (folder / "north.txt").unlink()
        watch.refresh()
        assert [one["name"] for one in service.get("/v1/documents").json()["documents"]] == ["south.txt"]


def test_only_changed_files_are_read_and_deleted_ones_go(reader, tmp_path):
    north, south = sorted(write_year(tmp_path, 1900).iterdir())
    with running(reader) as service:
        watch = DocumentWatch(service.answerer, Sources([north, south], remembers=True))
        watch.refresh()
        kept = service.answerer.served.document(1)
        north.unlink()
        assert watch.refresh() and service.answerer.served.collection.documents == (kept,)
        south.unlink()
        assert watch.refresh() and service.post({"question": QUESTION}).status == 422
        write_year(tmp_path, 1901)
        assert watch.refresh() and years(service) == ["1901"] * 2


def test_a_state_that_cannot_be_read_leaves_the_last(reader, tmp_path, monkeypatch, caplog):
    with running(reader) as service:
        watch = DocumentWatch(service.answerer, Sources([write_year(tmp_path, 1900)], remembers=True))
        watch.refresh()
        watch.start(polls=False)
        write_year(tmp_path, 1901)
        with monkeypatch.context() as patch:
            patch.setattr(folders, "MAX_FILES", 1)
            watch.request_look()
            wait_until(lambda: "stay as they were" in caplog.text)
        assert years(service) == ["1900"] * 2
        watch.request_look()
        wait_until(lambda: years(service) == ["1901"] * 2)
        watch.close()


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("watches", [False, True], ids=["SIGHUP", "--watch"])
def test_the_command_takes_up_changes(tmp_path, watches):
    folder = write_year(tmp_path / "notes", 1900)
    Collection.from_paths(folder, index=tmp_path / "index")
    with command(*([tmp_path / "index", "--watch"] if watches else [folder])) as (process, service, _):
        write_year(folder, 1901)
        if not watches:
            process.send_signal(signal.SIGHUP)
        wait_until(lambda: years(service) == ["1901"] * 2)
        process.terminate()
        assert "Now serving 2 documents." in process.communicate(timeout=PATIENCE)[1] and process.returncode == 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux's terminals")
def test_it_stops_when_its_terminal_closes(tmp_path):
    terminal, its_end = os.openpty()
    line = [sys.executable, "-m", "bidaf_keras", "serve", "--port", "0", write_year(tmp_path, 1900)]
    with subprocess.Popen(line, stderr=its_end) as process:
        try:
            os.close(its_end)
            printed = b""
            while b"Serving on" not in printed:
                printed += os.read(terminal, 1000)
            os.close(terminal)
            process.send_signal(signal.SIGHUP)
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
