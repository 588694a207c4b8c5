"""Importing any name that needs Keras sets its backend up first."""

from importlib.util import find_spec

import pytest

from tests.helpers import python

# Reports the settings at the moment when Keras would be imported, which saves its seconds.
IMPORT = """
import os, sys
for name in ("KERAS_BACKEND", "TF_ENABLE_ONEDNN_OPTS", "TF_FORCE_GPU_ALLOW_GROWTH"):
    os.environ.pop(name, None)
sys.modules.update(dict.fromkeys({missing}))
def report(event, arguments):
    if event == "import" and arguments[0].partition(".")[0] in ("keras", "tensorflow"):
        names = ("KERAS_BACKEND", "TF_ENABLE_ONEDNN_OPTS", "TF_FORCE_GPU_ALLOW_GROWTH")
        print(*map(os.environ.get, names), flush=True)
        os._exit(0)
sys.addaudithook(report)
from bidaf_keras import {name}
"""


@pytest.mark.parametrize("name", ["Batches", "BiDAF", "SpanScores", "calibrate", "export_model", "layers"])
def test_onednn_and_memory_growth_are_on_before_keras_loads(name):
    assert python("-c", IMPORT.format(name=name, missing=[])).stdout == "None 1 true\n"


@pytest.mark.parametrize(("missing", "backend"), [(["tensorflow"], "torch"), (["tensorflow", "torch"], "jax")])
def test_without_tensorflow_another_backend_is_chosen(missing, backend):
    if not find_spec(backend):
        pytest.skip(f"{backend} is not installed")
    assert python("-c", IMPORT.format(name="BiDAF", missing=missing)).stdout.split()[0] == backend


def test_without_any_backend_the_extra_is_named():
    result = python("-c", IMPORT.format(name="BiDAF", missing=["tensorflow", "torch", "jax"]), status=1)
    assert "needs the 'train' extra" in result.stderr.splitlines()[-1]
