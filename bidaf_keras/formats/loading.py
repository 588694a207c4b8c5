"""The way in: a file, its bytes or a string, to a text and its layout."""

import importlib
from pathlib import Path

from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.layout import Loaded as Loaded
from bidaf_keras.formats.layout import Source, Unreadable
from bidaf_keras.formats.registry import BY_SUFFIX, REFUSED, TEXT, format_of, suffix_of
from bidaf_keras.formats.text.reading import text_layout as text_layout
from bidaf_keras.support.files import MEGABYTE, read_bytes


def is_known_kind(name: str) -> bool:
    """Whether a file in a folder is worth opening, if only to say what it should be saved as."""
    suffix = suffix_of(name)
    is_listed = suffix in BY_SUFFIX or suffix in REFUSED
    return is_listed or not suffix or name.upper().startswith(("README", "LICENSE", "LICENCE"))


def load_file(path: Path, encoding: str | None = None) -> Loaded:
    limit = BY_SUFFIX.get(path.suffix.lower(), TEXT).max_bytes
    return load_bytes(read_bytes(path, limit), str(path), encoding)


def load_bytes(data: bytes, name: str, encoding: str | None = None) -> Loaded:
    return load_source(Source(data, name, suffix_of(name), encoding))


def load_source(source: Source) -> Loaded:
    try:
        return _load(source)
    except Unreadable as error:
        raise BiDAFError(f"{source.name} {error}") from None


def _load(source: Source) -> Loaded:
    chosen = format_of(source.data, source.suffix)
    if len(source.data) > chosen.max_bytes:
        raise Unreadable(f"is {chosen.name}, and is over the limit of {chosen.max_bytes // MEGABYTE} MB.")
    module = f"{__package__}.{chosen.module}"
    if not chosen.is_converter:
        return importlib.import_module(module).load(source)
    from bidaf_keras.formats.isolation import convert_apart
    from bidaf_keras.formats.writing import written

    return written(convert_apart(module, source.data), source.name)
