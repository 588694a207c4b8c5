"""How to train, as opposed to what: optimizer, schedule and batches."""

import json
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from bidaf_keras.config import BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.checks import check, check_names, check_range, check_types, setting_names
from bidaf_keras.support.files import MEGABYTE, read_text
from bidaf_keras.text.vocabulary import DEFAULT_SIZE


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The defaults are the `adamw` recipe. docs/training.md describes each setting."""

    optimizer: Literal["adamw", "adadelta"] = "adamw"
    learning_rate: float = 3e-3
    encoder_learning_rate: float = 5e-5
    schedule: Literal["cosine", "constant"] = "cosine"
    warmup: float = 0.04
    weight_decay: float = 0.05
    clip_norm: float = 5.0
    average_decay: float = 0.999
    batch_size: int = 128
    epochs: int = 12
    epoch_examples: int = 0  # 0 for as many as the data has
    max_context_tokens: int = 400
    max_question_tokens: int = 32
    vocabulary_size: int = DEFAULT_SIZE
    augment: float = 0.0
    negatives: float = 0.0
    passages: int = 1
    teacher_weight: float = 0.7
    temperature: float = 2.0
    precision: Literal["float32", "mixed_float16", "mixed_bfloat16"] = "float32"
    seed: int = 0

    def __post_init__(self) -> None:
        check_types(self)
        counts = ["batch_size", "epochs", "max_context_tokens", "max_question_tokens", "vocabulary_size", "passages"]
        check_range(self, counts, 1)
        check_range(self, ["weight_decay", "clip_norm", "epoch_examples"], 0)
        check_range(self, ["seed"], 0, 2**32)
        check_range(self, ["warmup", "average_decay"], 0, 1)
        for name in ("learning_rate", "encoder_learning_rate", "temperature"):
            check(self, [name], getattr(self, name) > 0, "above 0")
        for name in ("augment", "negatives", "teacher_weight"):
            check(self, [name], 0 <= getattr(self, name) <= 1, "between 0 and 1")


RECIPES = {
    # Seo et al. (2017), section 4.
    "paper": Recipe(optimizer="adadelta", learning_rate=0.5, schedule="constant", weight_decay=0, batch_size=60),
    "adamw": Recipe(),
    "distilled": Recipe(learning_rate=4e-3, weight_decay=0.1, batch_size=256, epochs=27),
    "finetune": Recipe(learning_rate=1e-3, weight_decay=0.01, warmup=0.1, batch_size=32, epochs=3),
}


def split_settings(settings: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Sort settings into the recipe's and the model's."""
    in_recipe = setting_names(Recipe)
    check_names(settings, [*in_recipe, *setting_names(BiDAFConfig)])
    return (
        {name: value for name, value in settings.items() if name in in_recipe},
        {name: value for name, value in settings.items() if name not in in_recipe},
    )


def read_settings(path: Path) -> dict[str, Any]:
    """A flat TOML or JSON file of settings."""
    text = read_text(path, MEGABYTE)
    try:
        settings = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except ValueError as error:
        raise BiDAFError(f"{path} is not valid TOML or JSON: {error}") from None
    return {name.replace("-", "_"): value for name, value in settings.items()}


def parse_setting(assignment: str) -> tuple[str, Any]:
    """NAME=VALUE from the command line."""
    name, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise BiDAFError(f"A setting is written NAME=VALUE. Received: {assignment!r}")
    name = name.replace("-", "_")
    if value.lower() in ("true", "false"):
        return name, value.lower() == "true"
    for number_type in (int, float):
        with suppress(ValueError):
            return name, number_type(value)
    return name, value
