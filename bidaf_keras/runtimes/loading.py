"""Chooses the runtime for whatever names a model. Each is imported only if it is needed."""

import logging
import os
import sys
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeAlias

from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.runtime import Runtime
from bidaf_keras.storage.keras_file import KerasFile, is_keras_file
from bidaf_keras.storage.layout import ONNX_GRAPH, is_deep, is_named_model
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.support.checks import check, check_names, check_range

if TYPE_CHECKING:
    from bidaf_keras.model import BiDAF

ModelSource: TypeAlias = "str | PathLike[str] | BiDAF | ModelData"

_log = logging.getLogger(__name__)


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


class _NotPortable:
    def __reduce__(self) -> NoReturn:
        raise BiDAFError("A reader of your own Keras model cannot be pickled. Load the model in each process.")


def open_stored(name: str | PathLike[str]) -> StoredModel | KerasFile:
    """Finds the quick mistakes, such as a wrong path, without loading a framework."""
    return KerasFile.open(name) if is_keras_file(name) else StoredModel.open(name)


def read_model(model: ModelSource) -> ModelData:
    """The weights of a model folder, a .keras file or a model in memory. Only a folder needs no framework."""
    if isinstance(model, ModelData):
        return model
    if is_deep(model):
        _log.warning(
            "'deep' answers as an ensemble of its own network and 'bundled', but this takes its own network alone. "
            "To answer with both, load the result and 'bundled' as an ensemble."
        )
    if isinstance(model, str | PathLike):
        stored = open_stored(model)
        if isinstance(stored, StoredModel):
            return stored.data()
        from bidaf_keras.model import read_keras_file

        return read_keras_file(stored.path)
    if "keras" in sys.modules:  # otherwise it cannot be a Keras model
        from bidaf_keras.model import BiDAF, model_data

        if isinstance(model, BiDAF):
            return model_data(model)
    if is_own_model(model):
        raise BiDAFError("Only a BiDAF can be stored or exported this way. Save your own model with Keras.")
    raise TypeError(f"A model must be a path or a Keras model. Received: {type(model).__name__}")


def is_own_model(model: object) -> bool:
    """Whether it is a Keras model in memory other than a `BiDAF`."""
    if "keras" not in sys.modules or not isinstance(model, sys.modules["keras"].Model):
        return False
    from bidaf_keras.model import BiDAF

    return not isinstance(model, BiDAF)


def needs_framework(model: str | PathLike[str]) -> bool:
    if _is_address(model):
        return False
    stored = open_stored(model)
    return isinstance(stored, KerasFile) or not stored.has(ONNX_GRAPH)


def prepare_framework(model: str | PathLike[str]) -> None:
    """Make the settings that suit a model, which TensorFlow reads only when it is first imported."""
    stored = None if _is_address(model) or "tensorflow" in sys.modules else open_stored(model)
    if isinstance(stored, StoredModel) and stored.kind == "saved_model":
        # oneDNN prepares each product anew for each shape, which takes longer than one passage's products do.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")


def portable_source(model: ModelSource) -> ModelSource:
    """What gives the same model in another process, whatever its working folder."""
    if is_own_model(model):
        return _NotPortable()  # type: ignore[return-value]
    if not isinstance(model, str | PathLike):
        return read_model(model)
    return model if is_named_model(model) or _is_address(model) else Path(model).absolute()


def open_runtime(model: ModelSource, options: RuntimeOptions) -> Runtime:
    stored = open_stored(model) if isinstance(model, str | PathLike) and not _is_address(model) else None
    if isinstance(stored, StoredModel) and stored.has(ONNX_GRAPH):
        from bidaf_keras.runtimes.onnx_runtime import OnnxRuntime

        return OnnxRuntime(stored, options.provider)
    if options.provider == "cuda":
        name = model if isinstance(model, str | PathLike) else "a model in memory"
        raise BiDAFError(f"CUDA was asked for, but only ONNX Runtime has providers and {name} has no ONNX graph.")
    if _is_address(model):
        from bidaf_keras.runtimes.rest_runtime import RestRuntime

        return RestRuntime(str(model), options.timeout, options.retries)
    if isinstance(stored, StoredModel) and stored.kind == "saved_model":
        prepare_framework(stored.folder)
        from bidaf_keras.runtimes.saved_model_runtime import SavedModelRuntime

        return SavedModelRuntime(stored)
    from bidaf_keras.runtimes.keras_runtime import KerasRuntime, OwnModelRuntime

    return OwnModelRuntime(model) if is_own_model(model) else KerasRuntime(read_model(model))


def _is_address(model: ModelSource) -> bool:
    return isinstance(model, str) and model.lower().startswith(("http://", "https://"))
