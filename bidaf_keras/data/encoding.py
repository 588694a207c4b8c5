"""Turns examples into token ids and labels, compactly enough to hold a large data set."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bidaf_keras.data.alignment import locate_answer
from bidaf_keras.data.examples import Example, TeacherLabels
from bidaf_keras.text.features import TokenIds, token_ids
from bidaf_keras.text.tokens import char_ids, is_blank, lower, tokenize
from bidaf_keras.text.vocabulary import Vocabulary

NO_ANSWER = -1
NO_LABEL = -2
NO_SCORE = -1e9
TEACHER_SLOTS = 20
UNANSWERABLE = "unanswerable, and the model has no no_answer setting"


class _Context(NamedTuple):
    number: int
    spellings: np.ndarray  # (tokens,) rows of the table of distinct tokens
    offsets: np.ndarray  # (tokens, 2)


class EncodedContext(NamedTuple):
    title: str
    spellings: np.ndarray


class EncodedExample(NamedTuple):
    question: str
    answers: tuple[str, ...]
    context: int  # its place in `EncodedExamples.contexts`
    window_start: int  # where in that context `spellings` begin
    spellings: np.ndarray
    start: int  # a token index, NO_ANSWER or NO_LABEL
    end: int  # inclusive
    teacher: np.ndarray | None  # (2, 2 * TEACHER_SLOTS): token indices, then logits
    negatives: tuple[np.ndarray, ...] = ()  # the spellings of each wrong passage
    passage_scores: tuple[float, ...] = ()  # a teacher's, for its own passage and then for those


class _Unusable(Exception):
    """Its message is the cause."""


class EncodedExamples:
    """The usable examples, with counts by cause of those that were repaired or skipped.

    Each distinct context is tokenised once, and each distinct token's ids are stored once.
    """

    def __init__(
        self,
        examples: Iterable[Example],
        vocabulary: Vocabulary,
        max_context_tokens: int,
        no_answer: bool,
        keep_negatives: bool = False,
    ) -> None:
        self._max_tokens = max_context_tokens
        self._no_answer = no_answer
        self.repaired: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.examples: list[EncodedExample] = []
        self.contexts: list[EncodedContext] = []

        spellings: dict[str, int] = {}
        contexts: dict[str, _Context] = {}

        def encoded_once(text: str, title: str) -> _Context:
            if text not in contexts:
                tokens, offsets = tokenize(text)
                rows = [spellings.setdefault(token, len(spellings)) for token in tokens]
                contexts[text] = _Context(len(contexts), np.array(rows, np.int32), offsets)
                self.contexts.append(EncodedContext(title, contexts[text].spellings))
            return contexts[text]

        for example in examples:
            try:
                encoded = self._encode(example, encoded_once(example.context, example.title))
            except _Unusable as cause:
                self.skipped[str(cause)] += 1
                continue
            if keep_negatives and example.negatives:
                wrong = (encoded_once(text, example.title).spellings[:max_context_tokens] for text in example.negatives)
                encoded = encoded._replace(negatives=tuple(wrong), passage_scores=example.passage_scores)
            self.examples.append(encoded)

        self.lower_case_tokens = [lower(token) for token in spellings]
        self._ids = token_ids(list(spellings), vocabulary)
        self._piece_counts = None if self._ids.pieces is None else np.count_nonzero(self._ids.pieces, axis=1)
        self._lower_case_ids = self._ids._replace(chars=char_ids(self.lower_case_tokens))

    def length(self, example: EncodedExample) -> int:
        """Of its longest passage, in what takes the time: an encoder's pieces, or else tokens."""
        passages = (example.spellings, *example.negatives)
        if self._piece_counts is None:
            return max(map(len, passages))
        return max(self._piece_counts[spellings].sum() for spellings in passages)

    def ids(self, spellings: np.ndarray, lower_case: bool = False) -> TokenIds:
        return (self._lower_case_ids if lower_case else self._ids).take(spellings)

    def _encode(self, example: Example, context: _Context) -> EncodedExample:
        if not len(context.offsets) or is_blank(example.question):
            raise _Unusable("blank question or context")
        teacher_tokens = None
        if example.teacher is not None and (example.answers is None or example.answers):
            teacher_tokens = _teacher_tokens(example.teacher, context.offsets)

        if example.answers:
            start, end = self._gold_span(example, context.offsets)
            first = self._window_start(example, len(context.offsets), start, end)
            start, end = start - first, end - first
        elif example.answers is not None:
            if not self._no_answer:
                raise _Unusable(UNANSWERABLE)
            first, start, end = 0, NO_ANSWER, NO_ANSWER
        elif teacher_tokens is not None:
            likeliest = int(teacher_tokens[0, 0])
            first = self._window_start(example, len(context.offsets), likeliest, likeliest)
            start = end = NO_LABEL
        else:
            raise _Unusable("no answer given")

        window = context.spellings[first : first + self._max_tokens]
        teacher = None
        if example.teacher is not None and teacher_tokens is not None:
            teacher = _teacher_rows(teacher_tokens - first, example.teacher.logits, len(window))
            if start == NO_LABEL and (teacher[:, :TEACHER_SLOTS] == NO_LABEL).all(axis=1).any():
                raise _Unusable("the teacher's answer is longer than max_context_tokens")
        return EncodedExample(
            example.question, example.answers or (), context.number, first, window, start, end, teacher
        )

    def _gold_span(self, example: Example, offsets: np.ndarray) -> tuple[int, int]:
        location = locate_answer(example)
        if location is None:
            raise _Unusable("answer not found in its context")
        start = int(np.searchsorted(offsets[:, 1], location.start, side="right"))
        end = int(np.searchsorted(offsets[:, 0], location.end)) - 1
        if end < start:
            raise _Unusable("answer has no visible character")
        if end - start >= self._max_tokens:
            raise _Unusable("answer longer than max_context_tokens")
        if location.repair:
            self.repaired[location.repair] += 1
        elif offsets[start, 0] < location.start or offsets[end, 1] > location.end:
            self.repaired["answer widened to whole tokens"] += 1
        return start, end

    def _window_start(self, example: Example, tokens: int, start: int, end: int) -> int:
        """Where to cut a long context so that it keeps its answer, at a place that gives no hint."""
        earliest = max(0, end + 1 - self._max_tokens)
        latest = max(0, min(start, tokens - self._max_tokens))
        return earliest + zlib.crc32(example.question.encode(errors="replace")) % (latest - earliest + 1)


def label_arrays(examples: Sequence[EncodedExample], with_teacher: bool, passages: int = 1) -> dict[str, np.ndarray]:
    """The `start` and `end` labels, in the forms that `SpanLoss` describes."""
    labels: np.ndarray = np.array([(example.start, example.end) for example in examples], np.int32)  # (B, 2)
    if with_teacher:
        absent = np.full((2, 2 * TEACHER_SLOTS), NO_LABEL)
        teacher = np.array([absent if example.teacher is None else example.teacher for example in examples])
        labels = np.concatenate([labels[:, :, None], teacher], axis=2, dtype=np.float32)
    if passages > 1:
        scores = np.full((len(examples), 2, passages), NO_SCORE)
        for row, example in enumerate(examples):
            scores[row, :, : len(example.passage_scores)] = example.passage_scores
        labels = np.concatenate([np.atleast_3d(labels), scores], axis=2, dtype=np.float32)
    return {"start": labels[:, 0], "end": labels[:, 1]}


def _teacher_tokens(labels: TeacherLabels, offsets: np.ndarray) -> np.ndarray:
    """A piece counts for the token that holds its first character (starts) or its last (ends)."""
    starts = np.searchsorted(offsets[:, 1], labels.offsets[0], side="right")
    ends = np.searchsorted(offsets[:, 0], labels.offsets[1]) - 1
    return np.clip([starts, ends], 0, len(offsets) - 1)


def _teacher_rows(tokens: np.ndarray, logits: np.ndarray, window_length: int) -> np.ndarray:
    tokens, logits = tokens[:, :TEACHER_SLOTS], logits[:, :TEACHER_SLOTS]
    filled = tokens.shape[1]
    rows = np.full((2, 2 * TEACHER_SLOTS), NO_LABEL, np.float32)
    rows[:, :filled] = np.where((tokens >= 0) & (tokens < window_length), tokens, NO_LABEL)
    rows[:, TEACHER_SLOTS : TEACHER_SLOTS + filled] = logits
    return rows
