"""Answers JSON Lines with ONNX Runtime: one line out for each line in, in order.

In:  {"question": ..., "context": ..., "id": optional}
Out: {"line": ..., "id": ..., "answer": ..., "score": ..., "start": ..., "end": ...}, or "error" for a bad line.
Exits with status 1 if any line was bad, and 2 if it could not start or read on.
"""

import argparse
import gzip
import io
import json
import os
import queue
import sys
import threading
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from bidaf_keras import BiDAFError, Reader

MAX_LINE_CHARACTERS = 60_000_000


class Line(NamedTuple):
    number: int
    text: str


def read_lines(source: Any) -> Iterator[Line]:
    """From UTF-8 or UTF-16, gzipped or not. Other bytes are kept, for `parse` to judge line by line."""
    if source.peek(2).startswith(b"\x1f\x8b"):
        source = gzip.GzipFile(fileobj=source)
    encoding = json.detect_encoding(source.peek(4)[:4])
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    stream = io.TextIOWrapper(source, encoding, errors)
    for number, text in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS), ""), 1):
        rest = text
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


def parse(line: Line) -> tuple[dict[str, Any], tuple[str, str] | None]:
    """The beginning of the line's result, and its (question, context) unless the line is bad."""
    result: dict[str, Any] = {"line": line.number}
    if len(line.text) >= MAX_LINE_CHARACTERS:
        return result | {"error": f"The line is longer than {MAX_LINE_CHARACTERS:,} characters."}, None
    data = line.text.lstrip("\ufeff").encode(errors="surrogateescape")
    try:
        try:
            text = data.decode()
        except UnicodeDecodeError:
            text = data.decode("cp1252")
        record = json.loads(text, strict=False, parse_constant=lambda _: None)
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
    return [{"answer": one.answer, "score": one.score, "start": one.start, "end": one.end} for one in answers]


def run(arguments: argparse.Namespace) -> int:
    # A second handle on standard input, because Python cannot exit while a thread is reading its own.
    source = open(os.dup(0) if arguments.input == "-" else arguments.input, "rb")  # noqa: PTH123, SIM115
    reader = Reader.load(arguments.model, provider=arguments.provider, threads=arguments.threads)
    status = 0
    for batch in in_batches(read_lines(source), arguments.batch_size):
        parsed = [parse(line) for line in batch]
        answers = iter(answer(reader, [pair for _, pair in parsed if pair], arguments.min_score))
        for result, pair in parsed:
            result |= next(answers) if pair else {}
            print(json.dumps(result))
            if "error" in result:
                print(f"Line {result['line']}: {result['error']}", file=sys.stderr)
                status = 1
        sys.stdout.flush()
    return status


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input", nargs="?", default="-", help="a file; by default standard input")
    parser.add_argument("--model", default="bundled", help="an ONNX export or a model folder")
    parser.add_argument("--provider", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--batch-size", type=int, default=256, help="the most lines answered at once")
    parser.add_argument("--threads", type=int, help="by default, one for each core")
    parser.add_argument("--min-score", type=float, default=0.0, help="give no answer below this score")
    arguments = parser.parse_args()
    if arguments.batch_size < 1 or not 0 <= arguments.min_score <= 1:
        parser.error("--batch-size must be at least 1, and --min-score between 0 and 1.")
    try:
        sys.exit(run(arguments))
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    except (BiDAFError, OSError, EOFError, zlib.error) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
