"""What Word's styles and direct formatting say about a paragraph or a run."""

import re
from functools import cache

from bidaf_keras.formats.layout import Kind
from bidaf_keras.formats.office.package import Element, attribute, child, tag_of

Properties = dict[str, str]  # such as {"b": "1", "vertAlign": "superscript"}

_OFF = ("0", "false", "off", "none")
_HEADING = re.compile(r"heading ?([1-9])")
_BODY_LEVEL = "9"
_CODE_STYLES = ("source code", "html preformatted", "preformatted text")
_CONTENTS_STYLES = re.compile(r"toc \d|contents \d|table of figures")


def is_on(properties: Properties, name: str) -> bool:
    return properties.get(name, "0") not in _OFF


def properties_of(element: Element | None) -> Properties:
    """Those that are set in a <w:pPr> or <w:rPr>. The former record of a tracked change is not among them."""
    properties: Properties = {}
    for setting in element if element is not None else ():
        if (tag := tag_of(setting)) == "numPr":
            properties |= properties_of(setting)
        elif tag == "rFonts":
            properties |= {"font": font} if (font := attribute(setting, "ascii")) else {}
        else:
            properties[tag] = attribute(setting, "val", "1")
    return properties


class Styles:
    def __init__(self, styles: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles.iterchildren("{*}style")}
        self.inherited = cache(self._inherited)

    def _lineage(self, style_id: str) -> list[Element]:
        """A style and those that it is based on."""
        lineage: list[Element] = []
        while (style := self._styles.get(style_id)) is not None and style not in lineage:
            lineage.append(style)
            style_id = attribute(child(style, "basedOn"), "val")
        return lineage

    def _inherited(self, style_id: str, tag: str) -> Properties:
        """A style's paragraph properties ("pPr") or run properties ("rPr"), with its own name and its parents'."""
        lineage = self._lineage(style_id)
        properties: Properties = {}
        for style in reversed(lineage):
            properties |= properties_of(child(style, tag))
        names = [attribute(child(style, "name"), "val").lower() for style in lineage]
        return properties | {"names": "\n".join(names or [style_id.lower()])}

    def of_paragraph(self, paragraph: Element) -> Properties:
        own = properties_of(child(paragraph, "pPr"))
        return self.inherited(own.get("pStyle", ""), "pPr") | own

    def of_run(self, run: Element, paragraph: Properties) -> Properties:
        inherited = self.inherited(paragraph.get("pStyle", ""), "rPr")
        own = properties_of(child(run, "rPr"))
        return inherited | self.inherited(own.get("rStyle", ""), "rPr") | own if own else inherited

    def sets_first_row_apart(self, style_id: str) -> bool:
        variants = [one for style in self._lineage(style_id) for one in style.iterchildren("{*}tblStylePr")]
        return any(attribute(variant, "type") == "firstRow" for variant in variants)


def is_contents(paragraph: Properties) -> bool:
    return bool(_CONTENTS_STYLES.match(paragraph["names"]))


def kind_of(paragraph: Properties) -> tuple[Kind, int]:
    """With a heading's level."""
    names = paragraph["names"].split("\n")
    outline = paragraph.get("outlineLvl", "")
    if outline.isdecimal() and outline != _BODY_LEVEL:
        return Kind.HEADING, int(outline) + 1
    for name in names if outline != _BODY_LEVEL else names[:1]:
        if heading := _HEADING.fullmatch(name):
            return Kind.HEADING, int(heading[1])
    if names[0] == "title":
        return Kind.HEADING, 1
    if names[0] == "definition term":
        return Kind.TERM, 0
    if any(name in _CODE_STYLES for name in names):
        return Kind.CODE, 0
    is_item = paragraph.get("numId", "0") != "0" or names[0].startswith(("list bullet", "list number"))
    return (Kind.ITEM if is_item else Kind.PARAGRAPH), 0
