import json
import logging
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from bidaf_keras import BiDAFError
from bidaf_keras.cli import answering, app, extraction
from tests.helpers import CONTEXT, QUESTION, ROOT, python


@pytest.fixture
def run(tmp_path, monkeypatch, reader):
    """Runs a command in this process, beside the folder `notes`."""
    notes = shutil.copytree(ROOT / "examples/handbook", tmp_path / "notes")
    (notes / "light.txt").write_text(CONTEXT)
    for name in ("a.png", "b.png", "c.jpg"):
        (notes / name).write_text("")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(answering, "load_reader", lambda *_, **__: reader)
    monkeypatch.setattr(extraction, "_reader", lambda *_: reader)
    logger = logging.getLogger("bidaf_keras")
    for name in ("handlers", "level", "propagate"):  # which the command changes
        monkeypatch.setattr(logger, name, getattr(logger, name))
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False).output


def test_an_index_stands_wherever_its_folder_does(run):
    said = run("index", "notes", "--output", "saved", "--exclude", "terms*")
    assert "saved holds 2 documents" in said and "Files read: 2." in said
    for command in (["ask", "--json"], ["search", "--json"], ["ask", "--json", "--context", "It rains."]):
        on_folder = run(*command, QUESTION, "notes", "--exclude", "terms*").partition("\n")[2]
        assert run(*command, QUESTION, "saved") == on_folder and json.loads(on_folder)
    for command in (["explain", QUESTION], ["extract", "--threads", "1", "--question", QUESTION]):
        run(*command, "notes", "--exclude", "terms*", "--output", "folder.jsonl")
        run(*command, "saved", "--output", "index.jsonl")
        assert Path("index.jsonl").read_text("utf-8") == Path("folder.jsonl").read_text("utf-8") != ""


def test_ask_updates_first_unless_told_not_to(run):
    run("index", "notes", "--output", "saved")
    Path("notes/light.txt").write_text(CONTEXT.replace("1874", "1902"))
    assert run("ask", QUESTION, "saved", "--no-update") == "1874\n"
    assert run("ask", QUESTION, "saved") == "1902\n"
    Path("notes/light.txt").unlink()
    run("extract", "saved", "--no-update", "--include", "light*", "--question", QUESTION, "--output", "table.jsonl")
    assert json.loads(Path("table.jsonl").read_text())[QUESTION] == "1902"
    assert "Files read: 0. Forgotten: 1." in run("index", "saved")
    assert "Files read: 2." in run("index", "saved", "--rebuild")


def test_mistakes(run):
    run("index", "notes", "--output", "saved")
    for arguments, message in [
        (["index", "notes"], "--output NAME"),
        (["index", "saved", "--exclude", "*.md"], "name its files again"),
        (["ask", QUESTION, "saved", "--include", "*.pdf"], "matches the patterns"),
        (["explain", QUESTION, "saved", "--output", "notes/light.txt"], "also an input"),
    ]:
        with pytest.raises(BiDAFError, match=message):
            run(*arguments)


@pytest.mark.parametrize("command", [["ask", QUESTION, "notes"], ["index", "notes", "--output", "saved"]])
def test_pictures_are_counted_and_listed_on_request(run, command):
    said = run(*command)
    assert "2 .png, 1 .jpg" in said and "a.png" not in said
    assert "a.png is not a known kind" in run(*command, "--list-skipped")


def test_an_update_says_once_what_it_skips(run):
    run("index", "notes", "--output", "saved")
    Path("notes/light.txt").write_text(" ")
    said = run("ask", QUESTION, "saved")
    assert "light.txt is blank" in said and ".png" not in said
    assert "Skipped" not in run("ask", QUESTION, "saved")
    assert "light.txt is blank" in run("ask", QUESTION, "saved", "--list-skipped")


def test_a_slow_folder_says_how_to_make_an_index_and_makes_none(run, monkeypatch):
    before = sorted(Path().rglob("*"))
    for seconds, is_slow in ((1000, False), (-1, True)):
        monkeypatch.setattr(answering, "_SECONDS_WORTH_AN_INDEX", seconds)
        assert ("bidaf index" in run("ask", QUESTION, "notes")) == is_slow
    assert sorted(Path().rglob("*")) == before


def test_explain_does_not_read_its_own_page(run):
    run("index", "notes", "--output", "saved")
    for path in ("notes", "notes", "saved"):
        run("explain", QUESTION, path, "--output", "notes/page.html")
        assert "page.html" not in run("search", QUESTION, path, "--json").partition("[")[2]
    assert "page.html" in run("search", QUESTION, "notes/page.html", "--json")


def test_a_plain_question_loads_nothing_of_an_index():
    code = "import sys, bidaf_keras.cli; from bidaf_keras import Reader; Reader.load().answer('Who?', 'Ann.')"
    modules = python("-c", f"{code}; print(*sys.modules)").stdout.split()
    assert not {"sqlite3", "bidaf_keras.retrieval.saved", "bidaf_keras.documents.parallel"} & set(modules)
