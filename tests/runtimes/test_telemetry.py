import pytest

from bidaf_keras import Reader
from tests.helpers import ROOT, python

# Prints the variable as it stands when ONNX Runtime is first imported.
WATCH_THE_IMPORT = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
os.environ.update({chosen})
class Watcher:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)
sys.meta_path.insert(0, Watcher())
from bidaf_keras import Reader
Reader.load()
"""


@pytest.mark.parametrize(("chosen", "expected"), [({}, "1\n"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0\n")])
def test_telemetry_is_off_unless_the_user_has_chosen(chosen, expected):
    assert python("-c", WATCH_THE_IMPORT.format(chosen=chosen)).stdout == expected


@pytest.mark.parametrize(("chosen", "expected"), [("1", ["off"]), ("0", [])])
def test_the_call_that_windows_needs_follows_the_variable(monkeypatch, chosen, expected):
    from bidaf_keras.runtimes.onnx_runtime import onnxruntime

    calls = []
    monkeypatch.setattr(onnxruntime, "disable_telemetry_events", lambda: calls.append("off"))
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_, **__: None)
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", chosen)
    Reader.load(ROOT / "tests/formats/1/model", provider="cpu")
    assert calls == expected
