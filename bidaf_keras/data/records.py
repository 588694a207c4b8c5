"""Turns one record of a data file, in any of the common layouts, into an Example."""

import ast
import re
from typing import Any

import numpy as np

from bidaf_keras.data.examples import Example, TeacherLabels
from bidaf_keras.errors import BiDAFError
from bidaf_keras.storage.layout import check_version

FILE_FIELDS = ("file", "path", "document")  # any of them may name a file in place of a context
_ALIASES = {
    "question": ("question", "questions", "query"),
    "context": ("context", "contexts", "passage", "paragraph"),
    "answers": ("answers", "answer", "answer_text", "answers_text"),
    "answer_start": ("answer_start", "answer_starts", "answers_answer_start", "start", "offset"),
    "id": ("id", "qid", "question_id"),
    "title": ("title",),
    "is_impossible": ("is_impossible",),
    **{name: (name,) for name in FILE_FIELDS},
}
_FIELDS = {alias: field for field, aliases in _ALIASES.items() for alias in aliases}


class NumberText(str):
    """A JSON number kept as it was written, since the answer 1.50 is not the answer 1.5."""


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
            raise BiDAFError(f"{place}: there is no '{required}'. Found: {', '.join(record) or 'nothing'}.")

    answers, starts = _answers(fields, place)
    if str(fields.get("is_impossible")).strip().lower() in ("true", "1", "yes"):
        answers, starts = (), ()
    return Example(
        question=_text(fields["question"], "question", place),
        context=_text(fields["context"], "context", place),
        answers=answers,
        answer_starts=starts,
        id=_text(fields.get("id"), "id", place).strip(),
        title=_text(fields.get("title"), "title", place),
        teacher=_teacher(record["teacher"], place) if record.get("teacher") else None,
        file=file,
    )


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


def _answers(fields: dict[str, Any], place: str) -> tuple[tuple[str, ...] | None, tuple[int | None, ...]]:
    given = fields.get("answers")
    if given is None:
        return None, ()
    pairs = []
    if isinstance(given, list) and any(isinstance(answer, dict) for answer in given):  # SQuAD
        for answer in given:
            if not isinstance(answer, dict) or "text" not in answer:
                raise BiDAFError(f"{place}: every answer needs a 'text'.")
            pairs.append((answer["text"], answer.get("answer_start")))
    else:
        starts = fields.get("answer_start")
        if isinstance(given, dict):  # Hugging Face
            if "text" not in given:
                raise BiDAFError(f"{place}: 'answers' needs a 'text'.")
            given, starts = given["text"], given.get("answer_start")
        texts = _as_list(given)
        pairs = list(zip(texts, _as_list(starts) + [None] * len(texts), strict=False))
    parsed = [(_text(text, "answer", place), _offset(start, place)) for text, start in pairs]
    kept = [(text, start) for text, start in parsed if text.strip()]
    return tuple(text for text, _ in kept), tuple(start for _, start in kept)


def parse_answers_cell(cell: str) -> Any:
    """A table cell's answers: its text, or the structure that pandas or Hugging Face printed into it."""
    if not re.match(r"""\[?\{\s*["'](text|answer_start)["']\s*:""", cell):
        return cell
    try:
        without_dtypes = re.sub(r"\],\s*dtype=[\w<']+\)", "])", cell)
        return ast.literal_eval(re.sub(r"(?<=': )array\(", "(", without_dtypes))
    except (ValueError, SyntaxError, RecursionError):
        return cell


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
    if example.file:
        record["file"] = example.file
    if example.answers is not None:
        record["answers"] = {"text": list(example.answers), "answer_start": list(example.answer_starts)}
    if example.teacher is not None:
        offsets, logits = (
            example.teacher.offsets.tolist(),
            example.teacher.logits.astype(float).round(3).tolist(),
        )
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
