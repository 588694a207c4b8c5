"""The arguments and results of the transformers library's question-answering pipeline."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bidaf_keras.answering.answers import Answer
from bidaf_keras.answering.pairs import as_list, is_table
from bidaf_keras.answering.requests import Context
from bidaf_keras.documents.document import Document
from bidaf_keras.errors import BiDAFError

POSSIBLE_FROM = 0.5

_IGNORED = (
    "align_to_words",
    "batch_size",
    "doc_stride",
    "max_answer_len",
    "max_question_len",
    "max_seq_len",
    "num_workers",
    "padding",
)


def pairs(question: Any, context: Any, more: Sequence[Any], settings: Mapping[str, Any]) -> list[tuple[str, Context]]:
    """The (question, context) pairs that a call stands for."""
    if unknown := sorted(settings.keys() - _IGNORED):
        raise TypeError(f"A Reader takes no argument {unknown[0]!r}.")
    if more or isinstance(context, Mapping):
        return [_pair(record) for record in (question, context, *more)]
    if is_table(question):
        question = question.to_dict("records")
    question, context = as_list(question), as_list(context)
    if context is None:
        is_several = isinstance(question, Iterable) and not isinstance(question, str | Mapping)
        return [_pair(record) for record in (question if is_several else [question])]
    if not isinstance(question, list | tuple):
        return [(question, context)]
    if not isinstance(context, list | tuple):
        return [(one, context) for one in question]
    if len(question) != len(context):
        raise BiDAFError(f"There are {len(question)} questions and {len(context)} contexts. Give one for each.")
    return list(zip(question, context, strict=True))


def _pair(record: Any) -> tuple[str, Context]:
    if not isinstance(record, Mapping) or not {"question", "context"} <= record.keys():
        raise BiDAFError("Give a question and a context, or a dict with the keys 'question' and 'context'.")
    return record["question"], record["context"]


def result(answers: list[Answer], pair: tuple[str, Context], k: int) -> dict[str, Any] | list[dict[str, Any]]:
    dicts = [_as_dict(answer, pair) for answer in answers]
    return dicts if k > 1 else dicts[0]


def _as_dict(answer: Answer, pair: tuple[str, Context]) -> dict[str, Any]:
    result: dict[str, Any] = {"score": answer.score, "start": answer.start, "end": answer.end, "answer": answer.answer}
    if not isinstance(pair[1], str | Document):  # offsets mean nothing without it
        result["document"] = answer.document
    return result
