"""The text of a PDF. Paragraphs and headings are worked out from where its lines are, and in what type."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter

from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.furniture import contents_lines, running_lines
from bidaf_keras.formats.isolation import convert
from bidaf_keras.formats.layout import Kind, Layout
from bidaf_keras.formats.lines import ends_sentence
from bidaf_keras.formats.mending import Mender
from bidaf_keras.formats.pdf_lines import Phrase, PrintedLine
from bidaf_keras.formats.pdf_tables import table_at
from bidaf_keras.formats.writing import Run, TextWriter

_BULLET = re.compile(r"[•◦▪■‣·∙\uf0b7\uf0a7]\s*|[-–*]\s+")
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)[.)]?\s")
_PAGE_NUMBER = re.compile(r"(?:page |- ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,4}| ?-)?", re.IGNORECASE)
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")  # Chinese and Japanese
_STATES_A_FIGURE = re.compile(r": \d|[$£€] ?\d")  # an invoice prints its total large
_LARGER = 1.1
_MAX_HEADING = 250  # characters


def read_pdf(data: bytes, name: str) -> tuple[str, Layout]:
    listed = convert(f"{__package__}.pdf_converter", data, name)
    lines = [PrintedLine([Phrase(*phrase) for phrase in phrases], *rest) for phrases, *rest in listed]
    if not lines:
        raise BiDAFError(f"{name} has no text, so it is probably scanned. Run it through OCR first.")
    return _Reader(lines, name).read()


class _Reader:
    def __init__(self, lines: list[PrintedLine], name: str) -> None:
        self._writer = TextWriter(name)
        self._mender = Mender("\n".join(line.text for line in lines))
        characters: Counter[float] = Counter()
        for line in lines:
            characters[line.size] += len(line.text)
        self._body_size = characters.most_common(1)[0][0]
        self._larger_sizes = sorted((size for size in characters if size > _LARGER * self._body_size), reverse=True)
        self._spacing = _line_spacing(lines, self._body_size)
        self._lines = list(self._content(lines)) or lines
        rights = sorted(line.right for line in self._lines)
        self._right_margin = rights[len(rights) * 9 // 10]

    def _content(self, lines: list[PrintedLine]) -> Iterator[PrintedLine]:
        """The lines without running headers, footers and tables of contents."""
        pages = [list(page) for _, page in groupby(lines, attrgetter("page"))]
        edges = [line for page in pages for line in self._set_apart(page)]
        running = running_lines([(line.page, line.text) for line in edges], len(pages))
        # A header may name the section and so change on every page, but it keeps its place.
        pages_at = defaultdict(set)
        for line in edges:
            pages_at[round(line.y)].add(line.page)
        left_out = set()
        for place, line in enumerate(edges):
            keeps_its_place = line.is_in_margin and len(pages_at[round(line.y)]) >= max(4, len(pages) / 2)
            is_small = line.size <= _LARGER * self._body_size
            if is_small and (place in running or keeps_its_place or _PAGE_NUMBER.fullmatch(line.text)):
                left_out.add(id(line))
        for page in pages:
            entries = contents_lines([line.text for line in page])
            yield from (line for place, line in enumerate(page) if id(line) not in left_out and place not in entries)

    def _set_apart(self, page: list[PrintedLine]) -> Iterator[PrintedLine]:
        """The few lines at the top and at the bottom that a gap separates from the rest."""
        step = self._spacing * self._body_size
        downwards = sorted(page, key=attrgetter("y"))
        for ordered in (downwards, downwards[::-1]):
            for count, (line, inner) in enumerate(pairwise(ordered), 1):
                if abs(line.y - ordered[0].y) > 2.5 * step:
                    break
                if abs(inner.y - line.y) > 1.5 * step:
                    yield from ordered[:count]
                    break

    def read(self) -> tuple[str, Layout]:
        paragraph: list[PrintedLine] = []
        notes: list[PrintedLine] = []  # small print that interrupts a paragraph at the foot of a page
        place = 0
        while place < len(self._lines):
            line = self._lines[place]
            table = table_at(self._lines, place)
            if not table and paragraph and self._is_footnote(paragraph[-1], line):
                notes.append(line)
            elif not table and paragraph and self._goes_on(paragraph, line):
                paragraph.append(line)
            else:
                self._write(paragraph)
                self._write(notes)
                paragraph, notes = [] if table else [line], []
            if table:
                rows = [[self._runs([(words, line.page) for words in cell]) for cell in row] for row in table.rows]
                self._writer.table(rows, line.is_bold or None)
            place = table.end if table else place + 1
        self._write(paragraph)
        self._write(notes)
        return self._writer.finish()

    def _is_footnote(self, above: PrintedLine, line: PrintedLine) -> bool:
        is_cut_off = above.size == self._body_size and not ends_sentence(above.text) and self._is_full(above)
        is_small_print = line.size < 0.9 * above.size and not line.is_code
        return is_cut_off and is_small_print and line.page == above.page and line.y > above.y + 1.5 * above.size

    def _is_full(self, line: PrintedLine) -> bool:
        return line.right > self._right_margin - 8 * line.size

    def _goes_on(self, paragraph: list[PrintedLine], line: PrintedLine) -> bool:
        above = paragraph[-1]
        is_finished = ends_sentence(above.text)
        drop = line.y - above.y
        if line.page == above.page and abs(drop) < 0.6 * above.size and line.left >= above.right - above.size:
            return True  # a raised or lowered character cut the line in two
        if max(line.size, above.size) > _LARGER * min(line.size, above.size) + 0.2 or _BULLET.match(line.text):
            return False
        is_wrapped = not is_finished and (self._is_full(above) or line.text[0].islower())
        if line.page != above.page or drop < 0:  # a new page or column
            return is_wrapped and line.is_bold == above.is_bold and not (line.is_code and not self._is_full(above))
        if drop > 1.2 * self._spacing * line.size:
            return False
        if line.is_code and paragraph[0].is_code:
            return True
        if (line.is_bold, line.is_code) != (above.is_bold, above.is_code):
            return not is_finished and self._is_full(above)
        is_item = len(paragraph) == 1 and (_BULLET.match(above.text) or _NUMBERED.match(above.text))
        is_indented = line.left > above.left + 0.8 * line.size and not is_item
        is_short = above.right < max(line.right, paragraph[0].right) - 8 * line.size
        return not (is_finished and (is_indented or is_short or _NUMBERED.match(line.text)))

    def _write(self, lines: list[PrintedLine]) -> None:
        if not lines:
            return
        first = lines[0]
        runs: list[Run] = [(line.text, line.page) for line in lines]
        if level := self._heading_level(lines):
            self._writer.block(Kind.HEADING, self._runs(runs), level)
        elif all(line.is_code for line in lines) and first.size != self._body_size:
            self._writer.block(Kind.CODE, [runs[0], *((f"\n{words}", page) for words, page in runs[1:])])
        elif bullet := _BULLET.match(first.text):
            self._writer.block(Kind.ITEM, self._runs([(first.text[bullet.end() :], first.page), *runs[1:]]))
        else:
            self._writer.block(Kind.PARAGRAPH, self._runs(runs))

    def _heading_level(self, lines: list[PrintedLine]) -> int:
        first, title = lines[0], " ".join(line.text for line in lines)
        if len(title) > _MAX_HEADING or _STATES_A_FIGURE.search(title) or (title.endswith(".") and not first.is_bold):
            return 0
        if first.size in self._larger_sizes:
            return min(self._larger_sizes.index(first.size) + 1, 10)
        number = _NUMBERED.match(title)
        is_bold = all(line.is_bold for line in lines)
        return 11 + min(number[1].count("."), 5) if is_bold and number and not title.endswith(".") else 0

    def _runs(self, lines: list[Run]) -> list[Run]:
        """The lines of one paragraph, joined up."""
        runs = []
        for (words, page), (below, _) in pairwise(lines):
            if words.endswith("\xad"):
                words = words[:-1]
            elif words.endswith(("-", "\u2010")) and words[-2:-1].strip():
                words = words[:-1] + self._mender.hyphen_between(words[:-1], below)
            elif not _is_broken_unspaced(words, below):
                words += " "
            runs.append((words, page))
        return runs + lines[-1:]


def _is_broken_unspaced(above: str, below: str) -> bool:
    """Whether the line was broken where the text has no space: in Chinese or Japanese, at a dash, or in a path."""
    is_after_mark = above.endswith(("/", "–", "—")) and above[-2:-1].strip() != ""
    return is_after_mark or bool(_UNSPACED.match(above[-1:]) and _UNSPACED.match(below))


def _line_spacing(lines: list[PrintedLine], body_size: float) -> float:
    """The commonest distance between the lines of a paragraph, in font sizes."""
    drops = Counter(
        round(below.y - above.y)
        for above, below in pairwise(lines)
        if above.size == below.size == body_size and 0.8 * body_size < below.y - above.y < 2.6 * body_size
        if not ends_sentence(above.text) and len(above.text) > 30
    )
    return drops.most_common(1)[0][0] / body_size if drops else 1.2
