"""The characters of a page, as PDFium lists them: where each is, and in what type."""

import ctypes
import math
import re
from collections import Counter
from ctypes import byref
from functools import lru_cache
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from bidaf_keras.formats.pdf import calls
from bidaf_keras.formats.pdf.geometry import View
from bidaf_keras.formats.pdf.phrases import Word

_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx|sfbx", re.IGNORECASE)
_FIXED_WIDTH = re.compile(rb"mono|courier|consol|menlo|nimbusmon|cmtt|sftt", re.IGNORECASE)
_LEFT, _TOP, _RIGHT, _BOTTOM = range(4)  # as in PDFium's FS_RECTF
_ALONG_THE_LINE = ((_LEFT, _RIGHT), (_BOTTOM, _TOP), (_RIGHT, _LEFT), (_TOP, _BOTTOM))  # for each quarter turn
_NAME_BYTES = ctypes.c_ulong(128)
_SAMPLED_FOR_DIRECTION = 15


class Type(NamedTuple):
    size: float
    turns: int  # quarter turns anticlockwise
    is_bold: bool
    is_code: bool


class Characters:
    """Each is known by its index in `text`. Calls into PDFium take most of a PDF's time, so their buffers are kept."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._edges, self._matrix = (ctypes.c_float * 4)(), pdfium.FS_MATRIX()
        self._name = ctypes.create_string_buffer(_NAME_BYTES.value)
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._ink = [ctypes.c_double() for _ in "lrbt"]
        self._ink_pointers = [byref(edge) for edge in self._ink]
        self._list(page)
        # PDFium orders words as a viewer would show them, which is wrong for a page that is shown on its side.
        self.turns = self._usual_turns()
        if page.get_rotation() != 90 * self.turns:
            page.set_rotation(90 * self.turns)
            self._list(page)

    def _list(self, page: pypdfium2.PdfPage) -> None:
        self._text_page = page.get_textpage()
        self._raw = self._text_page.raw
        self.text = self._text_page.get_text_range()
        count = self._text_page.count_chars()
        if len(self.text) != count:  # each character must keep its index
            self.text = "".join(chr(min(pdfium.FPDFText_GetUnicode(self._raw, at), 0x10FFFF)) for at in range(count))

    def _usual_turns(self) -> int:
        sample = range(0, len(self.text), len(self.text) // _SAMPLED_FOR_DIRECTION + 1)
        turns = Counter(self.type(at).turns for at in sample if not self.text[at].isspace())
        return turns.most_common(1)[0][0] if turns else 0

    def type(self, at: int) -> Type:
        matrix = self._matrix
        calls.get_char_matrix(self._raw, at, byref(matrix))
        calls.get_font_info(self._raw, at, self._name, _NAME_BYTES, None)
        size = calls.get_font_size(self._raw, at)
        return _type(size, matrix.a, matrix.b, matrix.c, matrix.d, self._name.value)

    def baseline(self, at: int, view: View) -> float:
        calls.get_char_origin(self._raw, at, byref(self._x), byref(self._y))
        return view.point(self._x.value, self._y.value)[1]

    def ink(self, at: int, view: View) -> tuple[float, float]:
        """The top and bottom of a character's own shape."""
        calls.get_ink_box(self._raw, at, *self._ink_pointers)
        left, right, bottom, top = self._ink
        one, other = view.point(left.value, top.value)[1], view.point(right.value, bottom.value)[1]
        return (one, other) if one < other else (other, one)

    def on_page(self, spans: list[tuple[int, int]], view: View) -> list[Word]:
        """Each run of characters with its left and right, unless it lies beside the page."""
        text, raw, measure = self.text, self._raw, calls.get_char_box
        edges, pointer = self._edges, byref(self._edges)
        start_edge, end_edge = _ALONG_THE_LINE[view.turns]
        origin, direction, width = view.point(0, 0)[0], 1 if view.turns < 2 else -1, view.width
        words = []
        for start, end in spans:
            measure(raw, start, pointer)
            left = origin + direction * edges[start_edge]
            if end - start > 1:
                measure(raw, end - 1, pointer)
            right = origin + direction * edges[end_edge]
            if right > 0 and left < width:
                words.append((text[start:end], left, right, start))
        return words


@lru_cache(maxsize=1000)
def _type(size: float, a: float, b: float, c: float, d: float, font: bytes) -> Type:
    """From the font's nominal size and the matrix that scales and turns it."""
    turns = round(math.atan2(b * size, a * size) / (math.pi / 2)) % 4
    return Type(max(abs(size) * math.hypot(c, d), 1), turns, bool(_BOLD.search(font)), bool(_FIXED_WIDTH.search(font)))
