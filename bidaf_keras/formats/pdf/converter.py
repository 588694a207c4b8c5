"""Lists the lines of a PDF with PDFium, each with its place and type. Runs in its own process."""

import faulthandler
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.limits import MAX_DOCUMENT_CHARACTERS, MAX_PAGE_SECONDS, MAX_PAGES
from bidaf_keras.formats.pdf.lines import PrintedLine
from bidaf_keras.formats.pdf.page import Page


class Listing(NamedTuple):
    lines: list[PrintedLine]
    unread: list[str]


def convert(data: bytes) -> Listing:
    try:
        faulthandler.dump_traceback_later(MAX_PAGE_SECONDS, exit=True)  # ends the process even inside PDFium
        return _list(pypdfium2.PdfDocument(data))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("is locked with a password. Save a copy without one.") from None
        raise Unreadable("is a damaged or incomplete PDF.") from None
    finally:
        faulthandler.cancel_dump_traceback_later()


def _list(pdf: pypdfium2.PdfDocument) -> Listing:
    if len(pdf) > MAX_PAGES:
        raise Unreadable(f"has {len(pdf):,} pages; the limit is {MAX_PAGES:,}.")
    listing = Listing([], [])
    if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        listing.unread.append("its XFA form, which only Adobe's viewer shows")
    pdf.init_forms()
    characters = 0
    for number in range(1, len(pdf) + 1):
        faulthandler.dump_traceback_later(MAX_PAGE_SECONDS, exit=True)
        opened = pdf[number - 1]
        page = Page(opened, number, pdf.formenv and pdf.formenv.raw)
        characters += page.length
        if characters > MAX_DOCUMENT_CHARACTERS:
            raise Unreadable(f"has more than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters.")
        lines = page.lines()
        listing.lines.extend(lines)
        if page.has_pictures and not lines:
            listing.unread.append(f"page {number}, which is only a picture")
        opened.close()
    return listing
