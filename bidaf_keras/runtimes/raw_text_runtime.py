"""What the SavedModel's two clients, local and remote, have in common."""

import json
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from bidaf_keras.config import BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.runtime import Logits, Pair, Runtime
from bidaf_keras.storage.layout import check_version
from bidaf_keras.storage.model_data import checked_calibration
from bidaf_keras.text.limits import MAX_SERVED_TEXT_BYTES
from bidaf_keras.text.pieces import MAX_WORD_CHARACTERS
from bidaf_keras.text.tokens import Tokenized, replace_surrogates

# Longer than any word with a vector. The model sees only 16 bytes of a token, so cutting one loses nothing.
_MAX_TOKEN_CHARACTERS = 64
_MAX_ENCODED_TOKEN_CHARACTERS = 2 * MAX_WORD_CHARACTERS  # to an encoder, such a word is unknown, cut or not
_HIGHEST_PADDING_LOGIT = -1e4


class RawTextRuntime(Runtime):
    """Uses the `logits` signature. Subclasses call `_read_settings` once they can `_call` it."""

    name: str
    _settings: str | None = None  # as the model last gave them

    @abstractmethod
    def _call(self, questions: list[str], contexts: list[str]) -> dict[str, Any]:
        """The signature's outputs, with text as `str`."""

    def _read_settings(self) -> None:
        try:
            self._follow_settings(self._call(["?"], ["."])["settings"][0])
        except KeyError:  # a SavedModel without that signature or output
            raise self._not_an_export() from None

    def _follow_settings(self, text: Any) -> None:
        """Every reply carries the model's settings, because a server may move to another version at any time."""
        if isinstance(text, str) and text == self._settings:
            return
        try:
            settings = json.loads(text)
            check_version(settings["format_version"], self.name)
            config = BiDAFConfig(**settings["config"])
            calibration = checked_calibration(settings["calibration"], self.name)
        except BiDAFError:
            raise
        except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
            raise self._not_an_export() from None
        self.config, self.calibration, self._settings = config, calibration, text

    def _not_an_export(self) -> BiDAFError:
        return BiDAFError(f"{self.name} is not a model written by `bidaf export`.")

    def logits(self, pairs: Sequence[Pair]) -> list[Logits]:
        most = _MAX_ENCODED_TOKEN_CHARACTERS if self.config.encoder else _MAX_TOKEN_CHARACTERS
        questions = [_compact(question, most) for question, _ in pairs]
        outputs = self._call(questions, [_compact(context, most) for _, context in pairs])
        self._follow_settings(outputs["settings"][0])
        lengths = [len(context.tokens) for _, context in pairs]
        results = []
        for row, length in enumerate(lengths):
            status, tokens_read = outputs["status"][row], outputs["length"][row]
            if status != "ok" or tokens_read != length:
                raise BiDAFError(
                    f"{self.name} read {tokens_read!s:.20} tokens of a passage of {length} (status {status!s:.40})."
                )
            start = self._checked_logits(outputs["start_logits"][row], length, max(lengths))
            end = self._checked_logits(outputs["end_logits"][row], length, max(lengths))
            results.append((start, end))
        return results

    def _checked_logits(self, values: Any, length: int, batch_width: int) -> np.ndarray:
        is_list_of_numbers = isinstance(values, list) and set(map(type, values)) <= {int, float}
        if is_list_of_numbers or isinstance(values, np.ndarray):
            with np.errstate(over="ignore"), suppress(OverflowError):
                logits = np.asarray(values, np.float32)
                # A server that batches several callers pads each row to the longest of them all.
                rest_is_padding = (logits[batch_width:] <= _HIGHEST_PADDING_LOGIT).all()
                if len(logits) >= length and rest_is_padding and np.isfinite(logits[:length]).all():
                    return logits[:length]
        raise BiDAFError(f"{self.name} did not give one finite logit for each of a passage's {length} tokens.")


def _compact(content: Tokenized, max_token_characters: int) -> str:
    """A text with the same tokens that fits the signature's size limit."""
    if len(content.text) * 4 <= MAX_SERVED_TEXT_BYTES:
        return replace_surrogates(content.text)
    spans = content.offsets.tolist()
    tokens = (content.text[start:end][:max_token_characters] for start, end in spans)
    return replace_surrogates(" ".join(tokens))
