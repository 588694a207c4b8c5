"""A prepared document as bytes, to pass between processes and to keep in a saved index.

This is a stored format, and so are the numbers of `Kind`. A record is a zlib stream, which has a checksum, of a line
of JSON and then little-endian arrays. The line holds `[values, [[name, type, shape], ...]]`.
"""

import json
import math
import sys
import zlib
from typing import Any

import numpy as np

from bidaf_keras.documents.document import Document
from bidaf_keras.documents.offsets import OffsetMap
from bidaf_keras.documents.outline import Outline
from bidaf_keras.documents.passages import Split
from bidaf_keras.documents.prose import Part, Prose
from bidaf_keras.formats.layout import Kind

FAST, UNCOMPRESSED = 1, 0  # zlib's levels
_KINDS = {kind.value: kind for kind in Kind}


def pack(values: Any, arrays: dict[str, np.ndarray] | None = None, level: int = FAST) -> bytes:
    little = {name: np.asarray(array, array.dtype.newbyteorder("<")) for name, array in (arrays or {}).items()}
    line = json.dumps([values, [[name, array.dtype.str, array.shape] for name, array in little.items()]])
    return zlib.compress(b"".join([line.encode(), b"\n", *(array.tobytes() for array in little.values())]), level)


def unpack(record: bytes) -> tuple[Any, dict[str, np.ndarray]]:
    data = zlib.decompress(record)
    start = data.index(b"\n") + 1
    values, layout = json.loads(data[:start])
    arrays = {}
    for name, kind, shape in layout:
        # A copy is aligned, and does not keep the rest of the record in memory.
        arrays[name] = np.frombuffer(data, kind, math.prod(shape), start).reshape(shape).copy()
        start += arrays[name].nbytes
    return values, arrays


def pack_split(split: Split, level: int = FAST) -> bytes:
    arrays = split._asdict()
    arrays["word_starts"] = np.diff(split.word_starts, prepend=np.int32(0))  # small numbers compress well
    return pack(arrays.pop("spellings"), arrays, level)


def unpack_split(record: bytes) -> Split:
    spellings, arrays = unpack(record)
    arrays["word_starts"] = arrays["word_starts"].cumsum(dtype=np.int32)
    return Split(spellings=list(map(sys.intern, spellings)), **arrays)


def pack_text(document: Document, level: int = FAST) -> bytes:
    """All but its split."""
    prose = document.prose
    parts = [(part.start, part.end, part.kind.value, part.level) for part in prose.parts]
    arrays = {"text": _as_array(document.text), "parts": np.array(parts, np.int32)}
    if prose.offsets:
        arrays |= {"prose": _as_array(prose.text), "offsets": prose.offsets.rows()}
    if prose.outline:
        arrays |= prose.outline._asdict()
    return pack({"commands": prose.commands, "pages": document.page_starts}, arrays, level)


def unpack_document(record: bytes, split: Split, source: str) -> Document:
    values, arrays = unpack(record)
    text = _as_text(arrays["text"])
    prose_text = _as_text(arrays["prose"]) if "prose" in arrays else text
    prose = Prose(
        text=prose_text,
        offsets=OffsetMap(arrays["offsets"], len(prose_text)) if "offsets" in arrays else None,
        parts=[Part(start, end, _KINDS[kind], level) for start, end, kind, level in arrays["parts"].tolist()],
        commands=[(start, end) for start, end in values["commands"]],
        outline=Outline(arrays["stretches"], arrays["cell_spans"]) if "stretches" in arrays else None,
    )
    document = Document(text, source)
    document.page_starts = [(offset, page) for offset, page in values["pages"]]
    vars(document)["prose"] = prose
    vars(document.passages)["split"] = split
    return document


def _as_array(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)


def _as_text(array: np.ndarray) -> str:
    return array.tobytes().decode(errors="surrogatepass")
