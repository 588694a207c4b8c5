"""Programs that need Keras and a process of their own. Importing Keras takes longer than many of them.

They are forked from a server that has imported it once, on TensorFlow, and done nothing else. A test of what happens
during the import, or of another backend, needs `helpers.python`.
"""

import gc
import multiprocessing
import os
import runpy
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from subprocess import CompletedProcess

from tests.helpers import PATIENCE, ROOT

_PROCESSES = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
_PROCESSES.set_forkserver_preload(["bidaf_keras.backend"])


def python(*arguments, status=0, **options):
    with started(*arguments, **options) as finish:
        return finish(status)


def bidaf(*arguments, **options):
    return python("-m", "bidaf_keras", *arguments, **options)


@contextmanager
def started(*arguments, cwd=ROOT, env=None):
    """Gives a function that waits for the program's result. A program that still runs at the end is killed."""
    with tempfile.TemporaryDirectory() as scratch:
        outputs = Path(scratch, "stdout"), Path(scratch, "stderr")
        child = _PROCESSES.Process(target=_run, args=(list(map(str, arguments)), cwd, env or {}, outputs))

        def finish(status=0):
            child.join(PATIENCE)
            result = CompletedProcess(arguments, child.exitcode, *(path.read_text("utf-8") for path in outputs))
            assert result.returncode == status, result.stderr
            return result

        child.start()
        try:
            yield finish
        finally:
            child.kill()
            child.join()


def _run(arguments, cwd, env, outputs):
    gc.freeze()  # the collector need not search what the server imported
    gc.set_threshold(20_000)
    os.chdir(cwd)
    os.environ.update(env)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    match arguments:
        case ["-c", code, *rest]:
            sys.argv = ["-c", *rest]
            exec(code, {"__name__": "__main__"})
        case ["-m", module, *rest]:
            sys.argv = [module, *rest]
            runpy.run_module(module, run_name="__main__")
        case [script, *_]:
            sys.argv = arguments
            runpy.run_path(script, run_name="__main__")
