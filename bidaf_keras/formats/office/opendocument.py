"""The text of an OpenDocument text, spreadsheet or presentation. They share their paragraphs, lists and tables."""

import posixpath
import re
from collections.abc import Iterator

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from bidaf_keras.formats.content import NEW_PAGE, Content
from bidaf_keras.formats.grid import Cell
from bidaf_keras.formats.layout import Kind, Unreadable
from bidaf_keras.formats.limits import MAX_ELEMENTS
from bidaf_keras.formats.notation import tick_box
from bidaf_keras.formats.office.opendocument_styles import Counter, Properties, Styles, is_bold, is_unseen, script_of
from bidaf_keras.formats.office.package import Element, Package, attribute, child, number, tag_of
from bidaf_keras.formats.office.symbols import as_drawn
from bidaf_keras.formats.sheets import MAX_COLUMNS, Sheet, add_sheet, without_hidden
from bidaf_keras.formats.web.mathml import mathml_text

_UNREAD = frozenset(
    """
    alphabetical-index annotation desc forms illustration-index image number page-thumbnail ruby-text table-index
    table-of-content title tracked-changes
    """.split()  # noqa: SIM905
)
_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_FURNITURE = ("date-time", "footer", "header", "page-number")
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n", "soft-page-break": NEW_PAGE}
_WHITE_SPACE = re.compile(r"\s+")
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")


def convert(data: bytes) -> Content:
    package = Package(data)
    if package.optional_xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable("is locked with a password. Save a copy without one.")
    return _Reader(package).read()


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._document = package.xml("content.xml")
        self._styles = Styles(package.optional_xml("styles.xml"), self._document)
        self._controls = {attribute(one, "id"): one for one in self._document.iterfind(".//{*}form/*")}
        self._headings = Counter()
        self._lists: dict[str, Counter] = {}  # by id, and the last of each style by the style's name
        self._label = ""  # for the next paragraph
        self._frames: list[Element] = []  # those that the current paragraph anchors
        self._weights: set[bool] = set()  # whether the words of the current cell are bold
        self._cells = 0

    def read(self) -> Content:
        body = self._document.find("{*}body")[0]
        has_pages = tag_of(body) == "text" and body.find(".//{*}soft-page-break") is not None
        content = Content(1 if has_pages else None)
        if tag_of(body) == "spreadsheet":
            for table in body.iterchildren("{*}table"):
                if not is_unseen(self._styles.of(table)):
                    self._add_sheet(table, content)
        elif tag_of(body) == "presentation":
            for content.page, slide in enumerate(body.iterchildren("{*}page"), 1):
                if not is_unseen(self._styles.of(slide)):
                    shapes = [shape for shape in slide if self._styles.is_on_slide(shape, slide)]
                    self._blocks(sorted(shapes, key=lambda shape: attribute(shape, "class") != "title"), content)
        else:
            self._blocks(body, content)
        return content

    def _blocks(self, nodes: Element | list[Element], content: Content, kind: Kind = Kind.PARAGRAPH) -> None:
        for node in nodes:
            tag = tag_of(node)
            if tag in _UNREAD or attribute(node, "display") == "none" or attribute(node, "class") in _FURNITURE:
                _skip(node, content)
            elif tag in ("p", "h"):
                self._paragraph(node, content, kind)
            elif tag == "list":
                self._list(node, content, "", self._counter(node), 1)
            elif tag == "table":
                self._table(node, content)
            elif tag == "soft-page-break":
                content.add(kind, NEW_PAGE)
            elif tag == "object":
                content.add(Kind.PARAGRAPH, self._equation(node, content))
            elif tag == "frame" and attribute(node, "class") == "title":
                content.add(Kind.HEADING, self._line(node, content), level=1)
            else:
                self._blocks(node, content, kind)

    def _line(self, node: Element, content: Content) -> str:
        inner = content.inner()
        outer = self._label, self._frames
        self._label, self._frames = "", []
        self._blocks(node, inner)
        self._label, self._frames = outer
        return inner.as_line()

    def _paragraph(self, node: Element, content: Content, kind: Kind, around: Properties | None = None) -> None:
        properties = (around or {}) | self._styles.of(node)
        names = properties["names"].split()
        label, self._label, level = self._label, "", 0
        if tag_of(node) == "h":
            kind, level = Kind.HEADING, max(1, number(node, "outline-level", 1))
            if not label and attribute(node, "is-list-header") != "true":
                label = self._headings.next_label(self._styles.list_levels("outline"), level)
        elif "Title" in names:
            kind, level = Kind.HEADING, 1
        elif "Preformatted_20_Text" in names:
            kind = Kind.CODE
        elif any(name.startswith(("Definition_20_Term", "List_20_Heading")) for name in names):
            kind = Kind.TERM
        # Only an automatic break is noted as a page's beginning.
        if content.page and content.blocks and properties.get("break-before") == "page":
            content.write(NEW_PAGE)
        self._inline(node, content, properties)
        content.end(kind, level, label=label)
        frames, self._frames = self._frames, []
        self._blocks(frames, content)

    def _inline(self, parent: Element, content: Content, properties: Properties) -> None:
        self._write(parent.text, content, properties)
        for node in parent:
            tag = tag_of(node)
            if tag in _CHARACTERS:
                content.write(_CHARACTERS[tag])
            elif tag == "span":
                self._inline(node, content, properties | self._styles.of(node))
            elif (tag in _UNREAD and tag != "title") or is_unseen(properties) or attribute(node, "is-hidden") == "true":
                pass
            elif tag == "note":
                content.note(self._line(node.find("{*}note-body"), content).replace(NEW_PAGE, ""))
            elif tag == "control":
                content.write(f" {_shown_value(self._controls.get(attribute(node, 'control')))} ")
            elif tag in ("fieldmark", "fieldmark-start"):
                content.write(_field_value(node))
            elif (embedded := child(node, "object")) is not None:
                content.write(self._equation(embedded, content))
            elif node.tag.startswith(_DRAWING):
                self._frames.append(node)
            else:  # a link, or a field with its value
                self._inline(node, content, properties)
            self._write(node.tail, content, properties)

    def _write(self, words: str | None, content: Content, properties: Properties) -> None:
        if words and not is_unseen(properties):
            words = as_drawn(_WHITE_SPACE.sub(" ", words), properties.get("font-name"), content.unread)
            content.write_script(words, script_of(properties))
            if words.strip():
                self._weights.add(is_bold(properties))

    def _equation(self, embedded: Element, content: Content) -> str:
        name = posixpath.normpath(posixpath.join(attribute(embedded, "href"), "content.xml"))
        math = embedded[0] if len(embedded) else self._package.optional_xml(name)
        if tag_of(math) != "math":
            content.unread.append("a chart or an embedded object")
            return ""
        body = LexborHTMLParser(etree.tostring(math, method="c14n").decode()).body
        return mathml_text(body) if body else ""

    def _counter(self, listing: Element) -> Counter:
        """A list begins anew unless it says that it goes on from another."""
        style = attribute(listing, "style-name")
        goes_on = attribute(listing, "continue-numbering") == "true"
        counter = self._lists.get(attribute(listing, "continue-list") or (style if goes_on else "")) or Counter()
        self._lists |= {name: counter for name in (style, attribute(listing, "id")) if name}
        return counter

    def _list(self, listing: Element, content: Content, style: str, counter: Counter, level: int) -> None:
        style = attribute(listing, "style-name", style)
        for item in listing:
            start = number(item, "start-value", -1)
            has_words = child(item, "p") is not None or child(item, "h") is not None
            if has_words and tag_of(item) == "list-item":
                self._label = counter.next_label(self._styles.list_levels(style), level, None if start < 0 else start)
            for node in item:
                if tag_of(node) == "list":
                    self._list(node, content, style, counter, level + 1)
                else:
                    self._blocks([node], content, Kind.ITEM)

    def _table(self, table: Element, content: Content) -> None:
        rows = []
        for row in _rows(table):
            if tag_of(row) == "soft-page-break":
                content.add(Kind.PARAGRAPH, NEW_PAGE)
                continue
            cells = []
            for node in row.iterchildren("{*}table-cell"):
                cells += [self._cell(node, content)] * self._counted(number(node, "number-columns-repeated", 1))
            rows.append(cells)
            content.page = max((inner.page or 0 for inner, _ in cells), default=content.page) or None
        header_rows = len(table.findall("{*}table-header-rows/{*}table-row"))
        content.add_boxes(rows, header_rows or (1 if attribute(table, "use-first-row-styles") == "true" else None))

    def _cell(self, node: Element, content: Content, default_style: str = "") -> tuple[Content, Cell]:
        inner = content.inner()
        self._weights = set()
        for block in node:
            if tag_of(block) == "p":
                self._paragraph(block, inner, Kind.PARAGRAPH, self._styles.of(node, default_style))
            else:
                self._blocks([block], inner)
        rows, columns = (max(1, number(node, f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
        return inner, Cell("", rows, columns, self._weights == {True})

    def _counted(self, cells: int) -> int:
        """One element may stand for any number of cells."""
        self._cells += cells
        if self._cells > MAX_ELEMENTS:
            raise Unreadable(f"has more than the limit of {MAX_ELEMENTS:,} paragraphs and cells.")
        return cells

    def _add_sheet(self, table: Element, content: Content) -> None:
        """Its text boxes follow its cells. The file puts one inside the cell that it floats over."""
        shapes = [*table.iterfind("{*}shapes/*"), *table.iterfind(f".//{{*}}table-row/*/{_DRAWING}*")]
        boxes = content.inner()
        for shape in shapes:
            shape.getparent().remove(shape)
        self._blocks(shapes, boxes)
        if (sheet := self._sheet(table, content)) or boxes.blocks:
            add_sheet(content, sheet, attribute(table, "name"))
            content.blocks += boxes.blocks

    def _sheet(self, table: Element, content: Content) -> Sheet:
        """A cell's paragraphs hold its value as it is shown."""
        columns = [
            column
            for column in table.iter("{*}table-column")
            for _ in range(min(number(column, "number-columns-repeated", 1), MAX_COLUMNS))
        ]
        sheet: Sheet = {}
        hidden_rows: set[int] = set()
        row_number = 0
        for row in _rows(table):
            repeats = number(row, "number-rows-repeated", 1)
            if not _is_shown(row):
                hidden_rows.update(range(row_number, row_number + min(repeats, MAX_ELEMENTS)))
            if cells := self._sheet_row(row, columns, content):
                self._counted(repeats * len(cells))
                sheet |= dict.fromkeys(range(row_number, row_number + repeats), cells)
            row_number += repeats
        hidden_columns = {place for place, column in enumerate(columns) if not _is_shown(column)}
        return without_hidden(sheet, hidden_rows, hidden_columns)

    def _sheet_row(self, row: Element, columns: list[Element], content: Content) -> dict[int, Cell]:
        cells: dict[int, Cell] = {}
        column = 0
        for node in row:
            repeats = number(node, "number-columns-repeated", 1)
            if tag_of(node) == "table-cell" and len(node):
                default_style = attribute(columns[column], "default-cell-style-name") if column < len(columns) else ""
                inner, cell = self._cell(node, content, default_style)
                if (cell := inner.as_cell(cell)).text:
                    cells |= dict.fromkeys(range(column, column + self._counted(repeats)), cell)
            elif attribute(node, "formula") and not attribute(node, "value-type"):
                content.unread.append("a formula that has no stored value")
            column += repeats
        return cells


def _is_shown(row_or_column: Element) -> bool:
    return attribute(row_or_column, "visibility", "visible") == "visible"


def _rows(parent: Element) -> Iterator[Element]:
    for node in parent:
        if tag_of(node) in _ROW_GROUPS:
            yield from _rows(node)
        elif tag_of(node) in ("table-row", "soft-page-break"):
            yield node


def _skip(node: Element, content: Content) -> None:
    """Pages begin in what is left out, too."""
    content.add(Kind.PARAGRAPH, NEW_PAGE * sum(1 for _ in node.iter("{*}soft-page-break")))


def _shown_value(control: Element | None) -> str:
    if control is None:
        return ""
    if tag_of(control) in ("checkbox", "radio"):
        is_ticked = attribute(control, "current-state") == "checked" or attribute(control, "current-selected") == "true"
        return f"{tick_box(is_ticked)} {attribute(control, 'label')}"
    options = control.iterchildren("{*}option")
    chosen = [attribute(option, "label") for option in options if attribute(option, "current-selected") == "true"]
    return "" if tag_of(control) == "password" else ", ".join(chosen) or attribute(control, "current-value")


def _field_value(field: Element) -> str:
    """That of a tick box or drop-down that came from Word."""
    settings = [(attribute(one, "name"), attribute(one, "value")) for one in field]
    if attribute(field, "type").endswith("FORMCHECKBOX"):
        return tick_box(("Checkbox_Checked", "true") in settings) + " "
    entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
    chosen = dict(settings).get("Dropdown_Selected", "0")
    return "".join(entries[int(chosen) : int(chosen) + 1]) if chosen.isdecimal() else ""
