"""Examples as the model's inputs and labels, for a pipeline of your own. Needs no framework."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np

from bidaf_keras.data.encoding import EncodedExamples, label_arrays
from bidaf_keras.data.examples import Example
from bidaf_keras.errors import BiDAFError
from bidaf_keras.text.features import TokenIds, batch_inputs, token_ids
from bidaf_keras.text.tokens import tokenize
from bidaf_keras.text.vocabulary import Vocabulary

_log = logging.getLogger(__name__)

Arrays = dict[str, np.ndarray]


def encode_inputs(
    examples: Iterable[Example], vocabulary: Vocabulary, *, max_context_tokens: int = 400, max_question_tokens: int = 32
) -> Arrays:
    """The model's inputs, with one row for each example, in order. Answers are ignored.

    >>> inputs = encode_inputs([Example("Who won?", "Ann won the race.")], Vocabulary(["won"]))
    >>> inputs["context_words"].tolist()
    [[1, 2, 1, 1, 1]]

    Args:
        examples: Questions with their contexts.
        vocabulary: The model's.
        max_context_tokens: A longer context loses its end, with a warning.
        max_question_tokens: A longer question loses its end.
    """
    rows = InputRows(examples, vocabulary, max_context_tokens, max_question_tokens)
    return rows.arrays(range(len(rows)))


def encode_labelled(
    examples: Iterable[Example],
    vocabulary: Vocabulary,
    *,
    max_context_tokens: int = 400,
    max_question_tokens: int = 32,
    no_answer: bool = False,
) -> tuple[Arrays, Arrays]:
    """The inputs and the labels to train on, in order. Examples that cannot be used are left out, with a warning.

    >>> inputs, labels = encode_labelled([Example("Who won?", "Ann Reed won.", ("Ann Reed",))], Vocabulary(["won"]))
    >>> labels["start"].tolist(), labels["end"].tolist()
    ([0], [1])

    Args:
        examples: Questions with their contexts and answers.
        vocabulary: The model's.
        max_context_tokens: A longer context is cut to a window around its answer.
        max_question_tokens: A longer question loses its end.
        no_answer: Keep unanswerable examples, for a model with `no_answer` or `relevance`.
    """
    _check_limits(max_context_tokens, max_question_tokens)
    encoded = EncodedExamples(examples, vocabulary, max_context_tokens, no_answer)
    skipped = " ".join(f"Skipped {count:,}: {cause}." for cause, count in encoded.skipped.items())
    if not encoded.examples:
        raise BiDAFError(f"There is no example to train on. {skipped}".strip())
    if skipped:
        _log.warning(skipped)
    contexts = [encoded.ids(example.spellings) for example in encoded.examples]
    questions = [question_ids(example.question, vocabulary, max_question_tokens) for example in encoded.examples]
    has_teacher = any(example.teacher is not None for example in encoded.examples)
    return batch_inputs(questions, contexts, vocabulary), label_arrays(encoded.examples, has_teacher)


def question_ids(question: str, vocabulary: Vocabulary, max_tokens: int) -> TokenIds:
    tokens, _ = tokenize(question)
    return token_ids(tokens[:max_tokens], vocabulary)


class InputRows:
    """Every example's inputs. Any choice of rows is padded to the same lengths, so that results can be joined."""

    def __init__(
        self, examples: Iterable[Example], vocabulary: Vocabulary, max_context_tokens: int, max_question_tokens: int
    ) -> None:
        _check_limits(max_context_tokens, max_question_tokens)
        self._vocabulary = vocabulary
        self._contexts: list[TokenIds] = []
        self._questions: list[TokenIds] = []
        by_text: dict[str, TokenIds] = {}
        too_long = 0
        for example in examples:
            if example.context not in by_text:
                tokens, _ = tokenize(example.context)
                too_long += len(tokens) > max_context_tokens
                by_text[example.context] = token_ids(tokens[:max_context_tokens], vocabulary)
            self._contexts.append(by_text[example.context])
            self._questions.append(question_ids(example.question, vocabulary, max_question_tokens))
        if not self._contexts:
            raise BiDAFError("There is no example.")
        if too_long:
            _log.warning(
                f"{too_long:,} of the contexts lose what follows their first {max_context_tokens:,} tokens. "
                "Raise max_context_tokens, or use a Reader, which takes any length."
            )
        self._context_length = max(1, *(len(row.words) for row in self._contexts))
        self._question_length = max(1, *(len(row.words) for row in self._questions))

    def __len__(self) -> int:
        return len(self._contexts)

    def arrays(self, rows: Sequence[int]) -> Arrays:
        questions, contexts = [self._questions[row] for row in rows], [self._contexts[row] for row in rows]
        return batch_inputs(questions, contexts, self._vocabulary, self._question_length, self._context_length)


def _check_limits(max_context_tokens: int, max_question_tokens: int) -> None:
    if min(max_context_tokens, max_question_tokens) < 1:
        raise BiDAFError("max_context_tokens and max_question_tokens must be at least 1.")
