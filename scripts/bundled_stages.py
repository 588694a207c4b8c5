"""The training runs that make the bundled model. Each ends in a usable model, and resumes if it is stopped."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SQUAD = "squad/train-v1.1-labelled.jsonl"

_COMMON_SETTINGS = {"epochs": 1, "warmup": 0.04, "dropout": 0.1, "word_dropout": 0.1, "max_context_tokens": 320}


@dataclass(frozen=True)
class Stage:
    name: str
    examples: dict[str, int]  # how many to draw from each data file; negatives come on top
    settings: dict[str, Any]


STAGES = [
    # Mends what is lost with the end's BiLSTM.
    Stage("1-lean", {SQUAD: 24_000}, {"learning_rate": 1e-3, "seed": 1}),
    # Teaches wrong passages, typed questions and other kinds of text.
    Stage(
        "2-relevance",
        {
            SQUAD: 87_600,
            "squad/train-v2.0-unanswerable.json.gz": 26_000,
            "more/nq-train.json.gz": 6_400,
            "more/tydiqa-train.json.gz": 7_400,
            "more/fairytaleqa-train.json.gz": 4_500,
            "more/sleepqa-train.json.gz": 3_300,
            "more/selqa-train.json.gz": 3_500,
            "more/tweetqa-train.json.gz": 2_000,
        },
        {"learning_rate": 1.2e-3, "relevance": True, "negatives": 0.4, "augment": 0.3, "seed": 2},
    ),
    # Larger batches and more dropout win back accuracy on SQuAD.
    Stage(
        "3-settling",
        {
            SQUAD: 140_000,
            "squad/train-v2.0-unanswerable.json.gz": 43_400,
            "more/nq-train.json.gz": 4_300,
            "more/tydiqa-train.json.gz": 3_700,
            "more/fairytaleqa-train.json.gz": 3_000,
            "more/sleepqa-train.json.gz": 2_000,
            "more/selqa-train.json.gz": 2_400,
            "more/tweetqa-train.json.gz": 1_200,
        },
        {
            "learning_rate": 1.2e-3,
            "batch_size": 128,
            "dropout": 0.15,
            "word_dropout": 0.15,
            "relevance": True,
            "negatives": 0.2,
            "augment": 0.2,
            "seed": 3,
        },
    ),
]
# Each stage's share of the final weights, the last stage first. An earlier one gives back what later ones forget.
AVERAGE = {"3-settling": 0.75, "1-lean": 0.25}


def bidaf(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "bidaf_keras", *map(str, arguments)], check=True)


def train_stage(stage: Stage, data: Path, start: Path, output: Path) -> None:
    """Does nothing if `output` is there already."""
    if output.exists():
        return
    settings = _COMMON_SETTINGS | stage.settings | {"epoch_examples": sum(stage.examples.values())}
    bidaf(
        "train",
        *(data / name for name in stage.examples),
        *(f"--share={count}" for count in stage.examples.values()),
        *(f"--set={name}={value}" for name, value in settings.items()),
        *("--from", start, "--preset", "lean", "--output", output),
    )
    if not output.exists():
        raise SystemExit(f"Stage {stage.name} was stopped. The same command resumes it.")
