"""Turns a Word file into HTML with mammoth, which leaves out headers, footers and comments. Runs in its own process."""

import io
import re
import zipfile

import mammoth

from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.isolation import serve
from bidaf_keras.formats.layout import NEW_PAGE
from bidaf_keras.formats.limits import MAX_NESTING, MAX_WORD_XML_BYTES
from bidaf_keras.support.files import MEGABYTE

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name^='toc '] => p.toc:fresh
p[style-name='table of figures'] => p.toc:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
"""
# A Word file has no pages. But Word notes where they began when it last laid it out, which mammoth would ignore.
_PAGE_BEGAN = re.compile(rb"<w:lastRenderedPageBreak ?/>")


def to_html(data: bytes) -> str:
    try:
        return mammoth.convert_to_html(
            _text_parts(data),
            style_map=_STYLES,
            include_embedded_style_map=False,
            external_file_access=False,
            convert_image=lambda image: [],
        ).value
    except (BiDAFError, MemoryError):
        raise
    except RecursionError:
        raise BiDAFError(f"nests its elements deeper than the limit of about {MAX_NESTING}.") from None
    except Exception as error:  # mammoth passes on whatever a damaged part makes it meet
        raise BiDAFError(f"is not a Word file, or is a damaged one ({type(error).__name__}).") from None


def _text_parts(data: bytes) -> io.BytesIO:
    """The file without its pictures, and with its pages marked."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as original, zipfile.ZipFile(copy, "w") as archive:
        parts = [part for part in original.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_WORD_XML_BYTES:
            raise BiDAFError(f"unpacks to more than the limit of {MAX_WORD_XML_BYTES // MEGABYTE} MB, pictures apart.")
        for part in parts:
            with original.open(part) as file:
                xml = file.read(part.file_size)
            if b"<!DOCTYPE" in xml:
                raise BiDAFError("declares XML entities, which no Word file does.")
            archive.writestr(part.filename, _PAGE_BEGAN.sub(f"<w:t>{NEW_PAGE}</w:t>".encode(), xml))
    return copy


if __name__ == "__main__":
    serve(to_html)
