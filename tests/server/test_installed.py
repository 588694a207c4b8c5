"""What works from a wheel, with no checkout. This fetches the dependencies from the package index."""

import json
import os
import re
import subprocess
import sys

import pytest
import urllib3

from tests.helpers import CONTEXT, QUESTION, ROOT, python


@pytest.mark.slow
def test_a_wheel_streams_answers_and_with_the_extra_serves_them(tmp_path):
    programs = tmp_path / "plain" / ("Scripts" if os.name == "nt" else "bin")
    elsewhere = {"cwd": tmp_path, "env": {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}}
    query = {"question": QUESTION, "context": CONTEXT}

    def run(*arguments, **options):
        return subprocess.run([programs / "bidaf", *arguments], capture_output=True, text=True, **elsewhere, **options)

    python("-m", "uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    interpreter = os.environ.get("BIDAF_PLAIN_PYTHON", sys.executable)
    python("-m", "uv", "venv", "--quiet", "--python", interpreter, programs.parent)
    install = ("-m", "uv", "pip", "install", "--quiet", "--python", programs.parent)

    python(*install, wheel, cwd=tmp_path)
    assert json.loads(run("stream", input=json.dumps(query)).stdout)["answer"] == "1874"
    refused = run("serve")
    assert refused.returncode == 2 and "needs the 'serve' extra" in refused.stderr

    python(*install, f"{wheel}[serve]", cwd=tmp_path)
    assert not list(programs.parent.rglob("site-packages/tensorflow"))
    line = [programs / "bidaf", "serve", "--port", "0"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, **elsewhere) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
            reply = urllib3.request("POST", f"{url}/v1/answer", json=query, timeout=60)
            assert reply.json()["answers"][0]["answer"] == "1874"
            assert {urllib3.request("GET", url + path).status for path in ("/", "/docs", "/page/ask.js")} == {200}
        finally:
            process.terminate()
