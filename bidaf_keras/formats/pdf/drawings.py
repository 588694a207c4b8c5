"""What a page draws besides its letters: the lines that rule tables and strike words out, and what text stands on."""

import ctypes
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from bidaf_keras.formats.pdf import calls
from bidaf_keras.formats.pdf.geometry import Edges, overlap

_THICKEST_LINE = 2.5  # points
_WHITE = 250  # of 255


class Drawings:
    """Takes the text that cannot be seen off the page, so this comes before the page's text is read.

    Attributes:
        lines: The thin shapes.
        has_pictures: Whether the page may be a scan.
    """

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.lines: list[Edges] = []
        self.has_pictures = False
        self._colour = [ctypes.c_uint() for _ in "rgba"]
        self._edges = [ctypes.c_float() for _ in "lbrt"]
        self._colour_pointers = [ctypes.byref(part) for part in self._colour]
        self._edge_pointers = [ctypes.byref(edge) for edge in self._edges]
        raw, grounds, unseen = page.raw, [], []
        for number in range(pdfium.FPDFPage_CountObjects(raw)):
            shape = calls.get_object(raw, number)
            kind = calls.get_object_type(shape)
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                if self._leaves_no_ink(shape):
                    unseen.append(shape)
                continue
            left, bottom, right, top = edges = self._bounds(shape)
            if kind != pdfium.FPDF_PAGEOBJ_PATH:
                self.has_pictures |= kind == pdfium.FPDF_PAGEOBJ_IMAGE
                grounds.append(edges)
            elif min(right - left, top - bottom) <= _THICKEST_LINE:
                self.lines.append(edges)
            else:
                grounds.append(edges)
        # White text shows on a coloured box, and OCR lays invisible text over the picture that it read.
        for shape in unseen:
            edges = self._bounds(shape)
            if not any(overlap(edges, ground) for ground in grounds) and pdfium.FPDFPage_RemoveObject(raw, shape):
                pdfium.FPDFPageObj_Destroy(shape)

    def _bounds(self, shape: Any) -> Edges:
        left, bottom, right, top = self._edges
        calls.get_bounds(shape, *self._edge_pointers)
        return left.value, bottom.value, right.value, top.value

    def _leaves_no_ink(self, text: Any) -> bool:
        mode = calls.get_render_mode(text)
        if mode != pdfium.FPDF_TEXTRENDERMODE_FILL:
            return bool(mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
        red, green, blue, opacity = self._colour
        if not calls.get_fill_colour(text, *self._colour_pointers):
            return False
        return opacity.value == 0 or (red.value >= _WHITE and green.value >= _WHITE and blue.value >= _WHITE)
