"""What `bidaf train` was asked to do, checked before any framework is loaded."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bidaf_keras import storage
from bidaf_keras.config import ADJUSTABLE_SETTINGS, REMOVABLE_PARTS, BiDAFConfig, adjust_trained
from bidaf_keras.data.negatives import DEFAULT_NEGATIVES
from bidaf_keras.data.sampling import check_shares
from bidaf_keras.errors import BiDAFError
from bidaf_keras.settings import check_names
from bidaf_keras.training.recipes import RECIPES, Recipe, split_settings


@dataclass(frozen=True, kw_only=True)
class TrainingJob:
    data: tuple[Path, ...]
    output: Path
    shares: tuple[float, ...] = ()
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
        defaults = {"negatives": DEFAULT_NEGATIVES} if self.config().relevance else {}
        return dataclasses.replace(RECIPES[name], **(defaults | split_settings(self.settings)[0]))

    def config(self) -> BiDAFConfig:
        changes = split_settings(self.settings)[1]
        if self.start_from is None:
            default_preset = "paper" if self.recipe_name == "paper" else "plus"
            return BiDAFConfig.preset(self.preset or default_preset, **changes)
        if self.vectors:
            raise BiDAFError("--from keeps that model's words, so drop --vectors.")
        trained = storage.StoredModel.open(self.start_from).config
        return adjust_trained(trained, _preset_changes(trained, self.preset) | changes)

    def check(self) -> None:
        recipe, config = self.recipe(), self.config()
        if recipe.negatives and not (config.relevance or config.no_answer):
            raise BiDAFError("Only a model with relevance=true or no_answer=true can learn from negatives.")
        check_shares(self.shares, len(self.data))
        storage.check_replaceable(self.output, self.overwrite)


def _preset_changes(trained: BiDAFConfig, preset: str | None) -> dict[str, Any]:
    """What must change for a trained model to have a preset's architecture."""
    if preset is None:
        return {}
    wanted = dataclasses.asdict(BiDAFConfig.preset(preset))
    changeable = {*ADJUSTABLE_SETTINGS, *REMOVABLE_PARTS, "word_size"}  # the words stay the model's own
    fixed = [name for name, value in wanted.items() if name not in changeable and value != getattr(trained, name)]
    if fixed:
        raise BiDAFError(f"--from can only take parts away, and --preset {preset} differs in {', '.join(fixed)}.")
    return {name: wanted[name] for name in (*REMOVABLE_PARTS, "max_answer_tokens")}
