"""Runs a model with ONNX Runtime."""

import contextlib
import ctypes
import io
import os
import sys
from collections.abc import Sequence

# People ask about private documents. ONNX Runtime reads this once, when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime

from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.runtime import Logits, Pair, TokenIdRuntime
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.text.vocabulary import Vocabulary

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_FATAL_ONLY = 4


class OnnxRuntime(TokenIdRuntime):
    def __init__(self, stored: StoredModel, provider: str) -> None:
        self.config = stored.config
        self.calibration = stored.calibration
        self.vocabulary = Vocabulary(stored.words(), encoder=stored.encoder(with_table=False))
        for table in filter(stored.has, (layout.WORD_TABLE, layout.PIECE_TABLE)):
            stored.file(table)  # the graph reads it by name, so check it first
        if provider == "auto" and stored.manifest.get("int8"):
            provider = "cpu"  # its heavy nodes have no CUDA kernel, so a GPU would only add copies
        self._session = open_session(str(stored.file(layout.ONNX_GRAPH)), provider)
        # On a CPU an encoder gains nothing from a batch, and pays for its padding.
        self._reads_singly = bool(self.config.encoder) and _CUDA not in self._session.get_providers()

    def logits(self, pairs: Sequence[Pair]) -> list[Logits]:
        read = super().logits
        return [read([pair])[0] for pair in pairs] if self._reads_singly else read(pairs)

    def run(self, inputs: dict[str, np.ndarray], outputs: list[str]) -> list[np.ndarray]:
        return self._session.run(outputs, inputs)


def open_session(path: str, provider: str) -> onnxruntime.InferenceSession:
    if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":
        onnxruntime.disable_telemetry_events()  # on Windows, ONNX Runtime 1.26 ignores the variable
    options = onnxruntime.SessionOptions()
    # The model's steps are too small to share out. The reader runs whole batches side by side instead.
    options.intra_op_num_threads = 1
    # Memory plans are kept for every input shape ever seen, which looks like a leak in a service.
    options.enable_mem_pattern = False
    options.log_severity_level = _FATAL_ONLY
    if provider != "cpu":
        try:
            return _cuda_session(path, options)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            if provider == "cuda":
                raise BiDAFError(f"CUDA was asked for, but {error}") from None
    return onnxruntime.InferenceSession(path, options, providers=[_CPU])


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _cuda_session(path: str, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    if _CUDA not in onnxruntime.get_available_providers():
        raise RuntimeError("this build of ONNX Runtime has no CUDA provider.")
    if not _has_cuda_driver():
        raise RuntimeError("no NVIDIA driver is installed.")
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    with contextlib.redirect_stdout(io.StringIO()):  # it prints each library that it misses
        onnxruntime.preload_dlls()
    # TF32 would move the logits by more than the parity tolerance.
    providers = [(_CUDA, {"use_tf32": "0"}), _CPU]
    session = onnxruntime.InferenceSession(path, options, providers=providers, enable_fallback=0)
    # The GPU build offers CUDA everywhere, so only the session knows whether it got it.
    if _CUDA not in session.get_providers():
        raise RuntimeError("ONNX Runtime could not load it. Install the 'cuda' extra, or matching CUDA and cuDNN.")
    return session
