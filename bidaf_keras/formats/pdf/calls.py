"""PDFium's functions that are called for every word, without the checks of their arguments.

Those take more time than the calls themselves. So each argument must be a handle, an int or made with `ctypes.byref`.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as pdfium


def _unchecked(function: Any) -> Callable[..., Any]:
    unchecked = ctypes.PYFUNCTYPE(function.restype)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    unchecked.argtypes = None  # type: ignore[assignment]
    return unchecked


get_char_box = _unchecked(pdfium.FPDFText_GetLooseCharBox)
get_ink_box = _unchecked(pdfium.FPDFText_GetCharBox)
get_char_origin = _unchecked(pdfium.FPDFText_GetCharOrigin)
get_char_matrix = _unchecked(pdfium.FPDFText_GetMatrix)
get_font_info = _unchecked(pdfium.FPDFText_GetFontInfo)
get_font_size = _unchecked(pdfium.FPDFText_GetFontSize)
get_object = _unchecked(pdfium.FPDFPage_GetObject)
get_object_type = _unchecked(pdfium.FPDFPageObj_GetType)
get_bounds = _unchecked(pdfium.FPDFPageObj_GetBounds)
get_fill_colour = _unchecked(pdfium.FPDFPageObj_GetFillColor)
get_render_mode = _unchecked(pdfium.FPDFTextObj_GetTextRenderMode)
