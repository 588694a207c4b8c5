"""What identifies a run, so that it resumes only as it began, and the record that its model keeps of it."""

import dataclasses
import hashlib
import json
import platform
import zlib
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from bidaf_keras.backend import keras
from bidaf_keras.config import BiDAFConfig
from bidaf_keras.data.examples import Example
from bidaf_keras.data.records import to_record
from bidaf_keras.storage.loading import sha256
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.text.vocabulary import Vocabulary
from bidaf_keras.training.job import TrainingJob
from bidaf_keras.training.recipes import Recipe
from bidaf_keras.version import __version__


def run_identity(job: TrainingJob, examples: list[Example], vocabulary: Vocabulary) -> dict[str, Any]:
    """All that decides the weights. Data counts by content, so a run may resume on another machine."""
    words = hashlib.sha256("\n".join(vocabulary.words).encode())
    for array in vocabulary.table or ():
        words.update(array.tobytes())
    return {
        **dataclasses.asdict(job.recipe()),
        **dataclasses.asdict(job.config()),
        "shares": list(job.shares),
        "examples_sha256": _examples_sha256(examples, job.config().headings, job.recipe().passages > 1),
        "vocabulary_sha256": words.hexdigest(),
        "starting_weights_sha256": job.origin.weights_sha256 if job.origin else None,
    }


def _examples_sha256(examples: list[Example], with_headings: bool, with_negatives: bool) -> str:
    """Only of what the run reads, so that runs from before the other fields were known still resume."""
    checksum = hashlib.sha256()
    text_checksum = cache(lambda text: zlib.crc32(text.encode(errors="replace")))  # many questions share a negative
    for example in examples:
        record = to_record(example)
        if not with_headings:
            record.pop("heading", None)
        negatives, scores = record.pop("negatives", ()), record.pop("passage_scores", ())
        if with_negatives:
            record |= {"negatives": list(map(text_checksum, negatives)), "passage_scores": scores}
        checksum.update(json.dumps(record).encode())
    return checksum.hexdigest()


def changed_settings(stored: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    """Where two identities differ. A run from before a setting existed had that setting's default."""
    defaults = {**dataclasses.asdict(Recipe()), **dataclasses.asdict(BiDAFConfig()), "shares": []}
    return [name for name, value in (defaults | stored).items() if wanted.get(name) != value]


def describe_sources(job: TrainingJob, start: ModelData | None) -> dict[str, Any]:
    """The files that a run used. For the model that it started from, also how that one was trained."""
    data = [_describe(path) for path in job.data]
    origin = _describe(job.start_from)
    if origin and start:
        origin["training"] = start.training
    return {
        "data": data[0] if len(data) == 1 else data,
        "validation": _describe(job.validation),
        "vectors": _describe(job.vectors),
        "from": origin,
    }


def package_versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "bidaf_keras": __version__}
    for package in ("keras", keras.backend.backend(), "numpy", "tf2onnx"):
        try:
            versions[package] = version(package)
        except PackageNotFoundError:
            continue
    return versions


def _describe(name: Path | str | None) -> dict[str, Any] | None:
    if name is None:
        return None
    path = Path(name)
    return {"name": path.name, "sha256": sha256(path) if path.is_file() else None}
