"""The compose file and what it uses. Only the last test needs a container engine."""

import json
import os
import re
import secrets
import shutil
import subprocess

import pytest
import urllib3

from bidaf_keras.cli.serving import serve as serve_command
from tests.helpers import CONTEXT, QUESTION, ROOT
from tests.serving.stand_in import serve

FOLDER = ROOT / "serving"


def works(*command):
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def compose():
    programs = [one for one in (["docker", "compose"], ["docker-compose"]) if works(*one, "version")]
    if not programs:
        pytest.skip("Docker Compose is not installed")
    line = [*programs[0], "-f", FOLDER / "compose.yaml", "-p", f"bidaf-test-{secrets.token_hex(4)}"]
    others = {name: value for name, value in os.environ.items() if not name.startswith("BIDAF_")}

    def run(*arguments, **variables):
        return subprocess.check_output([*line, *arguments], env=others | variables, text=True).strip()

    return run


def services(compose, *options, **variables):
    return json.loads(compose(*options, "config", "--format", "json", **variables))["services"]


def test_by_default_tf_serving_runs_alone_for_this_machine(compose):
    [(name, service)] = services(compose).items()
    assert (name, service["init"], service["platform"]) == ("bidaf", True, "linux/amd64")
    assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
    assert service["healthcheck"]["test"][-1] == "/config/healthcheck.bash"


@pytest.mark.parametrize(("variables", "files"), [({}, []), ({"BIDAF_DOCUMENTS": "my files"}, ["/documents"])])
def test_the_front_end_gets_a_command_that_it_understands(compose, variables, files):
    service = services(compose, "--profile", "serve", **variables)["serve"]
    given = serve_command.make_context("serve", service["command"]).params
    assert list(given["models"]) == ["http://bidaf:8501"]
    assert [path.as_posix() for path in given["files"]] == files
    assert given["allowed_hosts"]  # which keeps the Host check on, though it listens on every interface
    assert service["depends_on"]["bidaf"]["condition"] == "service_healthy"
    assert [port["host_ip"] for port in service["ports"]] == ["127.0.0.1"]


def test_the_image_holds_the_files_that_its_command_and_health_check_name():
    dockerfile = (FOLDER / "Dockerfile").read_text()
    named = set(re.findall(r"/config/([\w.]+)", dockerfile + (FOLDER / "compose.yaml").read_text()))
    assert "monitoring.config" in named and named == set(re.search(r"COPY (.*) /config/", dockerfile)[1].split())
    exceptions = re.findall(r"^!(.*)", (FOLDER / ".dockerignore").read_text(), re.MULTILINE)
    assert named <= {file.name for pattern in exceptions for file in FOLDER.glob(pattern)}


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
def test_the_health_check_passes_only_while_a_model_is_ready():
    def is_healthy():
        return works("bash", FOLDER / "healthcheck.bash", str(server.rest_port))

    with serve(runtime=None) as server:
        server.faults[:] = ["loading", 404]
        assert [is_healthy() for _ in range(3)] == [False, False, True]
    assert not is_healthy()


@pytest.mark.slow
def test_both_containers_become_healthy_and_answer(compose, request, tmp_path):
    if not works("docker", "info"):
        pytest.skip("no container engine is running, so the containers are not tested")
    (tmp_path / "lights.txt").write_text(CONTEXT)
    tmp_path.chmod(0o755)  # the front end does not run as root
    variables = {"BIDAF_EXPORT": str(request.getfixturevalue("exported")), "BIDAF_DOCUMENTS": str(tmp_path)}
    variables |= dict.fromkeys(["BIDAF_REST_PORT", "BIDAF_GRPC_PORT", "BIDAF_SERVE_PORT"], "0")  # any that are free

    def run(*arguments):
        return compose("--profile", "serve", *arguments, **variables)

    try:
        run("up", "--build", "--wait")  # for both health checks
        front, behind = run("port", "serve", "8000"), run("port", "bidaf", "8501")
        reply = urllib3.request("POST", f"http://{front}/v1/answer", json={"question": QUESTION}, timeout=30)
        [answer] = reply.json()["answers"]
        assert (answer["answer"], answer["source"]) == ("1874", "/documents/lights.txt")
        assert b":tensorflow:serving:" in urllib3.request("GET", f"http://{behind}/monitoring/prometheus/metrics").data
    finally:
        run("down", "--rmi", "local")
