"""Answers JSON Lines with ONNX Runtime: one line out for each line in, in order.

In:  {"question": ..., "context": ..., "id": optional}
Out: {"line": ..., "id": ..., "answer": ..., "score": ..., "start": ..., "end": ...}, or "error" for a bad line.
Exits with status 1 if any line was bad, and 2 if it could not start or read on.
"""

import argparse
import codecs
import gzip
import io
import json
import math
import os
import queue
import sys
import threading
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

import chardet

from bidaf_keras import Answer, BiDAFError, Reader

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
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data))
    return data.decode(found["encoding"] or "utf-8")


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
    except UnicodeError:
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


def note(message: str) -> None:
    """One line on standard error. Control characters are spelled out, since a terminal would obey them."""
    visible = "".join(character if character.isprintable() else ascii(character)[1:-1] for character in message)
    if sys.stderr is not None:
        try:
            print(visible, file=sys.stderr, flush=True)
        except OSError:
            discard_output(2)


def discard_output(descriptor: int) -> None:
    """For a stream that cannot be written to. Python would otherwise try again as it exits, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def fail(message: str) -> NoReturn:
    note(f"Error: {message}")
    sys.exit(2)


def run(arguments: argparse.Namespace) -> int:
    # A second handle on standard input, because Python cannot exit while a thread is reading its own.
    source = open(os.dup(0) if arguments.input == "-" else arguments.input, "rb")  # noqa: PTH123, SIM115
    reader = Reader.load(arguments.model, provider=arguments.provider, threads=arguments.threads)
    status = 0
    for batch in in_batches(read_lines(source, arguments.encoding), arguments.batch_size):
        parsed = [parse(line, bool(arguments.encoding)) for line in batch]
        answers = iter(answer(reader, [pair for _, pair in parsed if pair], arguments.min_score))
        for result, pair in parsed:
            result |= next(answers) if pair else {}
            print(json.dumps(result))
            if "error" in result:
                note(f"Line {result['line']}: {result['error']}")
                status = 1
        sys.stdout.flush()
    return status


def text_encoding(name: str) -> str:
    try:
        b"{}  ".decode(name, "replace")
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"{name!r} is not a text encoding") from None
    return name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input", nargs="?", default="-", help="a file; by default standard input")
    parser.add_argument("--model", default="bundled", help="an ONNX export or a model folder")
    parser.add_argument("--provider", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--batch-size", type=int, default=256, help="the most lines answered at once")
    parser.add_argument("--threads", type=int, help="by default, one for each core")
    parser.add_argument("--min-score", type=float, default=0.0, help="give no answer below this score")
    parser.add_argument("--encoding", type=text_encoding, help="such as cp1250; by default it is detected")
    arguments, unknown = parser.parse_known_args()
    if unknown:
        fail(f"Unexpected arguments: {' '.join(unknown)}")
    if arguments.batch_size < 1 or not 0 <= arguments.min_score <= 1:
        parser.error("--batch-size must be at least 1, and --min-score between 0 and 1.")
    if sys.stdout is None:
        fail("Standard output is closed.")
    if sys.stdin is None and arguments.input == "-":
        fail("Standard input is closed. Name a file to read.")
    if sys.stderr is None:  # or else the next file that is opened would get its descriptor, and its messages
        discard_output(2)
    try:
        sys.exit(run(arguments))
    except BrokenPipeError:  # as with `| head`
        discard_output(1)
    except (BiDAFError, OSError, EOFError, UnicodeError, zlib.error) as error:
        discard_output(1)  # every batch before this one was flushed
        fail(str(error))


if __name__ == "__main__":
    main()
