"""Turns one record of a data file, in any of the common layouts, into an Example."""

import math
import re
from functools import lru_cache
from itertools import zip_longest
from typing import Any

import numpy as np

from bidaf_keras.data.examples import Example, TeacherLabels
from bidaf_keras.data.printed import parse_answers, parse_offsets
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage.layout import check_version

FILE_FIELDS = ("file", "path", "document")  # any of them may name a file in place of a context
_OPTIONAL_FIELDS = ("file", "heading", "negatives", "passage_scores")
_ALIASES = {
    "question": ("question", "questions", "query"),
    "context": ("context", "contexts", "passage", "paragraph"),
    "answers": ("answers", "answer", "answer_text", "answers_text"),
    "answer_start": ("answer_start", "answer_starts", "answers_answer_start", "start", "offset"),
    "id": ("id", "qid", "question_id"),
    "title": ("title",),
    "heading": ("heading",),
    "is_impossible": ("is_impossible",),
    "text": ("text",),  # the answer, but only beside an offset
    **{name: (name,) for name in FILE_FIELDS},
}
_FIELDS = {alias: field for field, aliases in _ALIASES.items() for alias in aliases}

Record = tuple[Any, str]  # a record, and its place for messages


@lru_cache(maxsize=256)
def field_name(column: str) -> str | None:
    """The field that a column or key stands for, whatever its case and spacing."""
    return _FIELDS.get(re.sub(r"[\s_.-]+", "_", column.strip("\ufeff").strip().lower()))


def to_example(record: Any, place: str) -> Example:
    """`place` names the file and the position, for messages. A missing id is left empty."""
    if not isinstance(record, dict):
        raise BiDAFError(f"{place}: expected an object with a question and a context.")
    # A field's own name wins over its aliases.
    fields = {field: value for key, value in record.items() if key not in _ALIASES and (field := field_name(key))}
    fields |= {key: value for key, value in record.items() if key in _ALIASES}
    file = _named_file(fields)
    if file:
        fields["context"] = ""
    for required in ("question", "context"):
        if required not in fields:
            found = ", ".join(map(repr, record)) or "nothing"
            raise BiDAFError(f"{place}: there is no '{required}'. Found: {found}.")

    context = _text(fields["context"], "context", place)
    answers, starts = _answers(fields, context, place)
    if str(fields.get("is_impossible")).strip().lower() in ("true", "1", "yes"):
        answers, starts = (), ()
    negatives = _negatives(record.get("negatives"))
    heading = fields.get("heading")
    return Example(
        question=_text(fields["question"], "question", place),
        context=context,
        answers=answers,
        answer_starts=starts,
        id=_text(fields.get("id"), "id", place).strip(),
        title=_text(fields.get("title"), "title", place),
        teacher=_teacher(record["teacher"], place) if record.get("teacher") else None,
        file=file,
        heading=heading if isinstance(heading, str) else "",
        negatives=negatives,
        passage_scores=_passage_scores(record.get("passage_scores"), 1 + len(negatives), place) if negatives else (),
    )


def _negatives(value: Any) -> tuple[str, ...]:
    """Anything but a list of texts is a column of the user's own that happens to have this name."""
    return tuple(value) if isinstance(value, list) and all(isinstance(text, str) for text in value) else ()


def _passage_scores(value: Any, passages: int, place: str) -> tuple[float, ...]:
    if value is None:
        return ()
    try:
        scores = tuple(map(float, value)) if isinstance(value, list) else ()
    except (TypeError, ValueError, OverflowError):
        scores = ()
    if len(scores) != passages or not all(map(math.isfinite, scores)):
        raise BiDAFError(f"{place}: 'passage_scores' needs a number for the context and for each of the 'negatives'.")
    return scores


def _named_file(fields: dict[str, Any]) -> str:
    """The file that a record with no context names, or ""."""
    context = fields.get("context")
    if not _is_missing(context) and str(context).strip():
        return ""
    names = [fields[field].strip() for field in FILE_FIELDS if isinstance(fields.get(field), str)]
    return next(filter(None, names), "")


def _is_missing(value: Any) -> bool:
    return value is None or value != value  # pandas writes a missing value as NaN


def _text(value: Any, field: str, place: str) -> str:
    if _is_missing(value):
        return ""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, dict | list | bool | bytes):
        raise BiDAFError(f"{place}: '{field}' must be text, not {type(value).__name__}.")
    return str(value)


def _offset(value: Any, place: str) -> int | None:
    if type(value) is int and abs(value) < 10**12:
        return value
    text = _text(value, "answer_start", place).strip()
    if text.lower() in ("", "na", "n/a", "nan", "null", "none", "-"):
        return None
    if re.fullmatch(r"\d(\.\d+)?[eE]\+?0?\d", text):  # a spreadsheet's scientific format
        return round(float(text))
    # An offset is whole, so a separator before exactly three digits can only group thousands.
    match = re.fullmatch(r"([+-]?\d{1,3}(?:[,.'\s]\d{3})+|[+-]?\d{1,12})(?:[.,]0{1,2})?", text)
    if not match:
        raise BiDAFError(f"{place}: the answer's offset must be a whole number, not {text[:40]!r}.")
    return int(re.sub(r"[,.'\s]", "", match[1]))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _answers(fields: dict[str, Any], context: str, place: str) -> tuple[tuple[str, ...] | None, tuple[int | None, ...]]:
    given, starts = fields.get("answers"), fields.get("answer_start")
    if "answers" not in fields and "answer_start" in fields:  # Haystack
        given = fields.get("text")
    if given is None:
        return None, ()
    if isinstance(given, str) and given not in context:  # an answer may itself look like a list
        given = parse_answers(given, place)

    texts, offsets = [], []
    for text, start in _texts_with_starts(given, parse_offsets(starts), place):
        text, start = _text(text, "answer", place), _offset(start, place)
        if text.strip():
            texts.append(text)
            offsets.append(start)
    return tuple(texts), tuple(offsets)


def _texts_with_starts(answers: Any, starts: Any, place: str) -> list[tuple[Any, Any]]:
    if isinstance(answers, list) and any(isinstance(answer, dict) for answer in answers):  # SQuAD, Label Studio
        if not all(isinstance(answer, dict) and "text" in answer for answer in answers):
            raise BiDAFError(f"{place}: every answer needs a 'text'.")
        return [(answer["text"], _start_of(answer)) for answer in answers]
    if isinstance(answers, dict):  # Hugging Face
        if "text" not in answers:
            raise BiDAFError(f"{place}: 'answers' needs a 'text'.")
        answers, starts = answers["text"], _start_of(answers)
    texts = _as_list(answers)
    return list(zip_longest(texts, _as_list(starts)[: len(texts)]))


def _start_of(answer: dict[str, Any]) -> Any:
    return next((answer[name] for name in _ALIASES["answer_start"] if name in answer), None)


def _teacher(labels: Any, place: str) -> TeacherLabels:
    check_version(labels.get("format_version") if isinstance(labels, dict) else None, f"{place}: 'teacher'")
    try:
        offsets = np.array([labels["start_offsets"], labels["end_offsets"]], np.int32)
        logits = np.array([labels["start_logits"], labels["end_logits"]], np.float32)
        if offsets.ndim != 2 or not offsets.size or offsets.shape != logits.shape or not np.isfinite(logits).all():
            raise ValueError("its four lists must hold equally many finite numbers")
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise BiDAFError(f"{place}: 'teacher' is damaged ({type(error).__name__}: {error}).") from None
    return TeacherLabels(offsets, logits)


def to_record(example: Example, teacher_name: str = "") -> dict[str, Any]:
    """The example in Hugging Face's flat layout, which `to_example` reads back."""
    record: dict[str, Any] = {name: getattr(example, name) for name in ("id", "title", "question", "context")}
    record |= {name: value for name in _OPTIONAL_FIELDS if (value := getattr(example, name))}
    if example.answers is not None:
        record["answers"] = {"text": list(example.answers), "answer_start": list(example.answer_starts)}
    if example.teacher is not None:
        offsets = example.teacher.offsets.tolist()
        logits = example.teacher.logits.astype(float).round(3).tolist()
        record["teacher"] = {
            # Not FORMAT_VERSION: checkpoints hold a checksum of these records, and must still resume when it rises.
            "format_version": 1,
            "model": teacher_name,
            "start_offsets": offsets[0],
            "start_logits": logits[0],
            "end_offsets": offsets[1],
            "end_logits": logits[1],
        }
    return record
