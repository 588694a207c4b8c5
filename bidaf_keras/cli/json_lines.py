"""Reads questions from JSON Lines as they arrive, and answers each line by itself."""

import codecs
import gzip
import io
import json
import math
import queue
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

from bidaf_keras.answering.answers import Answer
from bidaf_keras.answering.reader import Reader
from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.files import decode

MAX_LINE_CHARACTERS = 60_000_000


class Line(NamedTuple):
    number: int
    text: str  # bytes that did not fit the stream's encoding are kept in it, as surrogates


def read_lines(source: Any, encoding: str | None) -> Iterator[Line]:
    """The lines that are not blank, from a stream that may be gzipped."""
    if source.peek(2).startswith(b"\x1f\x8b"):
        source = gzip.GzipFile(fileobj=source)
    encoding = codecs.lookup(encoding or json.detect_encoding(source.peek(4)[:4])).name
    is_wide = encoding.startswith(("utf-16", "utf-32"))
    stream = io.TextIOWrapper(source, encoding, "replace" if is_wide else "surrogateescape")
    for number, text in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS), ""), 1):
        rest = text  # of a line that is too long, which is passed over
        while len(rest) == MAX_LINE_CHARACTERS and not rest.endswith("\n"):
            rest = stream.readline(MAX_LINE_CHARACTERS)
        if text.strip(" \t\n\x1a\ufeff"):
            yield Line(number, text)


def in_batches(lines: Iterator[Line], size: int) -> Iterator[list[Line]]:
    """Whatever has arrived, up to `size` lines, so a program that waits for each reply gets it."""
    arrived: queue.Queue[Line | Exception] = queue.Queue(size)

    def read() -> None:
        try:
            for line in lines:
                arrived.put(line)
            arrived.put(StopIteration())
        except Exception as error:  # raised again below, after the lines before it are answered
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        items = [arrived.get()]
        items += [arrived.get() for _ in range(min(arrived.qsize(), size - 1))]
        yield [item for item in items if isinstance(item, Line)]
        if isinstance(items[-1], StopIteration):
            return
        if isinstance(items[-1], Exception):
            raise items[-1]


def line_text(line: Line, has_named_encoding: bool) -> str:
    """A stream's first lines say little about the later ones, and each must be answered as it comes."""
    data = line.text.lstrip("\ufeff").encode(errors="surrogateescape")
    if has_named_encoding or data.isascii():
        return data.decode()
    return decode(data, f"Line {line.number}")


def json_number(text: str) -> float | str:
    """An id such as 1e999 would come back as Infinity, which is not JSON."""
    return float(text) if math.isfinite(float(text)) else text


def parse(line: Line, has_named_encoding: bool) -> tuple[dict[str, Any], tuple[str, str] | None]:
    """The beginning of the line's result, and its (question, context) unless the line is bad."""
    result: dict[str, Any] = {"line": line.number}
    if len(line.text) >= MAX_LINE_CHARACTERS:
        return result | {"error": f"The line is longer than {MAX_LINE_CHARACTERS:,} characters."}, None
    try:
        text = line_text(line, has_named_encoding)
        record = json.loads(text, strict=False, parse_float=json_number, parse_constant=lambda _: None)
    except (UnicodeError, BiDAFError):
        return result | {"error": "The line does not fit its encoding. Name the right one with --encoding."}, None
    except (ValueError, RecursionError) as error:
        return result | {"error": f"Malformed JSON: {error}"}, None
    fields = record if isinstance(record, dict) else {}
    if "id" in fields:
        result["id"] = fields["id"]
    if not all(isinstance(fields.get(name), str) for name in ("question", "context")):
        return result | {"error": "Expected an object with the strings 'question' and 'context'."}, None
    return result, (fields["question"], fields["context"])


def answer(reader: Reader, pairs: list[tuple[str, str]], min_score: float) -> list[dict[str, Any]]:
    try:
        answers = reader.answer_many(pairs, min_score=min_score)
    except BiDAFError as error:
        if len(pairs) == 1:
            return [{"error": str(error).removeprefix("Pair 0: ")}]
        return [result for pair in pairs for result in answer(reader, [pair], min_score)]
    return list(map(answer_fields, answers))


def answer_fields(one: Answer) -> dict[str, Any]:
    if not math.isfinite(one.score):
        return {"error": "The model gave a score that is not a number."}
    return {"answer": one.answer, "score": one.score, "start": one.start, "end": one.end}
