"""Lists the lines of a PDF with PDFium, each with its place and type. Runs in its own process."""

import ctypes
import faulthandler
import math
import re
from collections.abc import Iterator

import pypdfium2
import pypdfium2.raw as pdfium

from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.isolation import serve
from bidaf_keras.formats.limits import MAX_DOCUMENT_CHARACTERS, MAX_PAGE_SECONDS, MAX_PAGES
from bidaf_keras.formats.pdf_lines import Phrase, PrintedLine

# PDFium joins two lines where the first ends with a hyphen, and puts one of these in its place.
_HYPHENS = "\ufffe\x02"
_LINE = re.compile(rf"[^\r\n{_HYPHENS}]+[{_HYPHENS}]?")
_WORD = re.compile(r"[^\s\0\x01\x03-\x1f]+")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx|sfbx", re.IGNORECASE)
_FIXED_WIDTH = re.compile(rb"mono|courier|consol|menlo|nimbusmon|cmtt|sftt", re.IGNORECASE)
_COLUMN_GAP = 0.95  # in font sizes


def to_lines(data: bytes) -> list[PrintedLine]:
    lines: list[PrintedLine] = []
    characters = 0
    try:
        faulthandler.dump_traceback_later(MAX_PAGE_SECONDS, exit=True)  # ends the process even inside PDFium
        pdf = pypdfium2.PdfDocument(data)
        if len(pdf) > MAX_PAGES:
            raise BiDAFError(f"has {len(pdf):,} pages; the limit is {MAX_PAGES:,}.")
        for number in range(len(pdf)):
            faulthandler.dump_traceback_later(MAX_PAGE_SECONDS, exit=True)
            page = _Page(pdf[number], number + 1)
            characters += len(page.text)
            if characters > MAX_DOCUMENT_CHARACTERS:
                raise BiDAFError(f"has more than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters.")
            lines += page.lines()
            page.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise BiDAFError("is locked with a password. Save a copy without one.") from None
        raise BiDAFError("is a damaged or incomplete PDF.") from None
    finally:
        faulthandler.cancel_dump_traceback_later()
    return lines


class _Page:
    def __init__(self, page: pypdfium2.PdfPage, number: int) -> None:
        self._page, self._number = page, number
        self._text_page = page.get_textpage()
        self._raw = self._text_page.raw
        self._box = pdfium.FS_RECTF()
        self.text = self._text_page.get_text_range()
        count = self._text_page.count_chars()
        if len(self.text) != count:  # each character must keep its index
            self.text = "".join(chr(min(pdfium.FPDFText_GetUnicode(self._raw, at), 0x10FFFF)) for at in range(count))

    def close(self) -> None:
        self._page.close()

    def lines(self) -> Iterator[PrintedLine]:
        _, bottom, _, top = self._page.get_bbox()
        for line in _LINE.finditer(self.text):
            if words := [word.span() for word in _WORD.finditer(self.text, *line.span())]:
                # The middle of three, since a line may begin with a bullet and end with a footnote's number.
                fonts = [self._font(at) for at in (words[0][0], words[len(words) // 2][0], words[-1][0])]
                size, baseline, _, _ = sorted(fonts)[1]
                yield PrintedLine(
                    phrases=self._phrases(words, size),
                    page=self._number,
                    y=round(top - baseline, 1),
                    is_in_margin=min(top - baseline, baseline - bottom) < 0.07 * (top - bottom),
                    size=round(size, 1),
                    is_bold=all(font[2] for font in fonts),
                    is_code=all(font[3] for font in fonts),
                )

    def _font(self, at: int) -> tuple[float, float, bool, bool]:
        """A character's size and baseline, and whether it is bold and of a fixed width."""
        matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetMatrix(self._raw, at, matrix)
        pdfium.FPDFText_GetCharOrigin(self._raw, at, x, y)
        pdfium.FPDFText_GetFontInfo(self._raw, at, name, len(name), None)
        size = abs(pdfium.FPDFText_GetFontSize(self._raw, at)) * math.hypot(matrix.c, matrix.d)
        return max(size, 1), y.value, bool(_BOLD.search(name.value)), bool(_FIXED_WIDTH.search(name.value))

    def _phrases(self, words: list[tuple[int, int]], size: float) -> list[Phrase]:
        """The line, cut where a gap is wide enough to lie between columns."""
        groups: list[tuple[list[str], float, float]] = []
        for start, end in words:
            pdfium.FPDFText_GetLooseCharBox(self._raw, start, self._box)
            left = self._box.left
            pdfium.FPDFText_GetLooseCharBox(self._raw, end - 1, self._box)
            if groups and left - groups[-1][2] < _COLUMN_GAP * size:
                groups[-1][0].append(self.text[start:end])
                groups[-1] = (*groups[-1][:2], self._box.right)
            else:
                groups.append(([self.text[start:end]], left, self._box.right))
        return [Phrase(_spelled(" ".join(group)), round(left, 1), round(right, 1)) for group, left, right in groups]


def _spelled(words: str) -> str:
    """With its hyphen, and with the halves of a character beyond 16 bits joined."""
    words = words[:-1] + "-" if words[-1] in _HYPHENS else words
    return words if words.isascii() else words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


if __name__ == "__main__":
    serve(to_lines)
