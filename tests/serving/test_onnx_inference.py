import gzip
import json
import subprocess
import sys

import pytest

from bidaf_keras.runtimes.onnx_runtime import _has_cuda_driver
from tests.helpers import CONTEXT, QUESTION, ROOT, python

SCRIPT = ROOT / "serving/onnx_inference.py"
GOOD = json.dumps({"id": 7, "question": QUESTION, "context": f"Café. {CONTEXT}"}, ensure_ascii=False)


def results(output):
    return [json.loads(line) for line in output.splitlines()]


def test_bad_lines_are_reported_and_the_others_answered():
    lines = [GOOD, "{oops", "", '{"question": " ", "context": "a"}', "[1]", GOOD]
    result = python(SCRIPT, "--batch-size", 4, input="\n".join(lines), status=1)
    outcomes = [(one["line"], one.get("answer", "error" in one)) for one in results(result.stdout)]
    assert outcomes == [(1, "1874"), (2, True), (4, True), (5, True), (6, "1874")]
    assert "Line 4: The question is blank." in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows(tmp_path, encoding):
    (tmp_path / "in").write_bytes(gzip.compress(f"{GOOD}\r\n".encode(encoding)))
    [one] = results(python(SCRIPT, tmp_path / "in").stdout)
    assert (one["id"], one["answer"], one["start"]) == (7, "1874", 34)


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
