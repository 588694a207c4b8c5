"""One training run, from a data file to a model folder."""

import dataclasses
import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bidaf_keras.backend import dtype_policy, keras
from bidaf_keras.config import ADJUSTABLE_SETTINGS, REMOVABLE_PARTS
from bidaf_keras.data.examples import Example
from bidaf_keras.data.reading import read_examples
from bidaf_keras.data.sampling import Mixture
from bidaf_keras.data.scoring import check_labelled
from bidaf_keras.errors import BiDAFError
from bidaf_keras.fitting.batch_maker import BatchMaker, BatchSettings
from bidaf_keras.fitting.loss import SpanLoss
from bidaf_keras.model import BiDAF, model_data
from bidaf_keras.network import named_weights
from bidaf_keras.runtimes.loading import read_model
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.text.vocabulary import Vocabulary, vocabulary_of
from bidaf_keras.training import provenance
from bidaf_keras.training.checkpoints import restore_arrays
from bidaf_keras.training.devices import Devices
from bidaf_keras.training.finishing import finish_model
from bidaf_keras.training.job import TrainingJob
from bidaf_keras.training.loop import TrainingLoop
from bidaf_keras.training.optimizers import WeightAverage, make_optimizer
from bidaf_keras.training.reporting import Reporter, learning_curve, remove_event_files
from bidaf_keras.training.run_state import CHECKPOINT, RunState, read_state
from bidaf_keras.training.span_scores import Scorer

_log = logging.getLogger(__name__)


def train(job: TrainingJob) -> dict[str, Any]:
    """Start or resume the job, and return a summary of where it stands."""
    started = time.monotonic()
    job.check()
    recipe = job.recipe()
    sources = [(str(path), read_examples(path, job.encoding)) for path in job.data]
    examples = [example for _, source in sources for example in source]
    validation = read_examples(job.validation, job.encoding) if job.validation else []
    check_labelled(validation)
    devices = Devices(job.devices)
    start = _starting_model(job)
    vocabulary = _vocabulary(job, start, examples)
    batches = _batches(job, Mixture(sources, job.shares, recipe.epoch_examples), examples, vocabulary)
    state = _starting_state(job, provenance.run_identity(job, examples, vocabulary), devices)
    del examples, sources
    total_steps = recipe.epochs * len(batches)
    checkpoint = job.run_folder / CHECKPOINT

    # A resumed run must not repeat the dropout masks of its first steps.
    keras.utils.set_random_seed((recipe.seed + state.steps_done) % 2**32)
    with devices.scope():
        model = _compiled_model(job, vocabulary, total_steps, resumes=state.steps_done > 0)
        average = WeightAverage(named_weights(model), recipe.average_decay)
        if state.steps_done:
            restore_arrays(checkpoint, model, average)
    data = model_data(model)
    scorer = Scorer(data, validation) if validation and devices.is_chief else None

    _log.info(f"Training {sum(value.size for value in data.weights.values()):,} weights on {devices.description}.")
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
            validate=lambda: scorer.scores(average.values()) if scorer else {},
            checkpoint=checkpoint,
            checkpoint_seconds=job.checkpoint_seconds,
            should_stop=lambda: stop.is_set() or time.monotonic() >= deadline,
        )
        finished = loop.run(recipe.epochs)

    if not finished:
        _log.info(f"Stopped after step {state.steps_done:,} of {total_steps:,}. The same command resumes.")
    elif devices.is_chief:
        calibration = start.adjusted(_changes_to_start(job)).calibration if start and start.calibration else None
        record = _record(job, loop, start)
        data = dataclasses.replace(data, weights=average.values(), calibration=calibration, training=record)
        finish_model(data, validation, job.output, job.overwrite, learning_curve(state.history))
        checkpoint.unlink()
    devices.mean(0)  # a worker that left early would take the chief down with it
    return {"finished": finished, "steps": state.steps_done, "history": state.history}


def _starting_model(job: TrainingJob) -> ModelData | None:
    if job.start_from is None or job.origin is None:
        return None
    start = read_model(job.start_from)
    if job.origin.is_replaced:  # the run began with other weights, and only the words are still the same
        return dataclasses.replace(start, calibration=None, training=None)
    return start


def _changes_to_start(job: TrainingJob) -> dict[str, Any]:
    config = job.config()
    return {name: getattr(config, name) for name in (*ADJUSTABLE_SETTINGS, *REMOVABLE_PARTS)}


def _vocabulary(job: TrainingJob, start: ModelData | None, examples: list[Example]) -> Vocabulary:
    config = job.config()
    if config.encoder_only and start is None:
        return Vocabulary.from_encoder(config.encoder)
    vocabulary = vocabulary_of(start) if start else _new_words(job, examples)
    gains_encoder = config.encoder and vocabulary.encoder is None
    return vocabulary.with_encoder(config.encoder) if gains_encoder else vocabulary


def _new_words(job: TrainingJob, examples: list[Example]) -> Vocabulary:
    if job.vectors:
        return Vocabulary.from_vectors(job.vectors, job.recipe().vocabulary_size)
    _log.info("No --vectors, so word vectors are learned from the data. For English, --vectors bundled does better.")
    return Vocabulary.from_examples(examples, job.recipe().vocabulary_size)


def _batches(job: TrainingJob, mixture: Mixture, examples: list[Example], vocabulary: Vocabulary) -> BatchMaker:
    recipe = job.recipe()
    if job.recipe_name == "distilled" and not any(example.teacher for example in examples):
        raise BiDAFError("The distilled recipe needs a teacher's labels, and the data has none. See `bidaf label`.")
    config = job.config()
    settings = BatchSettings(
        batch_size=recipe.batch_size,
        max_context_tokens=recipe.max_context_tokens,
        max_question_tokens=recipe.max_question_tokens,
        no_answer=config.no_answer or config.relevance,
        augment=recipe.augment,
        negatives=recipe.negatives,
        seed=recipe.seed,
        passages=recipe.passages,
        headings=config.headings,
    )
    batches = BatchMaker(mixture, vocabulary, settings)
    repaired, skipped = batches.sampler.repaired, batches.sampler.skipped
    _log.info(f"Using {len(examples) - skipped.total():,} of {len(examples):,} examples.")
    for action, counts in (("Repaired", repaired), ("Skipped", skipped)):
        for cause, count in counts.most_common():
            _log.info(f"  {action} {count:,}: {cause}")
    return batches


def _compiled_model(job: TrainingJob, vocabulary: Vocabulary, total_steps: int, resumes: bool) -> BiDAF:
    recipe, config = job.recipe(), job.config()
    with dtype_policy(recipe.precision):
        if job.start_from and not resumes:
            model = BiDAF.load(job.start_from, **_changes_to_start(job))
        else:
            model = BiDAF(config, vocabulary)
    if job.settings.get("word_size", model.config.word_size) != model.config.word_size:
        _log.warning(f"The word vectors are {model.config.word_size} wide, so that is word_size.")
    loss = {
        name: SpanLoss(config.no_answer, recipe.teacher_weight, recipe.temperature, config.relevance)
        for name in ("start", "end")
    }
    model.compile(make_optimizer(recipe, total_steps, model), loss)
    model.optimizer.build(model.trainable_weights)  # now, so that a checkpoint can fill it
    return model


def _starting_state(job: TrainingJob, identity: dict[str, Any], devices: Devices) -> RunState:
    checkpoint = job.run_folder / CHECKPOINT
    state = read_state(checkpoint) if checkpoint.exists() else RunState(identity)
    if changed := provenance.changed_settings(state.identity, identity):
        if not job.overwrite:
            raise BiDAFError(
                f"{job.run_folder} holds an unfinished run that differs in {', '.join(changed)}. "
                "Repeat its settings to resume it, or pass --overwrite to start again."
            )
        if job.origin and job.origin.is_replaced:
            raise BiDAFError(f"{checkpoint} began with an earlier bundled model. Delete it to start again.")
        state = RunState(identity)
    steps = state.steps_done
    if devices.any(devices.mean(steps) != steps):
        raise BiDAFError("The workers found different checkpoints. Give them all one shared output folder.")
    if steps:
        _log.info(f"Resuming after step {steps:,}.")
    elif devices.is_chief:
        remove_event_files(job.run_folder / "tensorboard")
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


def _record(job: TrainingJob, loop: TrainingLoop, start: ModelData | None) -> dict[str, Any]:
    """What the manifest says about the run."""
    return {
        "settings": loop.state.identity | dataclasses.asdict(loop.model.config),
        **provenance.describe_sources(job, start),
        "repaired": dict(loop.batches.sampler.repaired),
        "skipped": dict(loop.batches.sampler.skipped),
        "devices": loop.devices.description,
        "versions": provenance.package_versions(),
        "steps": loop.state.steps_done,
        "seconds": round(loop.state.seconds),
        "history": loop.state.history,
    }
