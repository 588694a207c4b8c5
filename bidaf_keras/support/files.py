"""Opens users' files however they were saved: compressed or not, in any common encoding."""

import codecs
import gzip
import io
import logging
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from bidaf_keras.errors import BiDAFError

_log = logging.getLogger(__name__)

MEGABYTE = 1 << 20

_ZIP_MAGIC = b"PK\x03\x04"
_GZIP_MAGIC = b"\x1f\x8b"
_BINARY_KINDS = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    _ZIP_MAGIC: "a zip archive or an Office document",
}
_CONTROL_CHARACTER = re.compile(r"[\0-\x06\x0e-\x19\x1c-\x1f]")
_TERMINAL_CODES_AS_SPACES = bytes.maketrans(b"\a\b\v\f\x1a\x1b", b"      ")
_DECLARATION = re.compile(rb"<(?:meta[^>]*charset|\?xml[^>]*encoding) ?=", re.IGNORECASE)
_DECLARATION_BYTES = 4096
# The rest of a stream may hold more than ASCII, and browsers take Latin-1 to mean Windows-1252.
_WIDER_ENCODINGS = {"ascii": "utf-8", "ISO-8859-1": "Windows-1252"}
_SURE_CONFIDENCE = 0.75  # chardet gives more than this where the bytes prove an encoding
_NOT_FOR_FILES = ("idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape")
_ENCODINGS_WITH_MARK = {
    codecs.BOM_UTF8: ("utf-8", "utf-8-sig"),
    codecs.BOM_UTF16_LE: ("utf-16", "utf-16-le", "utf-32", "utf-32-le"),
    codecs.BOM_UTF16_BE: ("utf-16", "utf-16-be"),
}


def file_on_disk(path: Path) -> Path:
    """`path`, or the archive if it has the form `archive.zip/name`."""
    return path.parent if not path.exists() and path.parent.is_file() else path


@contextmanager
def open_unpacked(path: Path) -> Iterator[io.BufferedReader]:
    """Stream a plain, gzipped or zipped file. `archive.zip/name` picks one file of several.

    An Office document or e-book is a zip too, but one document, so it comes as it is.
    """
    try:
        with ExitStack() as stack:
            in_archive = file_on_disk(path) != path
            file = stack.enter_context(file_on_disk(path).open("rb"))
            magic = file.peek(4)
            archive = stack.enter_context(zipfile.ZipFile(file)) if magic.startswith(_ZIP_MAGIC) else None
            if archive and not {"[Content_Types].xml", "mimetype"}.intersection(archive.namelist()):
                yield io.BufferedReader(cast(io.RawIOBase, _open_member(archive, path, in_archive)))
            elif in_archive:
                raise FileNotFoundError
            elif magic.startswith(_GZIP_MAGIC):
                yield io.BufferedReader(cast(io.RawIOBase, gzip.GzipFile(fileobj=file)))
            else:
                if archive:
                    file.seek(0)
                yield file
    except FileNotFoundError:
        raise BiDAFError(f"{path} does not exist.") from None
    except IsADirectoryError:
        raise BiDAFError(f"{path} is a folder, not a file.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise BiDAFError(f"{path} is a damaged or incomplete archive: {error}") from None
    except OSError as error:
        raise BiDAFError(f"Cannot read {path}: {error.strerror or error}") from None


def _open_member(archive: zipfile.ZipFile, path: Path, named: bool) -> IO[bytes]:
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    chosen = [name for name in names if not named or Path(name).name == path.name]
    if len(chosen) != 1:
        raise BiDAFError(
            f"{path}: the archive holds {', '.join(names[:8]) or 'nothing'}. Name one as ARCHIVE.zip/FILE."
        )
    try:
        return archive.open(chosen[0])
    except RuntimeError as error:  # a password, or a compression method that Python lacks
        raise BiDAFError(f"Cannot unpack {path}: {error}") from None


def _too_large(name: object, limit: int) -> BiDAFError:
    return BiDAFError(f"{name} holds more than the limit of {limit // MEGABYTE:,} MB. Split it into parts.")


def _chunks(stream: IO[bytes], name: object, limit: int) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(MEGABYTE):
        size += len(chunk)
        if size > limit:
            raise _too_large(name, limit)
        yield chunk


def read_stream(stream: IO[bytes], name: object, limit: int) -> bytes:
    return b"".join(_chunks(stream, name, limit))


def read_bytes(path: Path, limit: int) -> bytes:
    """A file's unpacked content, of at most `limit` bytes."""
    if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises where it may not look)
        if path.stat().st_size > limit:
            raise _too_large(path, limit)
        # A dry run, so that a small archive of something huge is refused without filling memory.
        with open_unpacked(path) as stream:
            for _ in _chunks(stream, path, limit):
                pass
    with open_unpacked(path) as stream:
        return read_stream(stream, path, limit)


def choose_encoding(data: bytes, name: object, encoding: str | None = None) -> str:
    """The codec for a file's bytes, or for a stream's first ones: `encoding` if it is given, or else chardet's."""
    for magic, kind in _BINARY_KINDS.items():
        if data.startswith(magic):
            raise BiDAFError(f"{name} is {kind}, not plain text. Convert it to text first.")
    codec = _checked_encoding(data, name, encoding) if encoding else _detected_encoding(data, name)
    # Nearly any bytes decode as something, such as an array of small numbers as UTF-16.
    beginning = data[:4096].decode(codec, "replace")
    if len(_CONTROL_CHARACTER.findall(beginning)) > max(1, len(beginning) // 50):
        raise BiDAFError(f"{name} is a binary file, or its encoding is not {encoding or codec}.")
    return codec


def _detected_encoding(data: bytes, name: object) -> str:
    import chardet

    # chardet would take a log's colour codes for binary data, and a text that begins "BMW" for a bitmap.
    sample = data.translate(_TERMINAL_CODES_AS_SPACES)
    if sample[:2].isalpha():
        sample = sample.replace(sample[:2], b"  ", 1)
    # A page may declare a rare encoding, but guessing among all of them goes wrong more often.
    is_declared = _DECLARATION.search(data, 0, _DECLARATION_BYTES)
    era = chardet.EncodingEra.ALL if is_declared else chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(sample, encoding_era=era, max_bytes=len(sample) + 1)
    encoding = found["encoding"]
    if encoding is None:
        raise BiDAFError(f"{name} is a binary file, not plain text. Convert it to text first.")
    if data and found["confidence"] < _SURE_CONFIDENCE:
        _log.warning(f"{name} is not UTF-8, and was read as {encoding}. If that is wrong, name its encoding.")
    return _WIDER_ENCODINGS.get(encoding, encoding)


def _checked_encoding(data: bytes, name: object, encoding: str) -> str:
    try:
        codec = codecs.lookup(encoding).name
        if codec in _NOT_FOR_FILES:
            raise LookupError
        b"text".decode(codec, "replace")  # only text encodings pass, not hex or zlib
    except (LookupError, ValueError):
        raise BiDAFError(f"{encoding!r} is not a text encoding. Name one such as utf-8, cp1250 or big5.") from None
    for mark, encodings in _ENCODINGS_WITH_MARK.items():
        if data.startswith(mark) and codec not in encodings:
            raise BiDAFError(f"{name} begins with the byte-order mark of {encodings[0]}, so it is not {encoding}.")
    if codec in ("utf-16", "utf-32") and not data.startswith((*_ENCODINGS_WITH_MARK, codecs.BOM_UTF32_BE)):
        raise BiDAFError(f"{name} has no byte-order mark, so name its encoding as {codec}-le or {codec}-be.")
    return codec


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    """The text in `data`, without a byte-order mark. `name` is for messages."""
    codec = choose_encoding(data, name, encoding)
    try:
        return data.decode(codec).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(codec, "replace").count("\n") + 1
        raise BiDAFError(
            f"{name}, line {line:,}: the text is not valid {encoding or codec}. Name its encoding, or save it as UTF-8."
        ) from None


def read_text(path: Path, limit: int, encoding: str | None = None) -> str:
    """A file's text with its line endings as they are, so that offsets point into the original."""
    return decode(read_bytes(path, limit), path, encoding)
