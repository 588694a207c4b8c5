"""What lies over a page and is no part of its text: a form's values, typed remarks, and marks that strike words out."""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from bidaf_keras.formats.notation import tick_box
from bidaf_keras.formats.pdf.geometry import Edges

_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13  # among a text field's flags


class Annotations:
    """Those of one page.

    Attributes:
        values: Each text that is shown, and its box.
        struck: The boxes whose words are struck out.
    """

    def __init__(self, page: pypdfium2.PdfPage, form: Any) -> None:
        self.values: list[tuple[str, Edges]] = []
        self.struck: list[Edges] = []
        for number in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
            if annotation := pdfium.FPDFPage_GetAnnot(page.raw, number):
                self._read(annotation, form)
                pdfium.FPDFPage_CloseAnnot(annotation)

    def _read(self, annotation: Any, form: Any) -> None:
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        if kind == pdfium.FPDF_ANNOT_LINK or pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            return
        value = ""
        if kind == pdfium.FPDF_ANNOT_WIDGET and form:
            value = _field_value(form, annotation)
        elif kind == pdfium.FPDF_ANNOT_FREETEXT:
            value = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
        elif kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            self.struck += _marked_boxes(annotation)
        if value.strip():
            self.values.append((" ".join(value.split()), _edges(annotation)))


def _field_value(form: Any, field: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, field)
    if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
        return tick_box(bool(pdfium.FPDFAnnot_IsChecked(form, field)))
    if kind in (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX):
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, field))
        if chosen := [option for option in options if pdfium.FPDFAnnot_IsOptionSelected(form, field, option)]:
            return ", ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, form, field, option) for option in chosen)
    elif kind != pdfium.FPDF_FORMFIELD_TEXTFIELD or pdfium.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD:
        return ""
    return _string(pdfium.FPDFAnnot_GetFormFieldValue, form, field)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """PDFium is asked once for the length, and again for the text."""
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def _edges(annotation: Any) -> Edges:
    box = pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(annotation, box)
    return box.left, box.bottom, box.right, box.top


def _marked_boxes(annotation: Any) -> list[Edges]:
    """One for each line of the marked words."""
    boxes = []
    corners = pdfium.FS_QUADPOINTSF()
    for number in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, number, corners)
        xs, ys = (corners.x1, corners.x2, corners.x3, corners.x4), (corners.y1, corners.y2, corners.y3, corners.y4)
        boxes.append((min(xs), min(ys), max(xs), max(ys)))
    return boxes or [_edges(annotation)]
