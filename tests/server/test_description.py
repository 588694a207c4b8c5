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
    assert list(description["paths"]) == ["/v1/answer", "/health", "/metrics"]
    assert "chance" in description["components"]["schemas"]["Answer"]["properties"]["score"]["description"]
    [example] = description["components"]["schemas"]["Query"]["examples"]
    assert service.answers(**example)[0]["answer"] == "1874"
