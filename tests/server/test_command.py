import os
import signal
import socket

import pytest

from tests.helpers import CONTEXT, QUESTION, python, refusal
from tests.server.service import PATIENCE, QUERY, command, raw_request, reply_on, wait_until


@pytest.mark.slow
def test_it_serves_a_folder_that_it_reads_once(tmp_path):
    (tmp_path / "coast").mkdir()
    (tmp_path / "coast/lights.md").write_text(f"# Skerry Point\n\n{CONTEXT}\n")
    (tmp_path / "mill.txt").write_text("The mill grinds oats and barley.")
    (tmp_path / "blank.txt").write_text(" ")
    with command(tmp_path, env=os.environ | {"BIDAF_TOKEN": "s3cret"}) as (_, service, printed):
        assert "blank.txt" in printed and "2 documents" in printed and "s3cret" not in printed
        (tmp_path / "coast/lights.md").unlink()
        assert service.post({"question": QUESTION}).status == 401

        def ask(**query):
            return service.post(query, headers={"Authorization": "Bearer s3cret"}).json()["answers"][0]

        answer = ask(question=QUESTION)
        assert (answer["answer"], answer["heading"]) == ("1874", "Skerry Point")
        assert answer["source"] == str(tmp_path / "coast/lights.md")
        assert ask(question=QUESTION, context="The lighthouse was built in 1902.")["answer"] == "1902"


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "SIGINT"])
def test_a_signal_lets_the_requests_in_hand_finish(stop):
    def is_refused():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", service.port)) != 0

    # With these limits, a service that waited for the idle connection would outlast the test's patience.
    patient = "from bidaf_keras import cli; from bidaf_keras.server import running as r; r._SECONDS_TO_FINISH = 999"
    start = ["-c", f"{patient}; cli.main()"]
    with command("--threads", "1", "--client-timeout", "999", start=start) as (process, service, _):
        waiting = [service.send(raw_request(QUERY | {"context": CONTEXT * 10})) for _ in range(20)]
        arriving, idle = service.send(raw_request()[:-5]), service.send(b"")
        assert service.get("/health").status == 200  # so all that was sent before has been taken in
        process.send_signal(stop)
        wait_until(is_refused)
        arriving.sendall(raw_request()[-5:])
        assert [reply_on(connection)[0] for connection in [*waiting, arriving]] == [200] * 21
        assert process.communicate(timeout=PATIENCE) == ("", "") and process.returncode == 0
        idle.close()


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        message = refusal("serve", "--port", taken.getsockname()[1])
    assert "Cannot listen on 127.0.0.1" in message and "--port" in message


def test_a_missing_folder(tmp_path):
    assert "does not exist" in refusal("serve", tmp_path / "absent", "--port", 0)


def test_other_commands_do_not_load_the_service():
    modules = python("-c", "import sys, bidaf_keras.cli; print(*sys.modules)").stdout.split()
    assert not {"asyncio", "fastapi", "pydantic", "starlette", "uvicorn"} & set(modules)
