"""Reads a data set from a file, recognising the layout by its content."""

import dataclasses
import json
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from bidaf_keras.data.examples import Example
from bidaf_keras.data.records import FILE_FIELDS, Record, field_name, to_example
from bidaf_keras.data.tables import delimited_records, parquet_records
from bidaf_keras.data.workbooks import is_workbook, workbook_records
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.files import MEGABYTE, decode, read_bytes, read_text

MAX_DATA_BYTES = 2048 * MEGABYTE

_INHERITED_FIELDS = ("title", "heading", "paragraphs", "context", *FILE_FIELDS)
_SPACE = re.compile(r"[\s\ufeff\x1a]*")
_JSON_START = re.compile(r"[\s\ufeff]*(\{|\[\s*[\[{\]])")


def read_examples(path: str | PathLike[str], encoding: str | None = None) -> list[Example]:
    r"""Read SQuAD JSON, flat JSON or JSON Lines, MRQA, Parquet, Excel, CSV or TSV; plain, gzipped or zipped.

    An example without an id gets its position in the file, counted from 1.

    Args:
        path: The file, which is recognised by its content. `archive.zip/name` picks one file of several.
        encoding: The file's encoding, such as "cp1250". By default it is detected.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "questions.csv")
    ...     _ = path.write_text("question,context,answer\nWhen?,It opened in 1932.,1932\n")
    ...     read_examples(path)[0].answers
    ('1932',)
    """
    contexts: dict[str, str] = {}  # flat layouts repeat a context for each question, and one copy will do
    examples: list[Example] = []
    for record, place in _records(Path(path), encoding):
        example = to_example(record, place)
        context, *negatives = (contexts.setdefault(text, text) for text in (example.context, *example.negatives))
        examples.append(
            dataclasses.replace(
                example,
                context=context,
                negatives=tuple(negatives),
                id=example.id or str(len(examples) + 1),
                file=example.file and str(Path(path).parent / example.file),
            )
        )
    if not examples:
        raise BiDAFError(f"{path} holds no questions.")
    return examples


def read_predictions(path: Path, encoding: str | None = None) -> dict[str, str]:
    """An {id: answer} file, as `bidaf predict` and the SQuAD leaderboard use."""
    text = read_text(path, MAX_DATA_BYTES, encoding)
    values = [value for value, _ in _json_values(text, path)]
    if len(values) != 1 or not isinstance(values[0], dict):
        raise BiDAFError(f"{path} must be one JSON object that maps each question's id to its answer.")
    for key, answer in values[0].items():
        if isinstance(answer, dict | list | bool):
            raise BiDAFError(f"{path}: the prediction for {key!r} must be text.")
    return {key: "" if answer is None else str(answer) for key, answer in values[0].items()}


def _records(path: Path, encoding: str | None) -> Iterator[Record]:
    data = read_bytes(path, MAX_DATA_BYTES)
    if data.startswith(b"PAR1"):
        yield from parquet_records(data, path, MAX_DATA_BYTES)
        return
    if is_workbook(data):
        yield from workbook_records(data, path, MAX_DATA_BYTES)
        return
    text = decode(data, path, encoding)
    del data
    if _JSON_START.match(text):
        for value, place in _json_values(text, path):
            yield from _flatten(value, place)
    elif text.strip():
        yield from delimited_records(text, path)


def _json_values(text: str, path: Path) -> Iterator[Record]:
    """One JSON value, or many as in JSON Lines."""
    decoder = json.JSONDecoder(parse_float=str, strict=False)  # the answer 1.50 is not the answer 1.5
    position = counted = 0
    line = 1
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", counted, position)
        counted = position
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise BiDAFError(
                f"{path}, line {error.lineno:,}, column {error.colno:,}: malformed JSON ({error.msg})."
            ) from None
        except (RecursionError, ValueError):
            raise BiDAFError(f"{path}, line {line:,}: the JSON nests too deeply or has a huge number.") from None
        is_whole_file = line == 1 and not text[position : position + 100].strip()
        yield value, str(path) if is_whole_file else f"{path}, line {line:,}"


def _flatten(value: Any, place: str, inherited: dict[str, Any] | None = None) -> Iterator[Record]:
    """Walk down SQuAD's and MRQA's nesting to one record a question."""
    inherited = inherited or {}
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _flatten(item, f"{place}[{index}]", inherited)
        return
    if not isinstance(value, dict):
        raise BiDAFError(f"{place}: expected an object with a question and a context.")
    if value.keys() == {"header"}:  # MRQA's first line
        return
    has_question = any(field_name(name) == "question" for name in value)
    if has_question and _is_by_column(value):
        for label, record in _rows_of_columns(value, place).items():
            yield inherited | record, f"{place}, row {label!r}"
        return
    if not has_question and isinstance(value.get("data"), dict) and "annotations" in value:
        yield _label_studio_task(value, place), place
        return
    for key in ("data", "paragraphs", "qas"):
        if key in value and not has_question:
            shared = {name: value[name] for name in _INHERITED_FIELDS if name in value}
            yield from _flatten(value[key], f"{place}, {key}", inherited | shared)
            return
    if "detected_answers" in value:
        value = value | {"answers": _mrqa_answers(value, place)}
    record = inherited | value
    if "paragraphs" in inherited and isinstance(value.get("negatives"), list):
        record["negatives"] = [_negative(one, inherited["paragraphs"], place) for one in value["negatives"]]
    yield record, place


def _negative(given: Any, paragraphs: Any, place: str) -> Any:
    """In SQuAD's layout a negative may be the position of another paragraph of the question's article."""
    if type(given) is not int:
        return given
    if not (isinstance(paragraphs, list) and 0 <= given < len(paragraphs) and isinstance(paragraphs[given], dict)):
        raise BiDAFError(f"{place}: 'negatives' names paragraph {given}, which its article does not have.")
    return paragraphs[given].get("context")


def _is_by_column(value: dict[str, Any]) -> bool:
    return len(value) > 1 and all(isinstance(column, dict | list) for column in value.values())


def _rows_of_columns(columns: dict[str, Any], place: str) -> dict[Any, dict[str, Any]]:
    """pandas writes {column: {row label: value}}, and Hugging Face {column: [values]}."""
    if len({len(column) for column in columns.values()}) > 1:
        raise BiDAFError(f"{place}: the JSON holds a table by columns, and they differ in length.")
    rows: dict[Any, dict[str, Any]] = {}
    for name, column in columns.items():
        for label, cell in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(label, {})[name] = cell
    return rows


def _label_studio_task(task: dict[str, Any], place: str) -> dict[str, Any]:
    """A task of Label Studio's full export, with every span that was marked in it as an answer."""
    try:
        finished = [annotation for annotation in task["annotations"] if not annotation.get("was_cancelled")]
        spans = [result["value"] for annotation in finished for result in annotation["result"]]
    except (AttributeError, KeyError, TypeError):
        raise BiDAFError(f"{place}: each of Label Studio's 'annotations' needs a 'result' with values.") from None
    return task["data"] | {"answers": spans} if finished else task["data"]


def _mrqa_answers(question: dict[str, Any], place: str) -> list[dict[str, Any]]:
    """The accepted answers, with offsets for those that MRQA found in the context."""
    try:
        found = [
            {"text": answer["text"], "answer_start": answer["char_spans"][0][0]}
            for answer in question["detected_answers"]
        ]
        others = [text for text in question.get("answers", []) if all(text != one["text"] for one in found)]
    except (KeyError, IndexError, TypeError):
        raise BiDAFError(f"{place}: each of 'detected_answers' needs a 'text' and 'char_spans'.") from None
    return found + [{"text": text} for text in others]
