"""The text of a web page, without its scripts and navigation."""
# ruff: noqa: SIM905  (long lists of names read best as text)

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.html_furniture import is_furniture
from bidaf_keras.formats.layout import NEW_PAGE, Kind, Layout
from bidaf_keras.formats.limits import MAX_ELEMENTS, MAX_NESTING
from bidaf_keras.formats.writing import Run, TextWriter

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_KINDS = dict.fromkeys(_HEADINGS, Kind.HEADING) | {"li": Kind.ITEM, "pre": Kind.CODE, "dt": Kind.TERM}
_BLOCKS = frozenset(_KINDS) | frozenset(
    """
    address article aside blockquote body caption center dd details div dl fieldset figcaption figure footer form
    header hr legend main ol p section summary table tbody td tfoot th thead tr ul
    """.split()
)
_VOID = frozenset(
    """
    area base br col embed hr img input link meta param source track wbr
    """.split()
)
_CLOSED_BY_NEXT = frozenset(
    """
    a dd dt li option p td th tr
    """.split()
)
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*+)(?:[^<>]*+(?<=/)(>))?")
_SCRIPT = re.compile(r"<script\b.*?(?:</script|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE)
# A browser opens these again in every later paragraph if they are never closed, which can take any amount of memory.
_STYLING = re.compile(r"<(/?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.IGNORECASE)
_MAX_SPAN = 30


def read_html(html: str, name: str) -> tuple[str, Layout]:
    if html.count("<") > MAX_ELEMENTS:
        raise BiDAFError(f"{name} has more than the limit of {MAX_ELEMENTS:,} tags.")
    html = _STYLING.sub(r"<\1wbr", html)
    _check_nesting(html, name)
    page = LexborHTMLParser(html)
    reader = _Reader(name, 1 if NEW_PAGE in html else None)
    mains = page.css("main, [role=main]")
    if root := mains[0] if len(mains) == 1 else page.body:
        reader.read(root, Kind.PARAGRAPH, 0)
    reader.end_block(Kind.PARAGRAPH)
    text, layout = reader.writer.finish()
    if not text.strip() and "<script" in html:
        raise BiDAFError(f"{name} has no text until its scripts run. Save the page from a browser first.")
    return text, layout


def _too_deep(name: str) -> BiDAFError:
    return BiDAFError(f"{name} nests its elements deeper than the limit of {MAX_NESTING}.")


def _check_nesting(html: str, name: str) -> None:
    """Before parsing, whose time grows with the square of the depth."""
    stack: list[str] = []
    is_open: Counter[str] = Counter()
    for match in _TAG.finditer(_SCRIPT.sub("", html)):
        closes, tag = match[1], match[2].lower()
        if closes:
            while is_open[tag] and (tag in _BLOCKS or stack[-1] not in _BLOCKS):
                is_open[closed := stack.pop()] -= 1
                if closed == tag:
                    break
        elif tag not in _VOID and (tag in _BLOCKS or not match[3]):
            while tag in _CLOSED_BY_NEXT and stack and (stack[-1] in _CLOSED_BY_NEXT or stack[-1] not in _BLOCKS):
                is_open[stack.pop()] -= 1
            stack.append(tag)
            is_open[tag] += 1
            if len(stack) > MAX_NESTING:
                raise _too_deep(name)


class _Reader:
    def __init__(self, name: str, page: int | None) -> None:
        self.writer = TextWriter(name)
        self._name = name
        self._page = page
        self._words: list[str] = []
        self._in_cell = False

    def read(self, parent: LexborNode, kind: Kind, depth: int) -> None:
        """Reads an element's content, whose own text is of this kind."""
        if depth > MAX_NESTING:
            raise _too_deep(self._name)
        for node in parent.iter(include_text=True):
            tag = node.tag or ""
            if node.is_text_node:
                words = node.text_content or ""
                self._words.append(words if kind is Kind.CODE else words.replace("\n", " "))
            elif tag == "br":
                self._words.append("\n")
            elif tag == "wbr" or not node.is_element_node:
                continue
            elif is_furniture(node):
                self._words.append(NEW_PAGE * node.text().count(NEW_PAGE) if self._page else "")
            elif tag not in _BLOCKS:
                self.read(node, kind, depth + 1)
            elif self._in_cell or kind is Kind.HEADING:
                self._words.append(" ")
                self.read(node, kind, depth + 1)
                self._words.append(" ")
            else:
                self.end_block(kind)
                if self._page and (node.id or "").startswith(("footnote-", "endnote-")):
                    self._page = None  # notes are gathered at the end, whatever page they were on
                if tag != "table" or not self._read_table(node, depth):
                    inner = _KINDS.get(tag, kind)
                    self.read(node, inner, depth + 1)
                    self.end_block(inner, _HEADINGS.get(tag, 0))

    def end_block(self, kind: Kind, level: int = 0) -> None:
        if not self._words:
            return
        lines = "".join(self._words).split("\n")
        self._words = []
        tidy = str.rstrip if kind is Kind.CODE else lambda line: " ".join(line.split())
        # Two line breaks in a row are how many pages end a paragraph.
        for paragraph in "\n".join(map(tidy, lines)).split("\n\n"):
            self.writer.block(kind, self._runs(paragraph.strip("\n")), level)

    def _runs(self, words: str) -> list[Run]:
        if self._page is None:
            return [(words.replace(NEW_PAGE, ""), None)]
        runs: list[Run] = [(run, page) for page, run in enumerate(words.split(NEW_PAGE), self._page)]
        self._page += len(runs) - 1
        return runs

    def _read_table(self, table: LexborNode, depth: int) -> bool:
        """False for a table that only arranges the page."""
        if any(node.mem_id != table.mem_id for node in table.css("table, h1, h2, h3, h4")):
            return False
        rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in table.css("tr")]
        rows = [row for row in rows if row]
        if len(rows) < 2 or max(map(len, rows)) < 2:
            return False
        if caption := table.css_first("caption"):
            self.read(caption, Kind.PARAGRAPH, depth + 1)
            self.end_block(Kind.PARAGRAPH)
        if len(rows[0]) == 1:  # a title across the top
            self.writer.block(Kind.PARAGRAPH, self._cell(rows.pop(0)[0], depth))
        has_header = all(cell.tag == "th" for cell in rows[0][1:]) or bool(table.css_first("thead"))
        self.writer.table(self._grid(rows, depth), has_header or None)
        return True

    def _grid(self, rows: list[list[LexborNode]], depth: int) -> list[list[list[Run]]]:
        """Each cell under its own column. One that spans rows is repeated in each, if it is short."""
        grid = []
        hanging: dict[int, tuple[list[Run], int]] = {}  # by column: a cell from above, and its last row
        for number, row in enumerate(rows):
            cells: list[list[Run]] = []
            first_page = last_page = self._page
            for node in [*row, None]:
                while len(cells) in hanging and hanging[len(cells)][1] >= number:
                    cells.append(hanging[len(cells)][0])
                if node is None:
                    break
                self._page = first_page  # each cell of a row that a page's end cuts has its own mark
                cell = self._cell(node, depth)
                last_page = max(last_page or 0, self._page or 0) or None
                if (height := _span(node, "rowspan")) > 1:
                    is_short = sum(len(words) for words, _ in cell) <= 100
                    hanging[len(cells)] = (cell if is_short else [], number + height - 1)
                cells += [cell] + [[]] * (_span(node, "colspan") - 1)
            self._page = last_page
            grid.append(cells)
        return grid

    def _cell(self, node: LexborNode, depth: int) -> list[Run]:
        self._in_cell = True
        self.read(node, Kind.PARAGRAPH, depth + 1)
        words, self._words, self._in_cell = "".join(self._words), [], False
        return self._runs(" ".join(words.split()))


def _span(cell: LexborNode, attribute: str) -> int:
    value = cell.attributes.get(attribute) or ""
    return min(max(int(value), 1), _MAX_SPAN) if value.isdecimal() and len(value) < 6 else 1
