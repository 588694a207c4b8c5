"""The model's settings and presets."""

from dataclasses import dataclass
from typing import Any, Literal

from bidaf_keras.settings import check, check_names, check_range, check_types, setting_names
from bidaf_keras.text.tokens import BYTES_PER_TOKEN

PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    # After Clark and Gardner (2018) and Chen et al. (2017).
    "plus": {
        "char_embedding_size": 16,
        "word_size": 300,
        "word_dropout": 0.2,
        "match_features": True,
        "fusion": "dense",
        "self_attention": True,
    },
}

# The settings that may differ from those that a model's weights were trained with.
ADJUSTABLE_SETTINGS = ("dropout", "word_dropout", "max_answer_tokens", "no_answer")


@dataclass(frozen=True, kw_only=True)
class BiDAFConfig:
    """The architecture. The defaults are those of Seo et al. (2017); docs/model.md describes each."""

    hidden_size: int = 100
    use_chars: bool = True
    char_embedding_size: int = 8
    char_filters: int = 100
    char_width: int = 5
    char_pooling: Literal["max", "mean"] = "max"
    use_words: bool = True
    word_size: int = 100  # of a trained table; a vocabulary's own vectors keep their width
    match_features: bool = False
    highway_layers: int = 2
    highway_activation: Literal["relu", "tanh"] = "relu"
    similarity: Literal["trilinear", "dot"] = "trilinear"
    context_to_query: bool = True
    query_to_context: bool = True
    fusion: Literal["concat", "dense"] = "concat"
    self_attention: bool = False
    no_answer: bool = False
    dropout: float = 0.2
    word_dropout: float = 0.0
    max_answer_tokens: int = 17

    def __post_init__(self) -> None:
        check_types(self)
        sizes = ["hidden_size", "char_embedding_size", "char_filters", "word_size", "max_answer_tokens"]
        check_range(self, sizes, 1)
        check_range(self, ["highway_layers"], 0)
        check_range(self, ["char_width"], 1, BYTES_PER_TOKEN + 1)
        check_range(self, ["dropout", "word_dropout"], 0, 1)
        check(self, ["use_chars", "use_words"], self.use_chars or self.use_words, "true")

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "BiDAFConfig":
        """The `paper` or `plus` architecture, with any settings changed."""
        check_names([name], PRESETS, "preset")
        check_names(changes, setting_names(cls))
        return cls(**(PRESETS[name] | changes))
