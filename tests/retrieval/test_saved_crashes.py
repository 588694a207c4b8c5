"""Updates that are killed, or that fill the disk. Each runs in a fork, and stops at a seeded place, not at a time."""

import logging
import os
import random
import shutil
import signal
import sys
from collections import Counter

import pytest

from bidaf_keras import BiDAFError, Collection
from bidaf_keras.documents.patterns import Patterns
from bidaf_keras.retrieval.saved import postings, updating
from bidaf_keras.retrieval.saved.opening import recipe_for
from tests.retrieval.saved_helpers import edit, fill, in_a_fork, view

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork")

WRITING_CODE = ("updating.py", "database.py", "saved/files.py", "postings.py", "atomic.py")


class Trial:
    """An index, or none yet, whose folder has changed."""

    def __init__(self, tmp_path, kind):
        self.folder, self.index, self._start = fill(tmp_path / "notes"), tmp_path / "index", tmp_path / "start"
        self._recipe, self._kind = recipe_for([self.folder], Patterns(), None), kind
        self.before = None
        if kind != "build":
            updating.update_index(self._start, self._recipe)
            self.before = view(Collection.from_paths(self.folder))
            generator = random.Random(0)
            for _ in range(6):
                edit(self.folder, generator)
        self.after = view(Collection.from_paths(self.folder))
        self.reset()

    def reset(self):
        shutil.rmtree(self.index, ignore_errors=True)
        if self._start.exists():
            shutil.copytree(self._start, self.index)

    def update(self):
        return updating.update_index(self.index, self._recipe, rebuild=self._kind == "rebuild")

    def state(self):
        try:
            return view(Collection.open(self.index))
        except BiDAFError as error:
            assert any(words in str(error) for words in ("is not finished", "is not an index", "does not exist"))
            return None

    def check_and_reset(self):
        """Whether the update that was stopped had taken effect."""
        state = self.state()
        assert state in (self.before, self.after)
        self.update()
        assert self.state() == self.after
        self.reset()
        return state == self.after


@pytest.fixture(params=["build", "update", "rebuild"])
def trial(request, tmp_path, monkeypatch):
    monkeypatch.setattr(postings, "BLOCK_PASSAGES", 5)
    return Trial(tmp_path, request.param)


def traced(function, kill_at=None):
    """How often each line that writes the index ran. `kill_at` is a line, and one of its runs."""
    runs = Counter()

    def on_line(frame, event, _):
        line = (frame.f_code.co_filename, frame.f_lineno)
        runs[line] += 1
        if (line, runs[line]) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
        return on_line

    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename.endswith(WRITING_CODE) else None)
    function()
    sys.settrace(None)
    return runs


def on_small_disk(function, size, is_fatal=False):
    """No file may grow beyond `size`. If that is fatal, the process dies in the middle of the write."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if is_fatal else signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    return function()


def test_a_kill_at_any_line_leaves_one_state_or_the_other(trial):
    runs = in_a_fork(lambda: traced(trial.update))
    trial.reset()
    generator = random.Random(0)
    count = int(os.environ.get("BIDAF_KILLS", 12))
    took_effect = set()
    for line in [*generator.choices(list(runs), k=count), list(runs)[-1]]:
        moment = (line, generator.randint(1, runs[line]))
        assert in_a_fork(lambda moment=moment: traced(trial.update, moment)) == signal.SIGKILL
        took_effect.add(trial.check_and_reset())
    assert took_effect == {False, True}


@pytest.mark.parametrize("is_fatal", [False, True], ids=["full disk", "killed within a write"])
def test_a_failed_write_leaves_the_last_good_state(trial, is_fatal):
    for size in [0, *random.Random(0).sample(range(1000, 100_000), 3)]:
        outcome = in_a_fork(lambda size=size: on_small_disk(trial.update, size, is_fatal))
        assert outcome == signal.SIGXFSZ if is_fatal else outcome.startswith("Cannot write")
        assert not trial.check_and_reset()


def test_the_next_run_goes_on_from_what_was_read(trial, monkeypatch):
    files = trial.update().read
    trial.reset()
    stage_one, done = updating._stage_one, []

    def staging_two(*arguments):
        if len(done) == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        done.append(stage_one(*arguments))

    with monkeypatch.context() as patch:
        patch.setattr(updating, "_stage_one", staging_two)
        assert in_a_fork(trial.update) == signal.SIGKILL
    assert trial.update().read == files - 2 > 0 and trial.state() == trial.after


@pytest.mark.parametrize("size", [0, 40_000])
def test_an_index_that_cannot_be_written_is_asked_with_a_warning(tmp_path, size):
    trial = Trial(tmp_path, "update")

    def ask():
        warnings = []
        logging.getLogger("bidaf_keras").addHandler(handler := logging.Handler(logging.WARNING))
        handler.emit = lambda record: warnings.append(record.getMessage())
        return view(Collection.from_paths(trial.index)), warnings

    state, [warning] = in_a_fork(lambda: on_small_disk(ask, size))
    assert state == trial.before and "as they were at its last update" in warning
