"""Reads a data set from a file, recognising the layout by its content."""

import dataclasses
import json
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from bidaf_keras.data.examples import Example
from bidaf_keras.data.records import FILE_FIELDS, NumberText, field_name, to_example
from bidaf_keras.data.tables import Record, delimited_records, parquet_records
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.files import MEGABYTE, decode, read_bytes

MAX_DATA_BYTES = 2048 * MEGABYTE

_SPACE = re.compile(r"[\s\ufeff\x1a]*")


def read_examples(path: str | PathLike[str], encoding: str | None = None) -> list[Example]:
    """Read SQuAD JSON, flat JSON or JSON Lines, MRQA, Parquet, CSV or TSV; plain, gzipped or zipped.

    An example without an id gets its position in the file, counted from 1.
    """
    contexts: dict[str, str] = {}  # flat layouts repeat a context for each question, and one copy will do
    examples: list[Example] = []
    for record, place in _records(Path(path), encoding):
        example = to_example(record, place)
        if example.file:
            example = dataclasses.replace(example, file=str(Path(path).parent / example.file))
        context = contexts.setdefault(example.context, example.context)
        examples.append(dataclasses.replace(example, context=context, id=example.id or str(len(examples) + 1)))
    if not examples:
        raise BiDAFError(f"{path} holds no questions.")
    return examples


def read_predictions(path: Path, encoding: str | None = None) -> dict[str, str]:
    """An {id: answer} file, as `bidaf predict` and the SQuAD leaderboard use."""
    values = [value for value, _ in _json_values(decode(read_bytes(path, MAX_DATA_BYTES), path, encoding), path)]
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
    text = decode(data, path, encoding)
    del data
    if re.match(r"[\s\ufeff]*(\{|\[\s*[\[{\]])", text):
        for value, place in _json_values(text, path):
            yield from _flatten(value, place)
    elif text.strip():
        yield from delimited_records(text, path)


def _json_values(text: str, path: Path) -> Iterator[Record]:
    """One JSON value, or many as in JSON Lines."""
    decoder = json.JSONDecoder(parse_float=NumberText, strict=False)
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
    for key in ("data", "paragraphs", "qas"):
        if key in value and not any(field_name(name) == "question" for name in value):
            shared = {name: value[name] for name in ("title", "context", *FILE_FIELDS) if name in value}
            yield from _flatten(value[key], f"{place}, {key}", inherited | shared)
            return
    if "detected_answers" in value:
        value = value | {"answers": _mrqa_answers(value, place)}
    yield inherited | value, place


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
