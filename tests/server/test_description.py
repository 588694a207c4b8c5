import html
import json
import os
import re
import shutil
import subprocess

import pytest

from bidaf_keras import Collection
from tests.helpers import CONTEXT, python
from tests.server.service import running


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_undescribed_reply(reader, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    with running(reader, Collection([CONTEXT]), token="s3cret") as service:
        options = ["--seed", 0, "--max-examples", 150, "--checks", checks, "--header", "Authorization: Bearer s3cret"]
        url = f"{service.url}/openapi.json"
        python("-m", "schemathesis.cli", "run", url, *options, cwd=tmp_path, env={"no_proxy": "127.0.0.1"})
        metrics = service.get("/metrics", headers={"Authorization": "Bearer s3cret"}).data.decode()
    counts = dict(line.split() for line in metrics.splitlines() if line.startswith("bidaf_requests_total"))
    for status in (200, 422):  # so the run reached both the model and the checks before it
        assert float(counts[f'bidaf_requests_total{{route="/v1/answer",status="{status}"}}']) >= 30
    assert not [name for name in counts if 'status="5' in name]


def test_the_description_lists_the_public_routes_and_its_example_works(service):
    description = service.get("/openapi.json").json()
    assert list(description["paths"]) == ["/v1/answer", "/v1/search", "/v1/documents", "/health", "/metrics"]
    assert "chance" in description["components"]["schemas"]["Answer"]["properties"]["score"]["description"]
    [example] = description["components"]["schemas"]["Query"]["examples"]
    assert service.answers(**example)[0]["answer"] == "1874"


def fields_of(value):
    """The names in a JSON value, at every depth."""
    if isinstance(value, list):
        return [fields_of(value[0])] if value else []
    return {name: fields_of(one) for name, one in value.items()} if isinstance(value, dict) else None


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="curl and sh are not both on PATH")
def test_each_call_on_the_api_page_runs_and_gives_a_reply_like_the_one_shown(reader, tmp_path):
    (tmp_path / "a.txt").write_text(CONTEXT)
    (tmp_path / "a.png").touch()
    with running(reader, tmp_path, token="TOKEN") as service:
        page = service.get("/docs").data.decode()
        calls, replies = (re.findall(f'<pre class="{kind}">(.*?)</pre>', page, re.DOTALL) for kind in ("call", "reply"))
        assert len(calls) == len(service.get("/openapi.json").json()["paths"]) and "code points" in page
        for call, shown in zip(map(html.unescape, calls), map(html.unescape, replies), strict=True):
            reply = subprocess.check_output(["sh", "-c", call], text=True, env=os.environ | {"no_proxy": "127.0.0.1"})
            if "/metrics" in call:
                assert all(line.split()[0] in reply for line in shown.splitlines())
            else:
                assert fields_of(json.loads(reply)) == fields_of(json.loads(shown))
