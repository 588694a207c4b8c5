"""The text of a web page, without its scripts and navigation."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from bidaf_keras.formats.content import Content, Script
from bidaf_keras.formats.grid import Cell
from bidaf_keras.formats.isolation import TOO_DEEP
from bidaf_keras.formats.layout import Kind, Loaded, Source, Unreadable
from bidaf_keras.formats.limits import MAX_NESTING
from bidaf_keras.formats.notation import numeral, subscript, superscript
from bidaf_keras.formats.text.reading import decoded
from bidaf_keras.formats.web.controls import CONTROLS, shown_value
from bidaf_keras.formats.web.mathml import mathml_text
from bidaf_keras.formats.web.notes import Notes, is_mark
from bidaf_keras.formats.web.parsing import BLOCKS, parse
from bidaf_keras.formats.web.visibility import Attributes, Visibility
from bidaf_keras.formats.writing import written

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_KINDS = dict.fromkeys(_HEADINGS, Kind.HEADING) | {"li": Kind.ITEM, "pre": Kind.CODE, "dt": Kind.TERM}
_SPECIAL = CONTROLS | {"a", "br", "button", "img", "label", "math", "sub", "sup", "text", "tspan"}
_SPECIAL_STYLE = re.compile(r"vertical-align:su|display:(?:block|flex|grid|list-item|table)")
_ROW_GROUPS = ("thead", "tbody", "tfoot")
_BOLD = re.compile(r"font-weight:(?:bold|[6-9]00)")
_MAX_SPAN = 1000  # as in the standard
_LONGEST_MARK = 7  # characters, as in "[12][3]"
_OWN_MARK = re.compile(r"\A(?:\[\w{0,3}\]|\^?[⁰¹²³⁴-⁹]+) ?|↩\ufe0e?")


def load(source: Source) -> Loaded:
    html = decoded(source)
    content = Content()
    read_page(parse(html, is_xml=source.suffix == ".xhtml"), content)
    if not content.blocks and "<script" in html:
        raise Unreadable("has no text until its scripts run. Save the page from a browser first.")
    return written(content, source.name)


def read_page(page: LexborHTMLParser, content: Content, linked_css: str = "") -> None:
    visibility = Visibility(page, linked_css)
    mains = [main for main in page.css("main, [role=main]") if not visibility.is_hidden(main, main.attributes)]
    if root := mains[0] if len(mains) == 1 else page.body:
        reader = _Reader(content, visibility, Notes(page))
        reader.read(root, Kind.PARAGRAPH, 0)
        content.end()


class _Reader:
    def __init__(self, content: Content, visibility: Visibility, notes: Notes, is_one_line: bool = False) -> None:
        self._content = content
        self._visibility = visibility
        self._notes = notes
        self._is_one_line = is_one_line  # as in a cell, where blocks only part words
        self._marker = ""  # of the list's item that has just begun
        self._counter: tuple[int, int, str] | None = None  # in a numbered list: the next number, the step, the style

    def read(self, parent: LexborNode, kind: Kind, depth: int) -> None:
        """Reads an element's content, whose own text is of this kind."""
        if depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        write = self._content.write
        for node in parent.iter(include_text=True):
            tag = node.tag or "-"
            if tag == "-text":
                words = node.text_content or ""
                write(words if kind is Kind.CODE else words.replace("\n", " "))
                continue
            if not node.is_element_node:
                continue
            attributes = node.attributes
            style = self._visibility.style(attributes) if attributes else ""
            if tag == "a" and node.mem_id in self._notes.by_mark:
                self._content.note(self._note(node, depth))
            elif self._visibility.is_unread(node, tag, attributes, style):
                continue
            elif tag in BLOCKS:
                if node.mem_id not in self._notes.moved:
                    self._block(node, tag, attributes, kind, depth + 1)
            elif tag in _SPECIAL or (style and _SPECIAL_STYLE.search(style)):
                self._special(node, tag, style, kind, depth + 1)
            else:
                self.read(node, kind, depth + 1)

    def _special(self, node: LexborNode, tag: str, style: str, kind: Kind, depth: int) -> None:
        if tag == "br":
            self._content.write("\n")
        elif tag == "img":
            following = node.next
            self._content.write(" " if following is not None and following.text()[:1].isalnum() else "")
        elif tag == "math":
            self._content.write(mathml_text(node, depth))
        elif tag in CONTROLS:
            self._content.write(f" {value} " if (value := shown_value(node)) else "")
        elif tag == "sup" or "vertical-align:super" in style:
            self._script(node, superscript, depth)
        elif tag == "sub" or "vertical-align:sub" in style:
            self._script(node, subscript, depth)
        elif node.mem_id in self._notes.ways_back:
            pass
        elif tag == "a" and not _SPECIAL_STYLE.search(style):
            if len(node.text()) > _LONGEST_MARK or node.css_first("sup") is None or not is_mark(node.text(strip=True)):
                self.read(node, kind, depth)
        else:  # a button, a label, a line of an SVG picture or what is styled as a block is a box of its own
            self._content.write(" ")
            self.read(node, kind, depth)
            self._content.write(" ")

    def _script(self, node: LexborNode, script: Script, depth: int) -> None:
        links = node.css("a[href]")
        if not links or len(node.text()) > _LONGEST_MARK:
            words = node.text()
            before, after = " " * words[:1].isspace(), " " * words[-1:].isspace()
            self._content.write_script(before + self._line(node, depth) + after, script)
            return
        for link in links:  # a mark that leads to no note of this page says nothing
            if link.mem_id in self._notes.by_mark:
                self._content.note(self._note(link, depth))

    def _note(self, mark: LexborNode, depth: int) -> str:
        note = self._notes.by_mark[mark.mem_id][-1]
        if self._notes.is_being_read:  # notes may cite each other
            return ""
        if note.mem_id not in self._notes.words:
            self._notes.is_being_read = True
            self._notes.words[note.mem_id] = _OWN_MARK.sub("", self._line(note, depth)).strip()
            self._notes.is_being_read = False
        return self._notes.words[note.mem_id]

    def _line(self, node: LexborNode, depth: int) -> str:
        child = node.child
        if child is not None and child.next is None and child.is_text_node:  # as most cells are
            return " ".join((child.text_content or "").split())
        inner = self._content.inner()
        _Reader(inner, self._visibility, self._notes, is_one_line=True).read(node, Kind.PARAGRAPH, depth + 1)
        return inner.as_line()

    def _block(self, node: LexborNode, tag: str, attributes: Attributes, outer: Kind, depth: int) -> None:
        if self._is_one_line or outer is Kind.HEADING:
            self._content.write(" ")
            self.read(node, outer, depth)
            self._content.write(" ")
            return
        self._end(outer)
        if tag == "table" and self._table(node, depth):
            return
        kind = Kind.PARAGRAPH if tag == "dt" and not _is_described(node) else _KINDS.get(tag, outer)
        outer_counter = self._counter
        if tag in ("ol", "ul"):
            self._counter = _first_count(node, attributes) if tag == "ol" else None
        elif tag == "li" and self._counter:
            number, step, style = self._counter
            number = _whole_number(attributes.get("value"), number)
            self._marker, outer_counter = f"{numeral(number, style)}.", (number + step, step, style)
        self.read(node, kind, depth)
        self._end(kind, _HEADINGS.get(tag, 0))
        if tag in ("ol", "ul", "li"):
            self._counter, self._marker = outer_counter, ""

    def _end(self, kind: Kind, level: int = 0) -> None:
        count = len(self._content.blocks)
        self._content.end(kind, level, self._marker)
        if len(self._content.blocks) > count:
            self._marker = ""

    def _table(self, table: LexborNode, depth: int) -> bool:
        """False for a table that only arranges the page."""
        if any(node.mem_id != table.mem_id for node in table.css("table, h1, h2, h3, h4")):
            return False
        groups = [(group.tag, self._rows(group)) for group in self._shown(table, _ROW_GROUPS)]
        groups.sort(key=lambda group: _ROW_GROUPS.index(group[0] or ""))  # as a browser shows them
        nodes = [row for _, rows in groups for row in rows]
        if len(nodes) < 2 or max(map(len, nodes)) < 2:
            return False
        if caption := table.css_first("caption"):
            self.read(caption, Kind.PARAGRAPH, depth + 1)
            self._end(Kind.PARAGRAPH)
        cells = [
            [self._cell(node, len(rows) - number, depth) for node in row]
            for _, rows in groups
            for number, row in enumerate(rows)
        ]
        in_head = sum(len(rows) for tag, rows in groups if tag == "thead")
        self._content.add_table(cells, in_head or _count_header_rows(nodes) or None)
        return True

    def _shown(self, parent: LexborNode, tags: tuple[str, ...]) -> list[LexborNode]:
        children = [child for child in parent.iter() if child.tag in tags]
        return [child for child in children if not self._visibility.is_hidden(child, child.attributes)]

    def _rows(self, group: LexborNode) -> list[list[LexborNode]]:
        rows = [row for row in self._shown(group, ("tr",)) if not self._is_struck(row)]
        return [self._cells(row) for row in rows if row.css_first("td, th") is not None]

    def _cells(self, row: LexborNode) -> list[LexborNode]:
        """A cell that is only invisible keeps its place, so the next stays in its own column."""
        cells = [child for child in row.iter() if child.tag in ("td", "th")]
        return [cell for cell in cells if not self._visibility.is_hidden(cell, cell.attributes) or self._is_blank(cell)]

    def _is_blank(self, cell: LexborNode) -> bool:
        style = self._visibility.style(cell.attributes)
        return "visibility:hidden" in style and "display:none" not in style

    def _is_struck(self, node: LexborNode) -> bool:
        return "line-through" in self._visibility.style(node.attributes)

    def _cell(self, node: LexborNode, rows_left: int, depth: int) -> Cell:
        attributes = node.attributes
        text = "" if attributes and (self._is_struck(node) or self._is_blank(node)) else self._line(node, depth)
        if not attributes:
            return Cell(text, is_bold=_is_bold(node))
        rows = _whole_number(attributes.get("rowspan"), 1)
        columns = _whole_number(attributes.get("colspan"), 1)
        is_bold = _is_bold(node) or bool(_BOLD.search(self._visibility.style(attributes)))
        # A span of 0 reaches to the end of its group of rows.
        return Cell(text, min(rows or rows_left, rows_left), min(columns or 1, _MAX_SPAN), is_bold)


def _is_bold(cell: LexborNode) -> bool:
    if cell.tag == "th":
        return True
    bold = cell.css_first("x-b, x-strong")
    return bold is not None and bold.text(strip=True) == cell.text(strip=True)


def _count_header_rows(rows: list[list[LexborNode]]) -> int:
    """The rows of <th> at the top, after any title. The corner is often an ordinary cell."""
    title_rows = int(len(rows[0]) == 1)
    first = rows[title_rows]
    is_header = len(first) > 1 and all(cell.tag == "th" for cell in first[1:])
    return title_rows + 1 if is_header else 0


def _is_described(term: LexborNode) -> bool:
    """A term with no description of its own must not take the next term's."""
    following = term.next
    while following is not None and not following.is_element_node:
        following = following.next
    return following is not None and (following.tag != "dd" or bool(following.text(strip=True)))


def _first_count(listing: LexborNode, attributes: Attributes) -> tuple[int, int, str]:
    is_reversed = "reversed" in attributes
    first = sum(child.tag == "li" for child in listing.iter()) if is_reversed else 1
    return _whole_number(attributes.get("start"), first), -1 if is_reversed else 1, attributes.get("type") or "1"


def _whole_number(value: str | None, default: int) -> int:
    digits = (value or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 10 else default
