import json
import os
import secrets
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import pytest
import yaml

from bidaf_keras import BiDAFError, Reader
from bidaf_keras.publishing.parity_inputs import AWKWARD_PAIRS, ORDINARY_PAIRS
from serving import grpc_client
from tests.helpers import CONTEXT, QUESTION, ROOT
from tests.serving.stand_in import serve


@pytest.fixture(autouse=True)
def without_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def stand_in(saved_model):
    with serve(saved_model) as server:
        yield server


@pytest.fixture(scope="module")
def container(exported):
    if not shutil.which("docker") or subprocess.run(["docker", "info"], capture_output=True).returncode:
        pytest.skip("no container engine is running, so the real TF Serving is not tested")
    compose = ["docker", "compose", "-f", ROOT / "serving/compose.yaml", "-p", f"bidaf-test-{secrets.token_hex(4)}"]
    ports = {"BIDAF_HOST": "127.0.0.1", "BIDAF_REST_PORT": "0", "BIDAF_GRPC_PORT": "0"}  # any that are free

    def run(*arguments):
        env = os.environ | ports | {"BIDAF_EXPORT": str(exported)}
        return subprocess.check_output([*compose, *arguments], env=env, text=True).strip()

    try:
        run("up", "--build", "--detach")
        server = SimpleNamespace(rest=f"http://{run('port', 'bidaf', '8501')}", grpc=run("port", "bidaf", "8500"))
        Reader.load(server.rest, retries=20)
        yield server
    finally:
        run("down", "--rmi", "local")


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.slow) for name in ("stand_in", "container")])
def server(request):
    return request.getfixturevalue(request.param)


def test_a_remote_reader_behaves_as_the_local_one(server, reader):
    odd = [(QUESTION, f"\ud800 {CONTEXT}"), (QUESTION, CONTEXT + " " * 300_000), (QUESTION, "x" * 300_000)]
    pairs = ORDINARY_PAIRS + AWKWARD_PAIRS + odd
    remote = Reader.load(server.rest)
    for actual, expected in zip(remote.answer_many(pairs), reader.answer_many(pairs), strict=True):
        assert (actual.start, actual.end, actual.sentence) == (expected.start, expected.end, expected.sentence)
        assert actual.score == pytest.approx(expected.score, abs=1e-3)
    with ThreadPoolExecutor(4) as pool:  # a real server puts these in one batch
        answers = list(pool.map(lambda pair: remote.answer(*pair).answer, ORDINARY_PAIRS))
    assert answers == [one.answer for one in reader.answer_many(ORDINARY_PAIRS)]


def test_an_unknown_model_gets_the_servers_message(server):
    with pytest.raises(BiDAFError, match="HTTP 404: Servable not found"):
        Reader.load(f"{server.rest}/v1/models/other")


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_curl_example(server):
    [row] = json.loads(subprocess.check_output(["sh", ROOT / "serving/curl_example.sh", server.rest]))["predictions"]
    assert (row["status"], row["answer"], row["start"]) == ("ok", "1874", 28)


def test_the_grpc_example(server):
    reply = grpc_client.ask(server.grpc, QUESTION, CONTEXT)
    assert (reply["status"], reply["answer"], reply["start"], reply["end"]) == ("ok", "1874", 28, 32)
    assert grpc_client.ask(server.grpc, QUESTION, "caf\udce9")["status"] == "invalid_text"


def test_a_grpc_fault_is_raised(stand_in):
    stand_in.faults[:] = [503]
    with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
        grpc_client.ask(stand_in.grpc, QUESTION, CONTEXT)


def test_passing_faults_are_retried(stand_in):
    remote = Reader.load(stand_in.rest, retries=2)
    stand_in.faults[:] = [503, "cut"]
    assert remote.answer(QUESTION, CONTEXT).answer == "1874" and not stand_in.faults


@pytest.mark.parametrize(
    ("fault", "requests", "message"),
    [
        (503, 2, "attempts: 2.*HTTP 503: planned fault"),
        (400, 1, "HTTP 400: planned fault"),
        ("html", 1, "did not reply"),
    ],
)
def test_retries_are_bounded_and_errors_clear(stand_in, fault, requests, message):
    remote = Reader.load(stand_in.rest, retries=1)
    stand_in.faults[:] = [fault] * (requests + 1)
    with pytest.raises(BiDAFError, match=message):
        remote.answer(QUESTION, CONTEXT)
    assert stand_in.faults.pop() == fault and not stand_in.faults


def test_a_server_that_never_replies_times_out(saved_model):
    with serve(saved_model) as server:  # its own, so that a late request takes no other test's fault
        server.faults[:] = ["silent"] * 2
        with pytest.raises(BiDAFError, match=r"no reply within 0\.3 s"):
            Reader.load(server.rest, timeout=0.3, retries=0)
        with pytest.raises(grpc.RpcError, match="DEADLINE_EXCEEDED"):
            grpc_client.ask(server.grpc, QUESTION, CONTEXT, timeout=0.3)


def test_a_server_that_is_down():
    with socket.socket() as unused, pytest.raises(BiDAFError, match="No answer from"):
        unused.bind(("127.0.0.1", 0))
        Reader.load(f"http://127.0.0.1:{unused.getsockname()[1]}", timeout=1, retries=0)


def test_the_container_files_parse_and_fit_each_other():
    from google.protobuf import text_format
    from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

    folder = ROOT / "serving"
    [model] = text_format.Parse((folder / "models.config").read_text(), ModelServerConfig()).model_config_list.config
    [volume] = yaml.safe_load((folder / "compose.yaml").read_text())["services"]["bidaf"]["volumes"]
    assert (model.name, model.base_path) == ("bidaf", volume["target"])
    version = json.loads((ROOT / "export/server_ops.json").read_text())["tensorflow"]
    assert f"FROM tensorflow/serving:{version}\n" in (folder / "Dockerfile").read_text()
