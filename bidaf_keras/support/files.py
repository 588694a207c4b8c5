"""Opens users' files however they were saved: compressed or not, in any common encoding."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from bidaf_keras.errors import BiDAFError

MEGABYTE = 1 << 20

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, which it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_BINARY_KINDS = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"PK\x03\x04": "a zip archive or an Office document",
}
_CONTROL_CHARACTER = re.compile(r"[\0-\x06\x0e-\x19\x1c-\x1f]")


@contextmanager
def open_unpacked(path: Path) -> Iterator[io.BufferedReader]:
    """Stream a plain, gzipped or zipped file. `archive.zip/name` picks one file of several."""
    try:
        with ExitStack() as stack:
            in_archive = not path.exists() and path.parent.is_file()
            file = stack.enter_context((path.parent if in_archive else path).open("rb"))
            magic = file.peek(4)[:4]
            if magic == b"PK\x03\x04":
                archive = stack.enter_context(zipfile.ZipFile(file))
                yield io.BufferedReader(cast(io.RawIOBase, _open_member(archive, path, in_archive)))
            elif in_archive:
                raise FileNotFoundError
            elif magic.startswith(b"\x1f\x8b"):
                yield io.BufferedReader(cast(io.RawIOBase, gzip.GzipFile(fileobj=file)))
            else:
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
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise BiDAFError(f"{path} is an Office document or e-book, not text. Save it as text or CSV first.")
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
    if path.is_file():
        if path.stat().st_size > limit:
            raise _too_large(path, limit)
        # A dry run, so that a small archive of something huge is refused without filling memory.
        with open_unpacked(path) as stream:
            for _ in _chunks(stream, path, limit):
                pass
    with open_unpacked(path) as stream:
        return read_stream(stream, path, limit)


def unicode_encoding(head: bytes) -> str:
    """The Unicode encoding that a file's first bytes show; UTF-8 if they show none."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as the zero half of every ASCII character.
    even, odd = head[0:400:2].count(0), head[1:400:2].count(0)
    if max(even, odd) > max(1, len(head[:400]) // 16) and min(even, odd) * 8 <= max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    """The text in `data`, which may be UTF-8, UTF-16, UTF-32 or Windows-1252."""
    for magic, kind in _BINARY_KINDS.items():
        if data.startswith(magic):
            raise BiDAFError(f"{name} is {kind}, not plain text. Convert it to text first.")
    encoding = encoding or unicode_encoding(data)
    sample = data[:4096].decode(encoding, "replace")
    if len(_CONTROL_CHARACTER.findall(sample)) > max(1, len(sample) // 50):
        raise BiDAFError(f"{name} is a binary file, not plain text. Convert it to text first.")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding == "utf-8" and (text := _as_windows_1252(data)) is not None:
            return text
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise BiDAFError(
            f"{name}, line {line}: the text is not valid UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
        ) from None


def _as_windows_1252(data: bytes) -> str | None:
    """Nearly any bytes decode as Windows-1252, so accept only what looks like Western text."""
    as_utf8 = data.decode("utf-8", "ignore")
    valid_characters = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    invalid_bytes = len(data) - len(as_utf8.encode())
    is_damaged_utf8 = valid_characters >= invalid_bytes
    is_other_script = re.search(rb"[\xc0-\xff][\xa1-\xff]{5}", data) is not None
    try:
        return None if is_damaged_utf8 or is_other_script else data.decode("cp1252")
    except UnicodeDecodeError:
        return None


def read_text(path: Path, limit: int, encoding: str | None = None) -> str:
    """A file's text with its line endings as they are, so that offsets point into the original."""
    return decode(read_bytes(path, limit), path, encoding)
