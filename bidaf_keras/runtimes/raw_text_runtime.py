"""What the SavedModel's two clients, local and remote, have in common."""

import json
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from bidaf_keras.config import BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.runtime import Logits, Pair, Runtime
from bidaf_keras.storage.layout import check_version
from bidaf_keras.storage.model_data import checked_calibration
from bidaf_keras.text.limits import MAX_SERVED_TEXT_BYTES
from bidaf_keras.text.tokens import Tokenized, replace_surrogates

# Longer than any word with a vector. The model sees only 16 bytes of a token, so cutting one loses nothing.
_MAX_TOKEN_CHARACTERS = 64


class RawTextRuntime(Runtime):
    """Uses the `logits` signature. Subclasses call `_read_settings` once they can `_call` it."""

    name: str

    @abstractmethod
    def _call(self, questions: list[str], contexts: list[str]) -> dict[str, Any]:
        """The signature's outputs, with text as `str`."""

    def _read_settings(self) -> None:
        try:
            settings = json.loads(self._call(["?"], ["."])["settings"][0])
            check_version(settings["format_version"], self.name)
            self.config = BiDAFConfig(**settings["config"])
            self.calibration = checked_calibration(settings["calibration"], self.name)
        except (KeyError, IndexError, TypeError, json.JSONDecodeError):
            raise BiDAFError(f"{self.name} is not a model written by `bidaf export`.") from None

    def logits(self, pairs: Sequence[Pair]) -> list[Logits]:
        outputs = self._call([_compact(question) for question, _ in pairs], [_compact(context) for _, context in pairs])
        results = []
        for row, (_, context) in enumerate(pairs):
            status, length = outputs["status"][row], int(outputs["length"][row])
            if status != "ok" or length != len(context.tokens):
                raise BiDAFError(
                    f"{self.name} read {length} tokens of a passage of {len(context.tokens)} (status {status})."
                )
            start, end = (
                np.asarray(outputs[name][row], np.float32)[:length] for name in ("start_logits", "end_logits")
            )
            results.append((start, end))
        return results


def _compact(content: Tokenized) -> str:
    """A text with the same tokens that always fits the signature's size limit."""
    if len(content.text) * 4 <= MAX_SERVED_TEXT_BYTES:
        return replace_surrogates(content.text)
    spans = content.offsets.tolist()
    tokens = (content.text[start : min(end, start + _MAX_TOKEN_CHARACTERS)] for start, end in spans)
    return replace_surrogates(" ".join(tokens))
