"""The model's settings and presets."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.checks import check, check_names, check_range, check_types, setting_names

# What every model's inputs have in common.
BYTES_PER_TOKEN = 16
PIECES_PER_TOKEN = 16
PADDING_ID = 0
UNKNOWN_ID = 1
FIRST_WORD_ID = 2

# After Clark and Gardner (2018) and Chen et al. (2017).
_PLUS = {
    "char_embedding_size": 16,
    "word_size": 300,
    "word_dropout": 0.2,
    "match_features": True,
    "fusion": "dense",
    "self_attention": True,
}
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    "plus": _PLUS,
    "lean": _PLUS | {"end_lstm": False, "max_answer_tokens": 60},
    "deep": {
        "encoder": "cross-encoder/ms-marco-MiniLM-L6-v2",
        "encoder_only": True,
        "fusion": "dense",
        "end_lstm": False,
        "relevance": True,
        "headings": True,
        "dropout": 0.1,
        "max_answer_tokens": 60,
    },
}

# The settings that may differ from those that a model's weights were trained with.
ADJUSTABLE_SETTINGS = (
    "dropout",
    "word_dropout",
    "max_answer_tokens",
    "no_answer",
    "relevance",
    "headings",
    "encoder",
    "tune_encoder",
    "tune_encoder_from",
    "encoder_dropout",
)
# The parts that a trained model can lose. The weights that remain keep their names and shapes.
REMOVABLE_PARTS = ("end_lstm", "self_attention", "highway_layers")
# The changes after which logits mean something else, so that a calibration no longer holds.
RESCALING_SETTINGS = ("no_answer", "relevance", "headings", "encoder", *REMOVABLE_PARTS)


@dataclass(frozen=True, kw_only=True)
class BiDAFConfig:
    """The architecture. The defaults are those of Seo et al. (2017); docs/model.md describes each.

    >>> BiDAFConfig.preset("lean", hidden_size=64).end_lstm
    False
    """

    hidden_size: int = 100
    use_chars: bool = True
    char_encoder: Literal["cnn", "lstm"] = "cnn"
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
    end_lstm: bool = True
    no_answer: bool = False
    relevance: bool = False
    headings: bool = False  # a passage is read after a line `page > heading`; the network itself is the same
    dropout: float = 0.2
    word_dropout: float = 0.0
    max_answer_tokens: int = 17
    encoder: str = ""  # the hub name or the folder of a BERT model
    encoder_only: bool = False  # it replaces the characters, the words, the highway network and the contextual LSTM
    tune_encoder: bool = True
    tune_encoder_from: int = 1  # the lowest layer that is trained; 0 is the embeddings
    encoder_dropout: float = 0.1

    def __post_init__(self) -> None:
        check_types(self)
        sizes = ["hidden_size", "char_embedding_size", "char_filters", "word_size", "max_answer_tokens"]
        check_range(self, sizes, 1)
        check_range(self, ["highway_layers", "tune_encoder_from"], 0)
        check_range(self, ["char_width"], 1, BYTES_PER_TOKEN + 1)
        check_range(self, ["dropout", "word_dropout", "encoder_dropout"], 0, 1)
        check(self, ["encoder"], bool(self.encoder) or not self.encoder_only, "named, since encoder_only is set")
        check(self, ["use_chars", "use_words"], self.use_chars or self.use_words, "true")
        if self.char_encoder == "lstm":
            check(self, ["char_filters"], self.char_filters % 2 == 0, "even, since each direction gives half")

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "BiDAFConfig":
        """The `paper`, `plus`, `lean` or `deep` architecture, with any settings changed."""
        check_names([name], PRESETS, "preset")
        check_names(changes, setting_names(cls))
        return cls(**(PRESETS[name] | changes))


def trains_piece_table(config: BiDAFConfig) -> bool:
    return config.tune_encoder and config.tune_encoder_from == 0


def adjust_trained(config: BiDAFConfig, changes: dict[str, Any]) -> BiDAFConfig:
    """`config` with `changes`, which must be ones that weights trained with `config` can serve."""
    check_names(changes, [*ADJUSTABLE_SETTINGS, *REMOVABLE_PARTS], "setting for a trained model")
    adjusted = replace(config, **changes)
    if config.encoder and adjusted.encoder != config.encoder:
        raise BiDAFError(f"The model was trained with the encoder {config.encoder}, which it cannot lose or change.")
    for part in REMOVABLE_PARTS:
        trained, wanted = getattr(config, part), getattr(adjusted, part)
        if wanted > trained:
            raise BiDAFError(f"The model was trained with {part}={trained}, so it has no weights for {part}={wanted}.")
    if config.self_attention and not adjusted.self_attention and config.fusion != "dense":
        raise BiDAFError("Without dense fusion, self-attention sets the width of the next layer, so it must stay.")
    return adjusted
