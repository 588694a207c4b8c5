"""One training run, from a data file to a model folder."""

import dataclasses
import hashlib
import json
import platform
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from bidaf_keras import __version__, storage
from bidaf_keras.atomic import draft_folder, publish_folder
from bidaf_keras.backend import keras
from bidaf_keras.config import ADJUSTABLE_SETTINGS, REMOVABLE_PARTS
from bidaf_keras.data.examples import Example
from bidaf_keras.data.reading import read_examples
from bidaf_keras.data.records import to_record
from bidaf_keras.data.sampling import Mixture
from bidaf_keras.data.scoring import check_labelled
from bidaf_keras.errors import BiDAFError
from bidaf_keras.model import BiDAF, named_weights, plain_copy, write_model_folder
from bidaf_keras.progress import note
from bidaf_keras.text.vocabulary import Vocabulary
from bidaf_keras.training.batches import Batches
from bidaf_keras.training.checkpoints import CHECKPOINT, RunState, read_state, restore_arrays
from bidaf_keras.training.devices import Devices
from bidaf_keras.training.job import TrainingJob
from bidaf_keras.training.loop import TrainingLoop
from bidaf_keras.training.loss import SpanLoss
from bidaf_keras.training.optimizers import WeightAverage, make_optimizer
from bidaf_keras.training.reporting import Reporter, draw_learning_curve
from bidaf_keras.training.validation import AveragedModel


def train(job: TrainingJob) -> dict[str, Any]:
    """Start or resume the job, and return a summary of where it stands."""
    started = time.monotonic()
    job.check()
    recipe = job.recipe()
    sources = [(str(path), read_examples(path)) for path in job.data]
    examples = [example for _, source in sources for example in source]
    validation = read_examples(job.validation) if job.validation else []
    check_labelled(validation)
    devices = Devices(job.devices)
    vocabulary = _vocabulary(job, examples)
    batches = _batches(job, Mixture(sources, job.shares, recipe.epoch_examples), examples, vocabulary)
    state = _starting_state(job, _identity(job, examples, vocabulary), devices)
    del examples, sources
    total_steps = recipe.epochs * len(batches)
    checkpoint = job.run_folder / CHECKPOINT

    # A resumed run must not repeat the dropout masks of its first steps.
    keras.utils.set_random_seed((recipe.seed + state.steps_done) % 2**32)
    with devices.scope():
        model = _compiled_model(job, vocabulary, total_steps)
        average = WeightAverage(list(named_weights(model).values()), recipe.average_decay)
        if state.steps_done:
            restore_arrays(checkpoint, model, average)
    averaged = AveragedModel(plain_copy(model), average, validation if devices.is_chief else [])

    note(f"Training {sum(value.size for value in average.values):,} weights on {devices.description}.")
    deadline = started + (float("inf") if job.time_limit_seconds is None else job.time_limit_seconds)
    logs = job.run_folder / "tensorboard" if devices.is_chief else None
    with (
        Reporter(logs, state.steps_done, total_steps) as reporter,
        _stop_signal() as stop,
        devices.fit_scope(),
    ):
        loop = TrainingLoop(
            model=model,
            batches=batches,
            average=average,
            state=state,
            devices=devices,
            reporter=reporter,
            validate=averaged.scores,
            checkpoint=checkpoint,
            checkpoint_seconds=job.checkpoint_seconds,
            should_stop=lambda: stop.is_set() or time.monotonic() >= deadline,
        )
        finished = loop.run(recipe.epochs)

    if not finished:
        note(f"Stopped after step {state.steps_done:,} of {total_steps:,}. The same command resumes.")
    elif devices.is_chief:
        _publish(job, averaged, state, _provenance(job, state, batches, devices))
    devices.mean(0)  # a worker that left early would take the chief down with it
    return {"finished": finished, "steps": state.steps_done, "history": state.history}


def _vocabulary(job: TrainingJob, examples: list[Example]) -> Vocabulary:
    if job.start_from:
        return storage.StoredModel.open(job.start_from).vocabulary()
    if job.vectors:
        return Vocabulary.from_vectors(job.vectors, job.recipe().vocabulary_size)
    note("No --vectors, so word vectors are learned from the data. For English, --vectors bundled does better.")
    return Vocabulary.from_examples(examples, job.recipe().vocabulary_size)


def _batches(job: TrainingJob, mixture: Mixture, examples: list[Example], vocabulary: Vocabulary) -> Batches:
    recipe = job.recipe()
    if job.recipe_name == "distilled" and not any(example.teacher for example in examples):
        raise BiDAFError("The distilled recipe needs a teacher's labels, and the data has none. See `bidaf label`.")
    batches = Batches(
        mixture,
        vocabulary,
        recipe.batch_size,
        max_context_tokens=recipe.max_context_tokens,
        max_question_tokens=recipe.max_question_tokens,
        no_answer=job.config().no_answer or job.config().relevance,
        augment=recipe.augment,
        negatives=recipe.negatives,
        seed=recipe.seed,
    )
    note(f"Using {len(examples) - batches.skipped.total():,} of {len(examples):,} examples.")
    for action, counts in (("Repaired", batches.repaired), ("Skipped", batches.skipped)):
        for cause, count in counts.most_common():
            note(f"  {action} {count:,}: {cause}")
    return batches


def _compiled_model(job: TrainingJob, vocabulary: Vocabulary, total_steps: int) -> BiDAF:
    recipe, config = job.recipe(), job.config()
    policy = keras.config.dtype_policy()
    keras.config.set_dtype_policy(recipe.precision)
    try:
        if job.start_from:
            changes = {name: getattr(config, name) for name in (*ADJUSTABLE_SETTINGS, *REMOVABLE_PARTS)}
            model = BiDAF.load(job.start_from, **changes)
        else:
            model = BiDAF(config, vocabulary)
    finally:
        keras.config.set_dtype_policy(policy)
    loss = {
        name: SpanLoss(config.no_answer, recipe.teacher_weight, recipe.temperature, config.relevance)
        for name in ("start", "end")
    }
    model.compile(make_optimizer(recipe, total_steps), loss)
    model.optimizer.build(model.trainable_weights)  # now, so that a checkpoint can fill it
    return model


def _identity(job: TrainingJob, examples: list[Example], vocabulary: Vocabulary) -> dict[str, Any]:
    """All that decides the weights. Data counts by content, so a run may resume on another machine."""
    data = hashlib.sha256()
    for example in examples:
        data.update(json.dumps(to_record(example)).encode())
    words = hashlib.sha256("\n".join(vocabulary.words).encode())
    for array in vocabulary.table or ():
        words.update(array.tobytes())
    source = storage.StoredModel.open(job.start_from).manifest["files"] if job.start_from else {}
    return {
        **dataclasses.asdict(job.recipe()),
        **dataclasses.asdict(job.config()),
        "shares": list(job.shares),
        "examples_sha256": data.hexdigest(),
        "vocabulary_sha256": words.hexdigest(),
        "starting_weights_sha256": source.get(storage.WEIGHTS),
    }


def _starting_state(job: TrainingJob, identity: dict[str, Any], devices: Devices) -> RunState:
    checkpoint = job.run_folder / CHECKPOINT
    state = read_state(checkpoint) if checkpoint.exists() else RunState(identity)
    if changed := [name for name, value in state.identity.items() if identity.get(name) != value]:
        if not job.overwrite:
            raise BiDAFError(
                f"{job.run_folder} holds an unfinished run that differs in {', '.join(changed)}. "
                "Repeat its settings to resume it, or pass --overwrite to start again."
            )
        state = RunState(identity)
    steps = state.steps_done
    if devices.mean(float(devices.mean(steps) != steps)):
        raise BiDAFError("The workers found different checkpoints. Give them all one shared output folder.")
    if steps:
        note(f"Resuming after step {steps:,}.")
    elif devices.is_chief:
        shutil.rmtree(job.run_folder / "tensorboard", ignore_errors=True)
    return state


@contextmanager
def _stop_signal() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM ends the run after its current step. The second acts as usual."""
    stop = threading.Event()
    previous = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler or signal.SIG_DFL)

    def request_stop(*_: object) -> None:
        stop.set()
        restore()

    for number in previous:
        signal.signal(number, request_stop)
    try:
        yield stop
    finally:
        restore()


def _provenance(job: TrainingJob, state: RunState, batches: Batches, devices: Devices) -> dict[str, Any]:
    def describe(name: Path | str | None) -> dict[str, str | None] | None:
        if name is None:
            return None
        path = Path(name)
        return {"name": path.name, "sha256": storage.sha256(path) if path.is_file() else None}

    versions = {"python": platform.python_version(), "bidaf_keras": __version__}
    for package in ("keras", keras.backend.backend(), "numpy", "tf2onnx"):
        try:
            versions[package] = version(package)
        except PackageNotFoundError:
            continue
    sources = {"validation": job.validation, "vectors": job.vectors, "from": job.start_from}
    return {
        "settings": state.identity,
        "data": [describe(path) for path in job.data],
        **{role: describe(name) for role, name in sources.items()},
        "repaired": dict(batches.repaired),
        "skipped": dict(batches.skipped),
        "devices": devices.description,
        "versions": versions,
        "steps": state.steps_done,
        "seconds": round(state.seconds),
        "history": state.history,
    }


def _publish(job: TrainingJob, averaged: AveragedModel, state: RunState, provenance: dict[str, Any]) -> None:
    with draft_folder(job.output) as draft:
        draw_learning_curve(state.history, draft / storage.LEARNING_CURVE)
        write_model_folder(averaged.model(), draft, {"calibration": averaged.calibration(), "training": provenance})
        storage.check_replaceable(job.output, job.overwrite)  # again: the run may have taken days
        publish_folder(draft, job.output)
    (job.run_folder / CHECKPOINT).unlink()
    note(f"Saved the model in {job.output}.")
