"""A plain install, outside the checkout. These tests fetch the dependencies from the package index."""

import os
import subprocess
import sys

import pytest

from tests.helpers import CONTEXT, QUESTION, ROOT, python, toy_examples, write_examples


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_plain_install_answers_and_names_the_extras(tmp_path, source):
    if source == "wheel":
        python("-m", "uv", "build", "--quiet", "--out-dir", tmp_path, ROOT)  # by way of the source archive
        [package] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git repository")
    programs = tmp_path / "plain" / ("Scripts" if os.name == "nt" else "bin")
    interpreter = os.environ.get("BIDAF_PLAIN_PYTHON", sys.executable)
    python("-m", "uv", "venv", "--quiet", "--python", interpreter, programs.parent)
    python("-m", "uv", "pip", "install", "--quiet", "--python", programs.parent, package, cwd=tmp_path)

    def run(program, *arguments):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.run([programs / program, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True)

    assert "No module named 'tensorflow'" in run("python", "-c", "import tensorflow").stderr
    assert run("python", "-c", "from bidaf_keras import *; print(Reader.__name__)").stdout == "Reader\n"
    for options in ([], ["--model", "deep"]):
        result = run("bidaf", "ask", QUESTION, "--context", CONTEXT, *options)
        assert (result.stdout, result.stderr) == ("1874\n", "")
    assert run("bidaf", "explain", QUESTION, "--context", CONTEXT).returncode == 0

    data = write_examples(tmp_path / "data.jsonl", toy_examples(2))
    for extra, command in (("train", ["train", data]), ("train", ["export"]), ("teacher", ["label", data])):
        result = run("bidaf", *command, "--output", "out")
        assert result.returncode == 2 and f"needs the '{extra}' extra" in result.stderr
        assert len(result.stderr.splitlines()) == 1
