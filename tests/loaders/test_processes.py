"""The processes that convert and read files."""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bidaf_keras import BiDAFError, Collection, Document
from bidaf_keras.documents import parallel
from bidaf_keras.formats import isolation
from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.support.workers import Worker
from tests.documents.helpers import pdf, printed
from tests.helpers import CONTEXT, ROOT
from tests.retrieval.saved_helpers import fill, view

CONVERTER = """
import os, time
def convert(data):
    print("A library talks.")
    if data == b"crash":
        os._exit(1)
    if data.startswith(b"/"):
        pipe = open(data, "wb", 0)
        pipe.write(b"busy")
        time.sleep(60)
    return os.getpid()
"""


@pytest.fixture
def converter(tmp_path, monkeypatch):
    (tmp_path / "probe.py").write_text(CONVERTER)
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])  # a Path, as scripts often add
    return lambda data=b"": isolation.convert_apart("probe", data)


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "processes_for", lambda files: 2)


def test_a_converter_is_kept_and_a_crash_costs_one_file(converter):
    first = converter()
    assert converter() == first != os.getpid()
    with pytest.raises(Unreadable):
        converter(b"crash")
    assert converter() == converter() != first


@pytest.mark.skipif(os.name == "nt", reason="needs signals and named pipes")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGKILL"])
def test_a_busy_converter_ends_with_its_parent(tmp_path, stop):
    (tmp_path / "probe.py").write_text(CONVERTER)
    os.mkfifo(tmp_path / "pipe")
    code = (
        f"import sys; sys.path.append({str(tmp_path)!r}); from bidaf_keras.formats.isolation import convert_apart; "
        f"convert_apart('probe', {bytes(tmp_path / 'pipe')!r})"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT) as parent, (tmp_path / "pipe").open("rb", 0) as pipe:
        assert pipe.read(4) == b"busy"
        parent.send_signal(getattr(signal, stop))
        assert select.select([pipe], [], [], 50)[0] and pipe.read() == b""  # the converter's end has closed


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
@pytest.mark.parametrize(("program", "cause"), [(None, "No such file"), ("echo unknown option -P", "unknown option")])
def test_an_executable_that_is_no_python_is_named(tmp_path, monkeypatch, two_cores, program, cause):
    if program:
        (tmp_path / "host").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "host").chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "host"))
    monkeypatch.setattr(isolation, "_idle", [])
    folder = fill(tmp_path / "notes")
    assert len(Collection.from_paths(folder)) == 8  # text needs no other process
    (folder / "light.pdf").write_bytes(pdf(printed(CONTEXT)))
    for read in (Collection.from_paths, lambda folder: Document.from_file(folder / "light.pdf")):
        with pytest.raises(BiDAFError, match=rf"sys\.executable is .*host.*{cause}"):
            read(folder)


def test_several_processes_read_what_one_does(tmp_path, monkeypatch, caplog):
    folder = fill(tmp_path / "notes")
    (folder / "light.pdf").write_bytes(pdf(printed("Notes."), printed(CONTEXT)))
    (folder / "broken.pdf").write_text("%PDF-1.7")
    (folder / "quoting.csv").write_text('a,b\n"1,2\n3,4"x\n')
    alone = Collection.from_paths(folder)
    warnings = caplog.messages
    caplog.clear()
    monkeypatch.setattr(parallel, "processes_for", lambda files: 2)
    together = Collection.from_paths(folder)
    assert view(together) == view(alone) and caplog.messages == warnings and "quoting.csv" in caplog.text
    assert [one.page_starts for one in together.documents] == [one.page_starts for one in alone.documents]


def test_a_reading_process_that_dies_costs_one_file_until_the_next_update(tmp_path, monkeypatch, two_cores):
    folder, call = fill(tmp_path / "notes"), Worker.call

    def dying(worker, request):
        if b"mill.txt" in request:
            worker.kill()
        return call(worker, request)

    with monkeypatch.context() as patch:
        patch.setattr(Worker, "call", dying)
        notes = Collection.from_paths(folder, index=tmp_path / "index")
    assert [Path(file).name for file, reason in notes.skipped.items() if "crashed" in reason] == ["mill.txt"]
    assert len(Collection.from_paths(tmp_path / "index")) == len(notes) + 1 == 8
