"""Streams word vectors from GloVe, word2vec and fastText files."""

import io
import logging
import re
from collections.abc import Generator, Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np

from bidaf_keras.errors import BiDAFError
from bidaf_keras.support.files import MEGABYTE, choose_encoding, open_unpacked

_log = logging.getLogger(__name__)

Row = tuple[str, np.ndarray]

_HEADER = re.compile(r"\s*(\d+)[ \t]+(\d+)\s*")
_NUMBERS = re.compile(rb"(?:[ \t]-?\d[\d.eE+-]*)+")
_MAX_WIDTH = 10_000
_MAX_WORD_BYTES = 10_000


def read_vectors(path: Path, encoding: str | None = None) -> Generator[Row, None, None]:
    """Yield (word, float32 vector) in the file's order."""
    with open_unpacked(path) as stream:
        has_warned = False
        for word, vector in _rows(io.BufferedReader(stream, MEGABYTE), path, encoding):
            # word2vec cuts long words in mid-character, so a word that does not decode is no reason to stop.
            if "\ufffd" not in word:
                yield word, vector
            elif not has_warned:
                _log.warning(f"{path}: words such as {word!r} do not fit the encoding, and are left out.")
                has_warned = True


def _rows(stream: io.BufferedReader, path: Path, encoding: str | None) -> Iterator[Row]:
    head = stream.peek()
    if head.startswith(b"\xba\x16\x4f\x2f"):
        raise BiDAFError(f"{path} is a fastText model. Use the .vec file published with it.")
    first_line, _, rest = head.partition(b"\n")
    header = _HEADER.fullmatch(first_line.decode("latin-1"))
    if header and 0 < int(header[2]) <= _MAX_WIDTH and _is_binary(rest, int(header[2])):
        codec = choose_encoding(first_line, path, encoding or "utf-8")
        stream.readline()
        return _binary_rows(stream, path, count=int(header[1]), width=int(header[2]), encoding=codec)
    # Only the words show the encoding, and the numbers would drown them.
    codec = choose_encoding(_NUMBERS.sub(b"", head), path, encoding)
    return _text_rows(io.TextIOWrapper(stream, codec, errors="replace"), path)


def _is_binary(rows: bytes, width: int) -> bool:
    """In a text file, the first word is followed by printable numbers."""
    after_word = rows.partition(b" ")[2]
    numbers = after_word.partition(b"\n")[0]
    has_control_bytes = re.search(rb"[\0-\x08\x0e-\x1f]", after_word[: 4 * width])
    is_printable = bool(numbers) and numbers.isascii() and not has_control_bytes
    return bool(after_word) and not is_printable


def _binary_rows(stream: io.BufferedReader, path: Path, count: int, width: int, encoding: str) -> Iterator[Row]:
    for number in range(1, count + 1):
        word = bytearray()
        while (byte := stream.read(1)) not in (b" ", b"") and len(word) < _MAX_WORD_BYTES:
            word += byte
        values = stream.read(4 * width)
        if byte != b" " or len(values) < 4 * width:
            raise BiDAFError(f"{path} is cut short or damaged at vector {number:,} of {count:,}.")
        vector = np.frombuffer(values, "<f4")
        if not np.isfinite(vector).all():
            raise BiDAFError(f"{path}, vector {number:,}: a value is not a finite number.")
        yield word.lstrip(b"\n").decode(encoding, "replace"), vector


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _text_rows(text: io.TextIOWrapper, path: Path) -> Iterator[Row]:
    width = 0
    for number, line in enumerate(iter(lambda: text.readline(MEGABYTE), ""), 1):
        line = line.removeprefix("\ufeff")
        # Only ASCII white space separates: published tokens contain U+00A0 and its kin.
        fields = [field for field in line.rstrip("\n").replace("\t", " ").split(" ") if field]
        if not fields:
            continue
        if not width and (header := _HEADER.fullmatch(line)):
            width = int(header[2])
            continue
        width = width or _count_values(fields)
        if line[0] == " " and len(fields) == width and _is_number(fields[0]):
            continue  # the vector of a space, which is never a token
        vector = _parse_vector(fields, width)
        if vector is None:
            raise BiDAFError(
                f"{path}, line {number:,}: expected a word and {width or 'its'} numbers, "
                f"but found {_count_values(fields)}."
            )
        if not np.isfinite(vector).all():
            raise BiDAFError(f"{path}, line {number:,}: a value is not a finite number.")
        yield " ".join(fields[:-width]), vector


def _parse_vector(fields: list[str], width: int) -> np.ndarray | None:
    # A token may contain spaces, but a number between it and its vector is one value too many.
    has_extra_value = len(fields) > width + 1 and _is_number(fields[-width - 1])
    if not 0 < width < len(fields) or has_extra_value:
        return None
    try:
        with np.errstate(over="ignore"):
            return np.array(fields[-width:], np.float32)
    except ValueError:
        return None


def _count_values(fields: list[str]) -> int:
    """How many numbers end the line, leaving one field for the word."""
    return len(list(takewhile(_is_number, reversed(fields[1:]))))
