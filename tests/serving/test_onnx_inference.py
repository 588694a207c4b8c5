import gzip
import json
import subprocess
import sys

import pytest

from bidaf_keras import Answer
from bidaf_keras.cli.json_lines import answer_fields
from bidaf_keras.runtimes.onnx_runtime import _has_cuda_driver
from tests.helpers import CONTEXT, QUESTION, ROOT, python

SCRIPT = ROOT / "serving/onnx_inference.py"
GOOD = json.dumps({"id": 7, "question": QUESTION, "context": f"Café. {CONTEXT}"}, ensure_ascii=False)


def results(output):
    return [json.loads(line, parse_constant=pytest.fail) for line in output.splitlines()]


@pytest.mark.parametrize("program", [[SCRIPT], ["-m", "bidaf_keras", "stream"]], ids=["script", "command"])
def test_bad_lines_are_reported_and_the_others_answered(program):
    lines = [GOOD, "{oops", "", '{"question": " ", "context": "a"}', "[1]", GOOD]
    result = python(*program, "--batch-size", 4, input="\n".join(lines), status=1)
    outcomes = [(one["line"], one.get("answer", "error" in one)) for one in results(result.stdout)]
    assert outcomes == [(1, "1874"), (2, True), (4, True), (5, True), (6, "1874")]
    assert "Line 4: The question is blank." in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows(tmp_path, encoding):
    (tmp_path / "in").write_bytes(gzip.compress(f"{GOOD}\r\n".encode(encoding)))
    [one] = results(python(SCRIPT, tmp_path / "in").stdout)
    assert (one["id"], one["answer"], one["start"]) == (7, "1874", 34)


def test_a_named_encoding_and_ids_that_json_cannot_hold(tmp_path):
    lines = [GOOD.replace("7,", f"{name},", 1) for name in ('"Łódź"', "1e999", "[NaN, -1e999]")]
    (tmp_path / "in").write_bytes("\n".join(lines).encode("cp1250") + b'\n"\x81"')
    *good, bad = results(python(SCRIPT, tmp_path / "in", "--encoding", "cp1250", status=1).stdout)
    assert [one["id"] for one in good] == ["Łódź", "1e999", [None, "-1e999"]]
    assert "--encoding" in bad["error"]
    assert "not a text encoding" in python(SCRIPT, "--encoding", "hex", status=2).stderr


def test_a_score_that_is_no_number_is_an_error():
    assert set(answer_fields(Answer("a", float("nan"), 0, 1))) == {"error"}


@pytest.mark.parametrize("arguments", [["--model", "\x1b[2J"], ["a", "\x1b[2J"]])
def test_control_characters_are_spelled_out(arguments):
    assert "\\x1b[2J" in python(SCRIPT, *arguments, status=2).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(("closed", "status", "lines"), [("<&-", 2, 0), (">&-", 2, 0), ("2>&-", 1, 2)])
def test_a_closed_stream(closed, status, lines):
    command = ["sh", "-c", f'"$@" {closed}', "sh", sys.executable, SCRIPT]
    result = subprocess.run(command, input=f"oops\n{GOOD}\n", capture_output=True, encoding="utf-8")
    assert (result.returncode, len(results(result.stdout))) == (status, lines)
    assert "Traceback" not in result.stderr


def test_input_that_breaks_off_or_is_missing_gives_status_2(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(f"{GOOD}\n".encode())[:-12])
    for name in ("cut.gz", "absent"):
        [message] = python(SCRIPT, tmp_path / name, status=2).stderr.splitlines()
        assert message.startswith("Error: ")


def test_a_reader_that_leaves_is_no_error():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, SCRIPT, "--batch", "1"], **pipes) as process:  # a shortened flag
        process.stdout.close()
        process.stdin.write(f"{GOOD}\n".encode())
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_line_is_answered_before_the_next_arrives():
    with subprocess.Popen([sys.executable, SCRIPT], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(f"{GOOD}\n".encode())
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["answer"] == "1874"
    assert process.returncode == 0


@pytest.mark.skipif(_has_cuda_driver(), reason="this machine has an NVIDIA driver")
def test_asking_for_cuda_without_it_is_an_error():
    assert "CUDA was asked for" in python(SCRIPT, "--provider", "cuda", input=GOOD, status=2).stderr
    assert python(SCRIPT, "--provider", "auto", input=GOOD).stderr == ""
