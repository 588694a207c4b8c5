"""Checks that the exports give the Keras model's logits and answers."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np

from bidaf_keras.answering.decoding import best_span
from bidaf_keras.answering.prediction import problem
from bidaf_keras.backend import outside_strategy, true_float32
from bidaf_keras.data.examples import Example
from bidaf_keras.documents.literals import with_whole_numbers
from bidaf_keras.errors import BiDAFError
from bidaf_keras.layers import tensorflow_cpu
from bidaf_keras.publishing.parity_inputs import AWKWARD_PAIRS, ORDINARY_PAIRS
from bidaf_keras.publishing.settings import ParitySettings
from bidaf_keras.runtimes.batching import length_batches, run_batches
from bidaf_keras.runtimes.keras_runtime import KerasRuntime
from bidaf_keras.runtimes.onnx_runtime import OnnxRuntime
from bidaf_keras.runtimes.runtime import Logits, Pair, Runtime
from bidaf_keras.runtimes.saved_model_runtime import SavedModelRuntime
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.text.limits import MAX_SERVED_CONTEXT_TOKENS, MAX_SERVED_TEXT_BYTES
from bidaf_keras.text.tokens import Tokenized, replace_surrogates

_log = logging.getLogger(__name__)

_BATCH_SIZES = (1, 3, 16)


@dataclass(frozen=True)
class Comparison:
    """One export against Keras. `max_difference` is None where only answers come out, or no logits fit."""

    runtime: str
    batch_size: int
    questions: int
    max_difference: float | None
    equal_answers: float
    passed: bool


def find_exports(folder: Path) -> list[StoredModel]:
    """Both exports in a folder from `bidaf export`, or the one that `folder` is."""
    parts = [part for part in (folder / "onnx", folder / "saved_model") if part.is_dir()]
    return [StoredModel.open(part) for part in parts or [folder]]


@outside_strategy
def check_parity(
    data: ModelData, exports: Sequence[StoredModel], examples: Sequence[Example], settings: ParitySettings
) -> list[Comparison]:
    pairs = _pairs(examples, settings.limit)
    _log.info(f"Comparing with Keras on {len(pairs):,} questions.")
    # TensorFlow stays on the CPU. A GPU's rounding would move the logits by more than the tolerance.
    with tensorflow_cpu.forced(), true_float32():
        reference = _Reference(data, pairs, settings.tolerance)
        return _compare(data, exports, reference, settings)


def _pairs(examples: Sequence[Example], limit: int) -> list[Pair]:
    """The built-in questions, and up to `limit` of the user's, taken evenly from all over their data."""
    pairs = [(Tokenized.of(question), Tokenized.of(context)) for question, context in ORDINARY_PAIRS + AWKWARD_PAIRS]
    usable = [example for example in examples if not problem(example)]
    stride = max(1, len(usable) // limit)
    for example in usable[::stride][:limit]:
        pairs.append((Tokenized.of(replace_surrogates(example.question)), _one_passage(example.context)))
    return pairs


def _compare(
    data: ModelData, exports: Sequence[StoredModel], reference: "_Reference", settings: ParitySettings
) -> list[Comparison]:
    results = []
    for stored in exports:
        # Format 1 could record a word_size that was not the width of the frozen vectors.
        if replace(stored.config, word_size=data.config.word_size) != data.config:
            raise BiDAFError(f"{stored.folder} was exported from a model with other settings. Name it with --model.")
        if stored.kind == "saved_model":
            served = SavedModelRuntime(stored)
            results += [reference.compare_logits("saved_model", served, size) for size in _BATCH_SIZES]
            results.append(reference.compare_served_answers(served, _BATCH_SIZES[-1]))
        else:
            runtime, is_int8 = OnnxRuntime(stored, settings.provider), stored.manifest.get("int8")
            name, agreement = ("onnx int8", settings.min_int8_agreement) if is_int8 else ("onnx", None)
            results += [reference.compare_logits(name, runtime, size, agreement) for size in _BATCH_SIZES]
    return results


def _one_passage(context: str) -> Tokenized:
    """As much of the context as the SavedModel reads."""
    most_characters = MAX_SERVED_TEXT_BYTES // 4  # a character has up to four bytes
    content = Tokenized.of(replace_surrogates(context.lstrip()[:most_characters]))
    if not content.tokens:
        return Tokenized.of(".")
    _, end = content.offsets[:MAX_SERVED_CONTEXT_TOKENS][-1]
    return Tokenized.of(content.text[:end])


def _in_batches(run: Callable[[list[Pair]], Sequence], pairs: list[Pair], size: int) -> list:
    # Unlike lengths may share a batch, so that padding is put to the test.
    return run_batches(run, pairs, length_batches(pairs, max_rows=size, min_fill=0))


class _Reference:
    """Keras's logits for the pairs. Answers are compared as (first token, last token), or None for none."""

    def __init__(self, data: ModelData, pairs: list[Pair], tolerance: float) -> None:
        self._config, self._pairs, self._tolerance = data.config, pairs, tolerance
        self._logits: list[Logits] = _in_batches(KerasRuntime(data).logits, pairs, 8)

    def compare_logits(self, name: str, runtime: Runtime, size: int, min_agreement: float | None = None) -> Comparison:
        logits = _in_batches(runtime.logits, self._pairs, size)
        both = zip(logits, self._logits, strict=True)
        difference = float(np.max([np.abs(np.subtract(ours, theirs)).max() for ours, theirs in both]))
        if not np.isfinite(difference):
            return Comparison(name, size, len(logits), None, 0.0, False)
        share = self._share_equal([self._best(one) for one in logits])
        is_exact = share == 1 and difference <= self._tolerance
        passed = is_exact if min_agreement is None else share >= min_agreement
        return Comparison(name, size, len(logits), difference, share, passed)

    def compare_served_answers(self, runtime: SavedModelRuntime, size: int) -> Comparison:
        def answers(pairs: list[Pair]) -> list[tuple[str, int, int]]:
            questions = [question.text for question, _ in pairs]
            contexts = [context.text for _, context in pairs]
            outputs = runtime.run_signature("serving_default", questions, contexts)
            return list(zip(outputs["answer"], outputs["start"].tolist(), outputs["end"].tolist(), strict=True))

        spans = []
        for (_, context), logits, answer in zip(
            self._pairs, self._logits, _in_batches(answers, self._pairs, size), strict=True
        ):
            spans.append(max(_token_spans(context, *answer), key=partial(self._rating, logits=logits)))
        share = self._share_equal(spans)
        return Comparison("saved_model answers", size, len(self._pairs), None, share, share == 1)

    def _best(self, logits: Logits) -> tuple[int, int] | None:
        span = best_span(*logits, self._config.max_answer_tokens)
        return None if self._config.no_answer and span.logit <= 0 else (span.start, span.end)

    def _rating(self, span: tuple[int, int] | None, logits: Logits) -> float:
        if span is None:
            return 0.0 if self._config.no_answer else -np.inf
        is_allowed = 0 <= span[0] <= span[1] < span[0] + self._config.max_answer_tokens
        return float(logits[0][span[0]] + logits[1][span[1]]) if is_allowed else -np.inf

    def _share_equal(self, spans: list[tuple[int, int] | None]) -> float:
        """An answer that Keras rates as high as its own, within the tolerance, is a tie and counts."""
        both = zip(spans, self._logits, strict=True)
        gaps = [self._rating(self._best(logits), logits) - self._rating(span, logits) for span, logits in both]
        return float(np.mean(np.array(gaps) <= 4 * self._tolerance))  # two spans have four logits


def _token_spans(context: Tokenized, answer: str, start: int, end: int) -> list[tuple[int, int] | None]:
    """The spans of tokens that give a served answer once their numbers are whole, or (-1, -1) if none does."""
    if not answer and start == end == 0:
        return [None]
    offsets = context.offsets.tolist()
    inside = [token for token, (first, last) in enumerate(offsets) if start <= first and last <= end]
    spans: list[tuple[int, int] | None] = [
        (first, last)
        for first, last in combinations_with_replacement(inside, 2)
        if with_whole_numbers(context.text, offsets[first][0], offsets[last][1]) == (start, end)
    ]
    return spans if spans and context.text[start:end] == answer else [(-1, -1)]
