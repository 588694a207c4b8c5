"""What `bidaf train` was asked to do, checked before any framework is loaded."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bidaf_keras import storage
from bidaf_keras.config import ADJUSTABLE_SETTINGS, BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.settings import check_names
from bidaf_keras.training.recipes import RECIPES, Recipe, split_settings


@dataclass(frozen=True, kw_only=True)
class TrainingJob:
    data: Path
    output: Path
    validation: Path | None = None
    vectors: str | None = None
    start_from: str | None = None
    preset: str | None = None
    recipe_name: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    devices: str | None = None
    overwrite: bool = False
    time_limit_seconds: float | None = None
    checkpoint_seconds: float = 120.0

    @property
    def run_folder(self) -> Path:
        """Checkpoint and logs stay outside the model folder, which appears only when it is complete."""
        output = self.output.resolve()
        return output.with_name(f"{output.name}.run")

    def recipe(self) -> Recipe:
        name = self.recipe_name or ("finetune" if self.start_from else "adamw")
        check_names([name], RECIPES, "recipe")
        return dataclasses.replace(RECIPES[name], **split_settings(self.settings)[0])

    def config(self) -> BiDAFConfig:
        changes = split_settings(self.settings)[1]
        if self.start_from is None:
            default_preset = "paper" if self.recipe_name == "paper" else "plus"
            return BiDAFConfig.preset(self.preset or default_preset, **changes)
        if self.preset or self.vectors:
            raise BiDAFError("--from keeps that model's architecture and words, so drop --preset and --vectors.")
        check_names(changes, ADJUSTABLE_SETTINGS, "setting for a trained model")
        return dataclasses.replace(storage.StoredModel.open(self.start_from).config, **changes)

    def check(self) -> None:
        self.recipe()
        self.config()
        storage.check_replaceable(self.output, self.overwrite)
