"""Commands whose standard streams a shell has redirected or closed."""

import json
import os
import subprocess
import sys

import pytest

from tests.helpers import CONTEXT, QUESTION, bidaf, refusal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")

ASK = ["ask", QUESTION, "--context", CONTEXT]


def in_shell(folder, arguments, redirection="", **streams):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, "-m", "bidaf_keras", *arguments]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(command, cwd=folder, text=True, **streams)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data.csv").write_text(f"question,context\n{QUESTION},{CONTEXT}\n")
    return tmp_path


def test_standard_input_is_not_replaced(tmp_path):
    (tmp_path / "d.txt").write_text(CONTEXT)
    result = in_shell(tmp_path, ["explain", QUESTION, "--output", "d.txt"], "< d.txt")
    assert result.returncode == 2 and "also an input" in result.stderr
    assert (tmp_path / "d.txt").read_text() == CONTEXT


@pytest.mark.parametrize(("output", "redirection"), [("/dev/stdout", ">> log"), ("/dev/fd/3", "3>> log")])
def test_a_log_is_appended_to(folder, output, redirection):
    (folder / "log").write_text("earlier\n")
    assert in_shell(folder, ["predict", "data.csv", "--output", output], redirection).returncode == 0
    earlier, added = (folder / "log").read_text().split("\n", 1)
    assert (earlier, json.loads(added)) == ("earlier", {"1": "1874"})


def test_a_command_that_needs_no_standard_stream_works_without_any(folder):
    assert in_shell(folder, ["predict", "data.csv", "--output", "out"], "<&- >&- 2>&-").returncode == 0
    assert json.loads((folder / "out").read_text()) == {"1": "1874"}


@pytest.mark.parametrize(
    ("arguments", "redirection", "message"),
    [(ASK, ">&-", "Cannot write to standard output"), (["ask", QUESTION, "-"], "<&-", "blank")],
)
def test_a_closed_stream_that_is_needed_gives_one_message(tmp_path, arguments, redirection, message):
    result = in_shell(tmp_path, arguments, redirection)
    [line] = result.stderr.splitlines()
    assert result.returncode == 2 and message in line


def test_a_pipe_that_nobody_reads(folder):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    with os.fdopen(writing_end, "w") as pipe:
        assert in_shell(folder, ASK, stdout=pipe).stderr == ""
        assert in_shell(folder, ["predict", "data.csv", "--output", "out"], stderr=pipe).returncode == 0


def test_a_files_name_is_spelled_out():
    assert "\\x1b[2J does not exist" in refusal("predict", "\x1b[2J", "--output", os.devnull)


def test_clicks_errors_are_spelled_out():
    message = bidaf("evaluate", "data.csv", "\x1b]0;title\a", status=2).stderr
    assert "Usage:" in message and "\\x1b]0;title\\x07" in message


def test_a_document_that_a_question_names_is_not_replaced(tmp_path):
    (tmp_path / "d.txt").write_text(CONTEXT)
    (tmp_path / "data.csv").write_text(f"question,file\n{QUESTION},d.txt\n")
    assert "also an input" in refusal("predict", tmp_path / "data.csv", "--output", tmp_path / "d.txt")
    assert (tmp_path / "d.txt").read_text() == CONTEXT


def test_the_model_is_not_replaced(folder):
    (folder / "m.keras").write_text("weights")
    for arguments in (["predict", folder / "data.csv"], ["explain", *ASK[1:]]):
        assert "also an input" in refusal(*arguments, "--model", folder / "m.keras", "--output", folder / "m.keras")
