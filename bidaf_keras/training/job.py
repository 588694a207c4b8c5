"""What `bidaf train` was asked to do, checked before any framework is loaded."""

import dataclasses
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from bidaf_keras.config import ADJUSTABLE_SETTINGS, REMOVABLE_PARTS, BiDAFConfig, adjust_trained
from bidaf_keras.data.negatives import DEFAULT_NEGATIVES
from bidaf_keras.data.sampling import check_shares
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.loading import open_stored
from bidaf_keras.storage.keras_file import KerasFile
from bidaf_keras.storage.layout import WEIGHTS
from bidaf_keras.storage.loading import sha256
from bidaf_keras.storage.saving import check_replaceable
from bidaf_keras.support.checks import check_names
from bidaf_keras.training.recipes import RECIPES, Recipe, split_settings
from bidaf_keras.training.run_state import CHECKPOINT, read_state

# By the checksum of their weights.
_EARLIER_BUNDLED_MODELS = {
    "a74fa8576b4c4b1d1b418d32f571b00bb27a6dc4909518f7023099529d000514": BiDAFConfig.preset("plus"),
    "3b461f89eb412db3562be20e87ead02c9e95ccc6e162a07cbc7f4d57e4630514": BiDAFConfig.preset(
        "lean", relevance=True, dropout=0.15, word_dropout=0.15
    ),
}


class Origin(NamedTuple):
    """The trained model that a run starts from."""

    config: BiDAFConfig
    weights_sha256: str | None
    is_replaced: bool = False  # it was the bundled model of an earlier release


@dataclass(frozen=True, kw_only=True)
class TrainingJob:
    data: tuple[Path, ...]
    output: Path
    shares: tuple[float, ...] = ()
    validation: Path | None = None
    encoding: str | None = None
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

    @cached_property
    def origin(self) -> Origin | None:
        if self.start_from is None:
            return None
        stored = open_stored(self.start_from)
        checksum = sha256(stored.path) if isinstance(stored, KerasFile) else stored.manifest["files"].get(WEIGHTS)
        present = Origin(stored.config, checksum)
        checkpoint = self.run_folder / CHECKPOINT
        if self.start_from != "bundled" or not checkpoint.exists():
            return present
        # A stopped run has all its weights in its checkpoint, so it can go on after the bundled model has changed.
        state = read_state(checkpoint)
        began_with = state.identity["starting_weights_sha256"]
        if not state.steps_done or began_with == checksum or began_with not in _EARLIER_BUNDLED_MODELS:
            return present
        return Origin(_EARLIER_BUNDLED_MODELS[began_with], began_with, is_replaced=True)

    def recipe(self) -> Recipe:
        name = self.recipe_name or ("finetune" if self.start_from else "adamw")
        check_names([name], RECIPES, "recipe")
        given = split_settings(self.settings)[0]
        needs_negatives = self.config().relevance and given.get("passages", 1) == 1
        defaults: dict[str, Any] = {"negatives": DEFAULT_NEGATIVES} if needs_negatives else {}
        return dataclasses.replace(RECIPES[name], **(defaults | given))

    def config(self) -> BiDAFConfig:
        changes = split_settings(self.settings)[1]
        if self.origin is None:
            default_preset = "paper" if self.recipe_name == "paper" else "plus"
            return BiDAFConfig.preset(self.preset or default_preset, **changes)
        if self.vectors:
            raise BiDAFError("--from keeps that model's words, so drop --vectors.")
        trained = self.origin.config
        return adjust_trained(trained, _preset_changes(trained, self.preset) | changes)

    def check(self) -> None:
        recipe, config = self.recipe(), self.config()
        if (recipe.negatives or recipe.passages > 1) and not (config.relevance or config.no_answer):
            raise BiDAFError("Only a model with relevance=true or no_answer=true can learn from negatives.")
        if config.encoder_only and self.vectors:
            raise BiDAFError("This model reads through its encoder alone and has no words, so drop --vectors.")
        check_shares(self.shares, len(self.data))
        check_replaceable(self.output, self.overwrite)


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
