"""A pretrained encoder as plain data."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import numpy as np

from bidaf_keras.storage.word_table import WordTable
from bidaf_keras.support.checks import check, check_range, check_types

# The encoder's weights are stored under names that start with this.
ENCODER_PREFIX = "encoder/"
TRAINED_PIECE_TABLE = f"{ENCODER_PREFIX}pieces/table"


@dataclass(frozen=True, kw_only=True)
class EncoderSettings:
    """What a BERT checkpoint fixes: its sizes, and how it splits words."""

    layers: int
    width: int
    heads: int
    inner_width: int  # of the feed-forward step
    positions: int
    epsilon: float = 1e-12  # of layer normalisation
    activation: Literal["gelu", "gelu_tanh", "relu"] = "gelu"
    ranks: bool = False  # it has a head that scores a whole pair, as a cross-encoder does
    lower_case: bool = True
    strip_accents: bool = True

    def __post_init__(self) -> None:
        check_types(self)
        check_range(self, ["layers", "width", "heads", "inner_width"], 1)
        check_range(self, ["positions"], 8)
        check(self, ["width"], self.width % self.heads == 0, "a multiple of the number of heads")


@dataclass(frozen=True)
class Encoder:
    settings: EncoderSettings
    pieces: tuple[str, ...]  # in id order; 0 is padding
    table: WordTable | None = None  # the pieces' vectors, if they are frozen
    weights: dict[str, np.ndarray] = field(default_factory=dict)  # what a new model's encoder starts from

    def with_frozen_table(self) -> "Encoder":
        if TRAINED_PIECE_TABLE not in self.weights:
            return self
        weights = dict(self.weights)
        return replace(self, table=WordTable.of(weights.pop(TRAINED_PIECE_TABLE)), weights=weights)

    def with_trained_table(self) -> "Encoder":
        if self.table is None:
            return self
        return replace(self, table=None, weights=self.weights | {TRAINED_PIECE_TABLE: self.table.vectors()})

    def description(self) -> dict[str, Any]:
        """All but the weights, for JSON. `Encoder.described` reads it."""
        return {"settings": asdict(self.settings), "pieces": "\n".join(self.pieces)}

    @classmethod
    def described(cls, description: dict[str, Any]) -> "Encoder":
        return cls(EncoderSettings(**description["settings"]), tuple(description["pieces"].split("\n")))


def encoder_weights(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: value for name, value in weights.items() if name.startswith(ENCODER_PREFIX)}
