"""Trains one of the two bundled models with `bidaf train`. Stop it at any time: the same command resumes.

DATA is the folder of public data (docs/results.md). WORK has the files of scripts.training_data, and the folder
`start` with the model that `lean` continues from. It gets the trained model. Further options go to `bidaf train`.
"""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import question_sets
from bidaf_keras.cli import app
from bidaf_keras.cli.process import user_errors
from bidaf_keras.data.records import to_record

_UNANSWERABLE = "squad/train-v2.0-unanswerable.json.gz"
_VALIDATION_STRIDE = 4
_COMMON_SETTINGS = {"epochs": 4, "max_context_tokens": 240, "augment": 0.2, "weight_decay": 0.02, "dropout": 0.1}


class Run(NamedTuple):
    shares: dict[str, int]  # each set's percentage of an epoch
    settings: dict[str, Any]


RUNS = {
    "lean": Run(
        {"generated": 42, "manuals": 8, "tables": 3, "squad": 27, "people": 12, "unanswerable": 8},
        {
            "epoch_examples": 300_000,
            "batch_size": 256,
            "passages": 4,
            "learning_rate": 2.5e-3,
            "headings": True,
            "word_dropout": 0.1,
        },
    ),
    "deep": Run(
        {"generated": 40, "manuals": 7, "tables": 2, "squad": 32, "people": 12, "unanswerable": 7},
        {
            "epoch_examples": 200_000,
            "batch_size": 160,
            "passages": 3,
            "learning_rate": 1e-3,
            "encoder_learning_rate": 1.5e-4,
            "precision": "mixed_bfloat16",
        },
    ),
}


def write_validation(data: Path, path: Path) -> None:
    """A sample of the part of SQuAD's dev set that is for tuning."""
    examples = question_sets.squad(data).tuning[::_VALIDATION_STRIDE]
    path.write_text("".join(json.dumps(to_record(example)) + "\n" for example in examples), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", choices=RUNS)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    arguments, further_options = parser.parse_known_args()
    name, data, work = arguments.model, arguments.data, arguments.work

    run = RUNS[name]
    validation = work / f"{name}-validation.jsonl"
    write_validation(data, validation)
    options = [
        *(data / _UNANSWERABLE if one == "unanswerable" else work / f"{one}.json" for one in run.shares),
        *(f"--share={share}" for share in run.shares.values()),
        *(f"--set={setting}={value}" for setting, value in (_COMMON_SETTINGS | run.settings).items()),
        *(("--from", work / "start") if name == "lean" else ("--preset", name)),
        *("--recipe", "adamw", "--validation", validation, "--output", work / name),
    ]
    with user_errors():
        app(["train", *map(str, options), *further_options], standalone_mode=False)


if __name__ == "__main__":
    main()
