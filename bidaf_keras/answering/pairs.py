"""Questions and contexts in bulk, as lists and data frames hold them."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from bidaf_keras.answering.requests import Context, documents_of, tokenize_question
from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.collection import Collection

_log = logging.getLogger(__name__)

_COLUMNS = ["question", "context"]


class CheckedPairs:
    """Yields the pairs that can be asked. A bad one raises an error that names it, or is noted in `skipped`."""

    def __init__(self, pairs: Iterable[Any], on_error: str) -> None:
        if on_error not in ("raise", "skip"):
            raise BiDAFError(f"on_error must be 'raise' or 'skip'. Received: on_error={on_error!r}")
        self._pairs, self._skips = pairs, on_error == "skip"
        self._last_given: object = None
        self._last_prepared: Context = []
        self.skipped: list[int] = []

    def __iter__(self) -> Iterator[tuple[str, Context]]:
        for position, (name, row) in enumerate(_named_rows(self._pairs)):
            try:
                pair = self._checked(row)
            except (BiDAFError, TypeError) as error:
                if not self._skips:
                    raise type(error)(f"{name}: {error}") from None
                _log.warning("%s gets no answer: %s", name, error)
                self.skipped.append(position)
            else:
                yield pair

    def _checked(self, row: Any) -> tuple[str, Context]:
        question, context = _unpacked(row)
        for name, cell in zip(_COLUMNS, (question, context), strict=True):
            if _is_missing(cell):
                raise BiDAFError(f"The {name} is missing.")
        tokenize_question(question)
        return question, self._prepared(plain_context(context))

    def _prepared(self, context: Context) -> Context:
        """Neighbours often share a context, and a long one takes a while to prepare."""
        if isinstance(context, Collection):
            return context
        if type(context) is not type(self._last_given) or context != self._last_given:
            documents = [document or "" for document in documents_of(context)]
            self._last_given, self._last_prepared = context, documents
        return self._last_prepared


def is_table(value: Any) -> bool:
    return hasattr(value, "itertuples") and hasattr(value, "columns")


def as_list(value: Any) -> Any:
    """A pandas column or a NumPy array as a list, and anything else as it is."""
    return value.tolist() if getattr(value, "ndim", None) == 1 and hasattr(value, "tolist") else value


def plain_context(context: Any) -> Context:
    """A column of texts becomes a list, in which an empty cell is a blank text."""
    context = as_list(context)
    if isinstance(context, Sequence) and not isinstance(context, str | bytes):
        return ["" if _is_missing(text) else text for text in context]
    return context


def _named_rows(pairs: Any) -> Iterator[tuple[str, Any]]:
    if not is_table(pairs):
        return ((f"Pair {position}", row) for position, row in enumerate(pairs))
    if not set(_COLUMNS) <= set(pairs.columns):
        raise BiDAFError(
            f"A data frame needs the columns 'question' and 'context'. It has {list(pairs.columns)}. "
            "Rename two of them, or pass zip(questions, contexts)."
        )
    return ((f"Row {label!r}", row) for label, *row in pairs[_COLUMNS].itertuples(name=None))


def _unpacked(row: Any) -> tuple[Any, Any]:
    if isinstance(row, Mapping):
        if not set(_COLUMNS) <= row.keys():
            raise BiDAFError("A dict needs the keys 'question' and 'context'.")
        return row["question"], row["context"]
    cells = list(row) if isinstance(row, Iterable) and not isinstance(row, str | bytes) else [row]
    if len(cells) != len(_COLUMNS):
        raise BiDAFError("A pair must be a question and a context.")
    return cells[0], cells[1]


def _is_missing(cell: Any) -> bool:
    """An empty cell is None, NaN or pandas.NA, which is known by name so that pandas need not be installed."""
    return cell is None or (isinstance(cell, float) and math.isnan(cell)) or type(cell).__name__ == "NAType"
