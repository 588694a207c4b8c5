"""However a run is spread out or interrupted, it ends with the same weights."""

import json
import socket
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

from tests import forking
from tests.training import runs

pytestmark = pytest.mark.slow

# Dies at once, halfway through writing the checkpoint of that number.
DIE_IN_MID_WRITE = """
import itertools, os, numpy
count, savez = itertools.count(1), numpy.savez
def save(file, **arrays):
    savez(file, **arrays)
    if next(count) == {number}:
        file.truncate(file.tell() // 2)
        os._exit(9)
numpy.savez = save
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    runs.write_data(folder)
    summary = json.loads(forking.python(*runs.arguments(folder)).stdout)
    assert summary["steps"] == runs.STEPS
    return runs.final_weights(folder), [epoch["loss"] for epoch in summary["history"]]


def test_a_users_own_fit_on_two_replicas_equals_one_device():
    result = json.loads(forking.python("-m", "tests.training.fit_on_replicas").stdout)
    assert result["difference"] < 1e-5 and result["largest_move"] > 1e-2
    assert result["distance_moved"] <= 10 * 0.5 * 0.05  # steps x rate x norm, so clipping held it back
    np.testing.assert_allclose(*result["losses"], atol=1e-5)
    assert result["steps"] == 210 and result["finite"]


def test_no_replica_runs_on_zero_rows_and_the_figures_stay_true():
    result = json.loads(forking.python("-m", "tests.training.uneven_replicas").stdout)
    expected = result["expected"]
    for figures in (result["history"], result["last_step"]):
        assert {name: figures[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert "val_f1" in result["history"] and result["logit_difference"] < 1e-5


def test_the_command_on_two_replicas(tmp_path, undisturbed):
    runs.write_data(tmp_path)
    result = forking.python(*runs.arguments(tmp_path, "--devices", "cpu:0,cpu:1"))
    assert "2 x CPU" in result.stderr
    assert [epoch["loss"] for epoch in json.loads(result.stdout)["history"]] == pytest.approx(undisturbed[1], rel=1e-5)
    np.testing.assert_allclose(runs.final_weights(tmp_path), undisturbed[0], atol=1e-5, rtol=0)


def test_a_run_resumes_after_a_time_limit_and_a_death_in_mid_write(tmp_path, undisturbed):
    runs.write_data(tmp_path)
    assert json.loads(forking.python(*runs.arguments(tmp_path, "--time-limit", "0")).stdout)["finished"] is False
    forking.python(*runs.arguments(tmp_path, prelude=DIE_IN_MID_WRITE.format(number=20)), status=9)
    assert 13 < runs.steps_saved(tmp_path) < 26 and not (tmp_path / "model").exists()
    summary = json.loads(forking.python(*runs.arguments(tmp_path)).stdout)
    np.testing.assert_allclose(runs.final_weights(tmp_path), undisturbed[0], atol=1e-7, rtol=0)
    assert [epoch["loss"] for epoch in summary["history"]] == pytest.approx(undisturbed[1])
    assert [path.name for path in (tmp_path / "model.run").iterdir()] == ["tensorboard"]


@contextmanager
def two_workers(folder, chiefs_prelude=""):
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        cluster = {"worker": [f"127.0.0.1:{one.getsockname()[1]}" for one in (first, second)]}
    with ExitStack() as stack:
        workers = []
        for index, prelude in enumerate([chiefs_prelude, ""]):
            config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
            env = {"TF_CONFIG": config, "no_proxy": "127.0.0.1"}
            workers.append(stack.enter_context(forking.started(*runs.arguments(folder, prelude=prelude), env=env)))
        yield workers


def test_two_workers_survive_a_kill_and_equal_one(tmp_path, undisturbed):
    runs.write_data(tmp_path)
    with two_workers(tmp_path, DIE_IN_MID_WRITE.format(number=6)) as (finish_chief, _):  # the other is killed
        finish_chief(status=9)
    assert runs.steps_saved(tmp_path) == 5
    with two_workers(tmp_path) as workers:
        chief, other = (finish().stderr for finish in workers)
    assert "Resuming after step" in chief and "Saved the model" in chief and "Saved the model" not in other
    np.testing.assert_allclose(runs.final_weights(tmp_path), undisturbed[0], atol=1e-5, rtol=0)
