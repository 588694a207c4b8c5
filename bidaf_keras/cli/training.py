"""`train`, and the commands that prepare its data."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bidaf_keras.cli.process import keep_freed_memory, load_framework

DEFAULT_TEACHER = "distilbert/distilbert-base-cased-distilled-squad"


def train(
    data: Annotated[Path, Argument(help="Questions with answers: JSON, JSON Lines, Parquet, CSV or TSV.")],
    output: Annotated[Path, Option(help="The model folder. Checkpoints and logs go to OUTPUT.run.")],
    validation: Annotated[Path | None, Option(help="Scored each epoch, and used to calibrate.")] = None,
    preset: Annotated[str | None, Option(help="The architecture: plus (the default) or paper.")] = None,
    vectors: Annotated[str | None, Option(help="A word-vector file, or 'bundled'.")] = None,
    start_from: Annotated[str | None, Option("--from", help="Fine-tune a model folder, or 'bundled'.")] = None,
    recipe: Annotated[str | None, Option(help="adamw, paper, distilled, or finetune (with --from).")] = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    seed: int | None = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any setting; may be repeated.")
    ] = None,
    config: Annotated[Path | None, Option(help="A TOML or JSON file of settings. Flags win over it.")] = None,
    devices: Annotated[str | None, Option(help="Such as cpu or gpu:0,gpu:1. By default all GPUs.")] = None,
    time_limit: Annotated[float | None, Option(min=0, help="Seconds until it saves and stops.")] = None,
    checkpoint_every: Annotated[float, Option(min=0, help="Seconds between checkpoints.")] = 120,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a model or an unfinished run.")] = False,
) -> None:
    """Train or fine-tune a model. The same command resumes a run that was stopped."""
    from bidaf_keras.training.job import TrainingJob
    from bidaf_keras.training.recipes import parse_setting, read_settings

    flags = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate, "seed": seed}
    settings = read_settings(config) if config else {}
    settings |= dict(map(parse_setting, assignments or []))
    settings |= {name: value for name, value in flags.items() if value is not None}
    job = TrainingJob(
        data=data,
        output=output,
        validation=validation,
        vectors=vectors,
        start_from=start_from,
        preset=preset,
        recipe_name=recipe,
        settings=settings,
        devices=devices,
        overwrite=overwrite,
        time_limit_seconds=time_limit,
        checkpoint_seconds=checkpoint_every,
    )
    job.check()
    keep_freed_memory()
    load_framework()
    from bidaf_keras.training import trainer

    print(json.dumps(trainer.train(job)))


def label(
    data: Annotated[Path, Argument(help="Questions and contexts, with or without answers.")],
    output: Annotated[Path, Option(help="A JSON Lines file for `bidaf train`.")],
    teacher: Annotated[str, Option(help="A Hugging Face question-answering model or folder.")] = DEFAULT_TEACHER,
    batch_size: Annotated[int, Option(min=1)] = 16,
) -> None:
    """Add a teacher model's predictions to a data set, for distillation."""
    from bidaf_keras.training.teacher import write_labels

    write_labels(data, output, teacher, batch_size)


def download(
    names: Annotated[list[str], Argument(help="squad1, squad2 or glove.")],
    output: Annotated[Path | None, Option(help="The folder. By default the user's cache.")] = None,
) -> None:
    """Fetch SQuAD or GloVe from its official address, and print the paths."""
    from bidaf_keras.data.downloads import fetch

    for path in fetch(names, output):
        print(path)
