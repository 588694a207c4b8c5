"""The text of a PowerPoint file. Each slide is a page, with its title as a heading and its notes at the end."""

import io
from collections.abc import Iterable
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import CONTENT_TYPE
from pptx.opc.package import PartFactory
from pptx.package import Package as Presentation
from pptx.parts.presentation import PresentationPart

from bidaf_keras.formats.content import Content
from bidaf_keras.formats.grid import Cell
from bidaf_keras.formats.layout import Kind
from bidaf_keras.formats.office.package import Element, check_limits, child, tag_of
from bidaf_keras.formats.office.shapes import is_hidden, read_text

_TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.VERTICAL_TITLE)
_FURNITURE = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.SLIDE_NUMBER)


def convert(data: bytes) -> Content:
    check_limits(data)
    # pptx.Presentation would refuse a slide show, which differs only in its declared type.
    PartFactory.part_type_for[CONTENT_TYPE.PML_SLIDESHOW_MAIN] = PresentationPart
    presentation: Any = Presentation.open(io.BytesIO(data)).main_document_part.presentation
    size = presentation.slide_width, presentation.slide_height
    content = Content()
    for content.page, slide in enumerate(presentation.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            continue
        shapes = [shape for shape in slide.shapes if _is_on_slide(shape, *size)]
        _read_shapes(sorted(shapes, key=lambda shape: _role(shape) not in _TITLES), content)
        # A shape with an equation is wrapped so that older programs, and python-pptx, pass it over.
        for body in slide.element.iterfind(".//{*}AlternateContent/{*}Choice//{*}txBody"):
            read_text(body, content)
        if slide.has_notes_slide:
            _read_shapes(slide.notes_slide.shapes, content)
    return content


def _role(shape: Any) -> PP_PLACEHOLDER | None:
    return shape.placeholder_format.type if shape.is_placeholder else None


def _is_on_slide(shape: Any, width: int | None, height: int | None) -> bool:
    if None in (width, height, shape.left, shape.top, shape.width, shape.height):
        return True
    return -shape.width <= shape.left < width and -shape.height <= shape.top < height


def _read_shapes(shapes: Iterable[Any], content: Content) -> None:
    for shape in shapes:
        if is_hidden(shape.element) or _role(shape) in _FURNITURE:
            continue
        if isinstance(shape, pptx.shapes.group.GroupShape):
            _read_shapes(shape.shapes, content)
        elif (body := child(shape.element, "txBody")) is not None:
            if _role(shape) in _TITLES:
                content.add(Kind.HEADING, _line(body, content), level=1)
            else:
                read_text(body, content)
        elif getattr(shape, "has_table", False):
            _read_table(shape.table, content)
        elif getattr(shape, "has_chart", False):
            content.unread.append("a chart")
        elif tag_of(shape.element) == "graphicFrame":
            content.unread.append("a diagram or an embedded object")


def _read_table(table: Any, content: Content) -> None:
    rows = [[_cell(cell, content) for cell in row.cells if not cell.is_spanned] for row in table.rows]
    content.add_table(rows, 1 if table.first_row else None)


def _cell(cell: Any, content: Content) -> Cell:
    runs = [run for paragraph in cell.text_frame.paragraphs for run in paragraph.runs if run.text.strip()]
    is_bold = bool(runs) and all(run.font.bold for run in runs)
    text = _line(cell.text_frame._txBody, content)  # noqa: SLF001  (the library does not show struck or raised text)
    return Cell(text, cell.span_height, cell.span_width, is_bold, content.page)


def _line(body: Element, content: Content) -> str:
    inner = content.inner()
    read_text(body, inner)
    return inner.as_line()
