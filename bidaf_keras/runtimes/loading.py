"""Chooses the runtime for whatever names a model. Each is imported only if it is needed."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.runtime import Runtime
from bidaf_keras.storage.layout import ONNX_GRAPH
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.support.checks import check, check_names, check_range

ModelSource = str | PathLike[str]


@dataclass(frozen=True)
class RuntimeOptions:
    """`Reader.load` describes each."""

    provider: str = "auto"
    timeout: float = 30.0
    retries: int = 2

    def __post_init__(self) -> None:
        check_names([self.provider], ("auto", "cpu", "cuda"), "provider")
        check(self, ["timeout"], self.timeout > 0, "above 0")
        check_range(self, ["retries"], 0)


def needs_framework(model: ModelSource) -> bool:
    return not _is_address(model) and not StoredModel.open(model).has(ONNX_GRAPH)


def portable_source(model: ModelSource) -> ModelSource:
    """What names the same model in another process, whatever its working folder."""
    return model if model == "bundled" or _is_address(model) else Path(model).absolute()


def open_runtime(model: ModelSource, options: RuntimeOptions) -> Runtime:
    stored = None if _is_address(model) else StoredModel.open(model)
    if stored and stored.has(ONNX_GRAPH):
        from bidaf_keras.runtimes.onnx_runtime import OnnxRuntime

        return OnnxRuntime(stored, options.provider)
    if options.provider == "cuda":
        raise BiDAFError(f"CUDA was asked for, but only ONNX Runtime has providers and {model} has no ONNX graph.")
    if stored is None:
        from bidaf_keras.runtimes.rest_runtime import RestRuntime

        return RestRuntime(str(model), options.timeout, options.retries)
    if stored.kind == "saved_model":
        from bidaf_keras.runtimes.saved_model_runtime import SavedModelRuntime

        return SavedModelRuntime(stored)
    from bidaf_keras.runtimes.keras_runtime import KerasRuntime

    return KerasRuntime(stored.data())


def _is_address(model: ModelSource) -> bool:
    return isinstance(model, str) and model.lower().startswith(("http://", "https://"))
