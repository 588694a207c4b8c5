"""`train`, `average`, and the commands that prepare data for training."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from bidaf_keras.cli import options
from bidaf_keras.cli.console import print_path
from bidaf_keras.cli.process import keep_freed_memory, load_framework

DEFAULT_TEACHER = "distilbert/distilbert-base-cased-distilled-squad"


@click.command()
@click.argument("data", type=options.PATH, nargs=-1, required=True)
@click.option("--output", type=options.PATH, required=True, help="The model folder. Checkpoints go to OUTPUT.run.")
@click.option("--share", "shares", type=float, multiple=True, help="A file's share of an epoch; one for each file.")
@click.option("--validation", type=options.PATH, help="A data set that is scored each epoch, and calibrates scores.")
@click.option("--preset", help="The architecture: plus, lean, deep or paper. By default plus, or what --from has.")
@click.option("--vectors", help="A word-vector file, or 'bundled'.")
@click.option("--from", "start_from", help="Fine-tune 'bundled', 'deep', a model folder or a .keras file.")
@click.option(
    "--recipe", "recipe_name", help="adamw (the default), paper, distilled, or finetune (the default with --from)."
)
@click.option("--epochs", type=int)
@click.option("--batch-size", type=int)
@click.option("--learning-rate", type=float)
@click.option("--seed", type=int)
@click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Any setting; may be repeated.")
@click.option("--config", type=options.PATH, help="A TOML or JSON file of settings. Flags win over it.")
@options.encoding
@click.option("--devices", help="Such as cpu or gpu:0,gpu:1. By default all GPUs.")
@click.option("--time-limit", "time_limit_seconds", type=options.AMOUNT, help="Seconds until it saves and stops.")
@click.option(
    "--checkpoint-every", "checkpoint_seconds", type=options.AMOUNT, default=120, help="Seconds between checkpoints."
)
@click.option("--overwrite", is_flag=True, help="Replace a model or an unfinished run.")
def train(assignments: Sequence[str], config: Path | None, **given: Any) -> None:
    """Train or fine-tune a model.

    DATA is one or more files of questions with answers, as JSON, JSON Lines, Parquet, CSV, TSV or Excel. The
    same command resumes a run that was stopped.
    """
    from bidaf_keras.training.job import TrainingJob
    from bidaf_keras.training.recipes import parse_setting, read_settings

    settings = read_settings(config) if config else {}
    settings |= dict(map(parse_setting, assignments))
    for name in ("epochs", "batch_size", "learning_rate", "seed"):
        if (value := given.pop(name)) is not None:
            settings[name] = value
    job = TrainingJob(settings=settings, **given)
    job.check()
    keep_freed_memory()
    load_framework()
    from bidaf_keras.training import trainer

    print(json.dumps(trainer.train(job)))


@click.command()
@click.argument("first")
@click.argument("second")
@click.option("--output", type=options.PATH, required=True, help="The new model folder.")
@click.option("--share", type=options.SHARE, default=0.5, help="The first model's share.")
@click.option("--validation", type=options.PATH, help="A data set that calibrates scores.")
@click.option("--overwrite", is_flag=True, help="Replace a model.")
@options.encoding
def average(
    first: str, second: str, output: Path, share: float, validation: Path | None, overwrite: bool, encoding: str | None
) -> None:
    """Average the weights of two models.

    FIRST and SECOND are model folders, .keras files, 'bundled' or 'deep'. One must have been trained from the other,
    or both from a third.
    """
    from bidaf_keras.data.reading import read_examples
    from bidaf_keras.data.scoring import check_labelled
    from bidaf_keras.runtimes.loading import open_stored, read_model
    from bidaf_keras.storage.saving import check_replaceable
    from bidaf_keras.training.averaging import average_models

    check_replaceable(output, overwrite)
    examples = read_examples(validation, encoding) if validation else []
    check_labelled(examples)
    for model in (first, second):
        open_stored(model)
    load_framework()
    from bidaf_keras.training.finishing import finish_model

    data = average_models(read_model(first), read_model(second), share)
    finish_model(data, examples, output, overwrite)


@click.command()
@options.data
@click.option("--output", type=options.PATH, required=True, help="A JSON Lines file for `bidaf train`.")
@click.option("--teacher", default=DEFAULT_TEACHER, help="A Hugging Face question-answering model or folder.")
@click.option("--batch-size", type=options.COUNT, default=16)
@options.encoding
def label(data: Path, output: Path, teacher: str, batch_size: int, encoding: str | None) -> None:
    """Add a teacher model's predictions to a data set, for distillation."""
    from bidaf_keras.training.teacher import write_labels

    write_labels(data, output, teacher, batch_size, encoding)


@click.command()
@click.argument("names", nargs=-1, required=True)
@click.option("--output", type=options.PATH, help="The folder. By default the user's cache.")
def download(names: Sequence[str], output: Path | None) -> None:
    """Fetch SQuAD or GloVe, and print the paths.

    NAMES are any of squad1, squad2 and glove.
    """
    from bidaf_keras.data.downloads import fetch

    for path in fetch(names, output):
        print_path(path)
