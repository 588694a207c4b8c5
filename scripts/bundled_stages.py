"""The training runs that make the bundled models. Each ends in a usable model."""

from typing import Any, NamedTuple

from scripts.training_data.streams import Stream


class Stage(NamedTuple):
    start: str | None  # the model folder that it continues from; a new `deep` model has none
    settings: dict[str, Any]
    steps: int
    seed: int
    streams: dict[str, Stream]
    learning_rate: float  # at its peak; it then falls to zero in a straight line
    encoder_learning_rate: float = 0.0


_STREAMS = {
    "manuals": Stream({"manuals": 6, "tables": 1}, share=42, batch_size=12, passages=3, max_context_tokens=180),
    "squad": Stream({"squad": 7, "unanswerable": 1}, share=38, batch_size=32, passages=1, max_context_tokens=260),
    "articles": Stream({"squad": 1}, share=6, batch_size=14, passages=2),
    "people": Stream({"people": 1}, share=14, batch_size=14, passages=2),
}
_MORE_SQUAD = {
    "manuals": _STREAMS["manuals"]._replace(share=36),
    "squad": Stream({"squad": 15, "unanswerable": 1}, share=54, batch_size=32, passages=1, max_context_tokens=260),
    "people": _STREAMS["people"]._replace(share=10),
}
# An encoder's time grows with its pieces, so it learns from many short passages. Every set is cut alike and a few
# passages stay whole, or it would take a passage's length as a sign of its set, and so of its answer's length.
_SHORT = {
    "manuals": Stream({"manuals": 6, "tables": 1}, share=20, batch_size=8, passages=3, max_context_tokens=110),
    "squad": Stream({"squad": 1}, share=52, batch_size=24, passages=1, max_context_tokens=110),
    "articles": Stream({"squad": 1, "people": 2}, share=16, batch_size=12, passages=2, max_context_tokens=110),
    "whole": Stream({"squad": 3, "people": 1}, share=12, batch_size=14, passages=1, max_context_tokens=320),
}

STAGES = {
    "lean-1": Stage("start", {"headings": True, "dropout": 0.1, "word_dropout": 0.1}, 4600, 1, _STREAMS, 8e-4),
    "lean-2": Stage("lean-1", {}, 1200, 2, _MORE_SQUAD, 3e-4),
    "deep-1": Stage(None, {"encoder_dropout": 0.0, "tune_encoder_from": 2}, 3100, 1, _SHORT, 1e-3, 1.5e-4),
}
