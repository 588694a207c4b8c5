"""The text of a Word file as it would print, with its changes accepted and without headers, footers and comments."""

from collections.abc import Iterator

from bidaf_keras.formats.content import NEW_PAGE, Content, Paragraph, Script
from bidaf_keras.formats.grid import Cell
from bidaf_keras.formats.layout import Kind
from bidaf_keras.formats.notation import subscript, superscript, tick_box
from bidaf_keras.formats.office.equations import equation_text
from bidaf_keras.formats.office.package import Element, Package, attribute, child, number, tag_of
from bidaf_keras.formats.office.symbols import as_drawn
from bidaf_keras.formats.office.word_fields import form_value, symbol
from bidaf_keras.formats.office.word_numbering import Numbering
from bidaf_keras.formats.office.word_styles import Properties, Styles, is_contents, is_on, kind_of, properties_of

_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_SCRIPTS = {"superscript": superscript, "subscript": subscript}
_UNSEEN = ("vanish", "strike", "dstrike")
_REMOVED = ("del", "moveFrom")
# A Word file has no pages. But Word notes where they began when it last laid it out.
_PAGE_BEGAN = "{*}lastRenderedPageBreak"
_NOT_TEXT = {"chart": "a chart", "relIds": "a diagram", "OLEObject": "an embedded object", "control": "a form control"}
_FIRST_ROW_LOOK = 0x20
_LEAST_SHIFT, _LONGEST_SHIFTED = 4, 3  # in half points, and in characters


def convert(data: bytes) -> Content:
    return _Reader(Package(data)).read()


class _Reader:
    def __init__(self, package: Package) -> None:
        main = dict(package.related("").values()).get("officeDocument", "word/document.xml")
        parts = dict(package.related(main).values())

        def part(kind: str) -> Element:
            return package.optional_xml(parts.get(kind, f"word/{kind}.xml"))

        self._document = package.xml(main)
        self._styles = Styles(part("styles"))
        self._numbering = Numbering(part("numbering"), self._styles)
        self._notes = {
            (f"{kind}Reference", attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in part(f"{kind}s")
        }
        self._fields: list[bool] = []  # for each field that is open, whether its instruction is still being read
        self._boxes: list[Element] = []  # the text boxes that the current paragraph anchors
        self._weights: set[bool] = set()  # whether the runs of the current cell are bold

    def read(self) -> Content:
        has_pages = next(self._document.iter(_PAGE_BEGAN), None) is not None
        content = Content(1 if has_pages else None)
        self._blocks(self._document, content)
        content.end()
        return content

    def _blocks(self, parent: Element, content: Content) -> None:
        for node in parent:
            match tag_of(node):
                case "p":
                    self._paragraph(node, content)
                case "tbl":
                    content.end()
                    self._table(node, content)
                case "altChunk":
                    content.unread.append("an embedded document")
                case "AlternateContent":
                    self._blocks(node[0], content)
                case _:
                    self._blocks(node, content)

    def _paragraph(self, node: Element, content: Content) -> None:
        properties = self._styles.of_paragraph(node)
        if is_contents(properties):
            _skip(node, content)
            content.end()
            return
        # Where the paragraph's own mark is deleted or hidden, it has no number and runs on into the next.
        mark = properties_of(child(node, "pPr", "rPr")) if "rPr" in properties else {}
        is_gone = any(is_on(mark, name) for name in (*_REMOVED, "vanish"))
        label = "" if is_gone else self._numbering.next_label(properties)
        kind, level = kind_of(properties)
        self._inline(node, content, properties)
        if not is_gone or is_on(mark, "specVanish"):
            content.end(kind, level, label=label)
        if kind is Kind.CODE:
            _join_code(content)
        boxes, self._boxes = self._boxes, []
        for box in boxes:
            self._blocks(box, content)

    def _inline(self, parent: Element, content: Content, paragraph: Properties) -> None:
        for node in parent:
            match tag_of(node):
                case "r":
                    self._run(node, content, paragraph)
                case "pPr" | "sdtPr":
                    pass
                case "del" | "moveFrom":
                    _skip(node, content)
                case "oMath" | "oMathPara":
                    content.write(equation_text(node))
                case "sdt" if (box := child(node, "sdtPr", "checkbox")) is not None:
                    content.write(tick_box(is_on(properties_of(box), "checked")) + " ")
                case "sdt" if child(node, "sdtPr", "showingPlcHdr") is not None:  # "Click here to enter text"
                    _skip(node, content)
                case "AlternateContent":
                    self._inline(node[0], content, paragraph)
                case _:  # a link, a field, an insertion or the like
                    self._inline(node, content, paragraph)

    def _run(self, run: Element, content: Content, paragraph: Properties) -> None:
        properties = self._styles.of_run(run, paragraph)
        is_unseen = any(is_on(properties, name) for name in _UNSEEN)
        for node in run:
            tag = tag_of(node)
            if tag == "lastRenderedPageBreak":
                content.write(NEW_PAGE)
            elif tag == "fldChar":
                self._field_mark(node)
                content.write("" if is_unseen else form_value(node))
            elif tag == "rPr" or is_unseen or any(self._fields):
                continue
            elif tag == "t":
                words = as_drawn((node.text or "").replace("\n", " "), properties.get("font"), content.unread)
                content.write_script(words, _script_of(run, words, properties))
                if words.strip():
                    self._weights.add(is_on(properties, "b"))
            elif tag in _CHARACTERS:
                content.write(_CHARACTERS[tag])
            elif tag == "sym":
                content.write(symbol(node, content.unread))
            elif tag in ("footnoteReference", "endnoteReference"):
                content.note(self._note(tag, attribute(node, "id"), content))
            elif tag == "ruby":
                self._inline(node[-1], content, paragraph)  # the words, without their pronunciation
            else:
                self._drawing(node, content)

    def _field_mark(self, mark: Element) -> None:
        match attribute(mark, "fldCharType"):
            case "begin":
                self._fields.append(True)
            case "separate" if self._fields:
                self._fields[-1] = False
            case "end" if self._fields:
                self._fields.pop()

    def _note(self, tag: str, note_id: str, content: Content) -> str:
        note = self._notes.pop((tag, note_id), None)
        if note is None:
            return ""
        inner = content.inner()
        outer = self._boxes, self._weights
        self._boxes, self._weights = [], set()
        self._blocks(note, inner)
        self._boxes, self._weights = outer
        return inner.as_line().replace(NEW_PAGE, "")

    def _drawing(self, node: Element, content: Content) -> None:
        tag = tag_of(node)
        if tag == "txbxContent":
            self._boxes.append(node)
        elif tag in _NOT_TEXT:
            content.unread.append(_NOT_TEXT[tag])
        else:
            for inner in node[:1] if tag == "AlternateContent" else node:  # the alternatives say the same
                self._drawing(inner, content)

    def _table(self, table: Element, content: Content) -> None:
        rows: list[list[tuple[Content, Cell]]] = []
        merging: dict[int, tuple[int, int]] = {}  # by column, the row and place of the cell that may grow downwards
        repeated_rows = 0
        for node in _children(table, "tr"):
            settings = properties_of(child(node, "trPr"))
            if is_on(settings, "del") or is_on(settings, "hidden"):
                _skip(node, content)
                content.end()
                continue
            repeated_rows += is_on(settings, "tblHeader") and repeated_rows == len(rows)
            column = number(child(node, "trPr", "gridBefore"), "val", 0)
            row = [(content.inner(), Cell(columns=column))] if column else []
            above, merging = merging, {}
            inners = []
            for box in _children(node, "tc"):
                inner, cell = self._cell(box, content)
                inners.append(inner)
                merge = child(box, "tcPr", "vMerge")
                if merge is not None and attribute(merge, "val") != "restart" and column in above:
                    top, place = merging[column] = above[column]
                    top_inner, top_cell = rows[top][place]
                    rows[top][place] = top_inner, top_cell._replace(rows=top_cell.rows + 1)
                    top_inner.blocks += inner.blocks
                else:
                    merging[column] = len(rows), len(row)
                    row.append((inner, cell))
                column += cell.columns
            rows.append(row)
            # Each cell of a row that a page's end cuts has its own mark.
            content.page = max((inner.page or 0 for inner in inners), default=content.page) or None
        content.add_boxes(rows, repeated_rows or (1 if self._has_styled_header(table) else None))

    def _cell(self, box: Element, content: Content) -> tuple[Content, Cell]:
        inner = content.inner()
        self._weights = set()
        self._blocks(box, inner)
        inner.end()
        columns = max(1, number(child(box, "tcPr", "gridSpan"), "val", 1))
        return inner, Cell(columns=columns, is_bold=self._weights == {True})

    def _has_styled_header(self, table: Element) -> bool:
        look = child(table, "tblPr", "tblLook")
        is_shown = (
            attribute(look, "firstRow") in ("1", "true") or int(attribute(look, "val", "0"), 16) & _FIRST_ROW_LOOK
        )
        return bool(is_shown) and self._styles.sets_first_row_apart(attribute(child(table, "tblPr", "tblStyle"), "val"))


def _script_of(run: Element, words: str, properties: Properties) -> Script | None:
    """An exponent may be raised by hand. So may words in a file that was made from a PDF, but they stand apart."""
    script = _SCRIPTS.get(properties.get("vertAlign", ""))
    position = properties.get("position", "")
    if script or not position.removeprefix("-").isdecimal() or abs(int(position)) < _LEAST_SHIFT:
        return script
    before = next(run.itersiblings("{*}r", preceding=True), None)
    is_attached = before is not None and (before.findtext("{*}t") or "")[-1:].strip() and words[:1].strip()
    if not is_attached or len(words.strip()) > _LONGEST_SHIFTED:
        return None
    return superscript if int(position) > 0 else subscript


def _children(parent: Element, tag: str) -> Iterator[Element]:
    """With those that a content control wraps."""
    for node in parent:
        if tag_of(node) == tag:
            yield node
        elif tag_of(node) in ("sdt", "sdtContent", "customXml"):
            yield from _children(node, tag)


def _skip(node: Element, content: Content) -> None:
    """Pages begin in what is left out, too."""
    content.write(NEW_PAGE * sum(1 for _ in node.iter(_PAGE_BEGAN)))


def _join_code(content: Content) -> None:
    """Each line of a listing is a paragraph of its own."""
    match content.blocks[-2:]:
        case [Paragraph(kind=Kind.CODE) as above, Paragraph(kind=Kind.CODE) as line]:
            content.blocks[-2:] = [above._replace(text=f"{above.text}\n{line.text}")]
