"""What an OpenDocument file's styles say, and the numbers that its lists show."""

import re
from functools import cache

from bidaf_keras.formats.content import Script
from bidaf_keras.formats.notation import numeral, subscript, superscript
from bidaf_keras.formats.office.package import Element, attribute, child, number, tag_of

Properties = dict[str, str]  # such as {"font-weight": "bold"}

_POINTS = {"pt": 1, "pc": 12, "px": 0.75, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}  # in each unit
_LENGTH = re.compile(rf"(-?\d*\.?\d+)({'|'.join(_POINTS)})")


class Styles:
    def __init__(self, *parts: Element) -> None:
        self._styles = {attribute(style, "name"): style for part in parts for style in part.iter("{*}style")}
        self._lists = {
            attribute(style, "name") if tag_of(style) == "list-style" else "outline": style
            for part in parts
            for style in part.iter("{*}list-style", "{*}outline-style")
        }
        layouts = {attribute(one, "name"): one for part in parts for one in part.iter("{*}page-layout")}
        self._pages = {
            attribute(master, "name"): layouts.get(attribute(master, "page-layout-name"))
            for part in parts
            for master in part.iter("{*}master-page")
        }
        self._named = cache(self._inherited)

    def of(self, element: Element, default_style: str = "") -> Properties:
        return self._named(attribute(element, "style-name", default_style))

    def _inherited(self, name: str) -> Properties:
        lineage: dict[str, Element] = {}
        while name in self._styles and name not in lineage:
            lineage[name] = self._styles[name]
            name = attribute(lineage[name], "parent-style-name")
        properties = {"names": " ".join([*lineage, name])}
        for style in reversed(lineage.values()):
            for group in style:
                properties |= {key.rpartition("}")[2]: value for key, value in group.items()}
        return properties

    def list_levels(self, name: str) -> list[Element]:
        """The rule for each level of a list's style, or of the headings' ("outline")."""
        return list(self._lists.get(name, ()))

    def is_on_slide(self, shape: Element, slide: Element) -> bool:
        """True if in doubt, as for a shape that is turned."""
        page = child(self._pages.get(attribute(slide, "master-page-name")), "page-layout-properties")
        for axis, extent in (("x", "width"), ("y", "height")):
            start, size, room = _points(shape, axis), _points(shape, extent), _points(page, f"page-{extent}")
            if start and size and room and not -size <= start < room:
                return False
        return True


def _points(element: Element | None, name: str) -> float | None:
    length = _LENGTH.fullmatch(attribute(element, name))
    return float(length[1]) * _POINTS[length[2]] if length else None


def is_unseen(properties: Properties) -> bool:
    is_hidden = properties.get("display") in ("none", "false") or properties.get("visibility") == "hidden"
    return is_hidden or properties.get("text-line-through-style", "none") != "none"


def is_bold(properties: Properties) -> bool:
    return properties.get("font-weight") in ("bold", "600", "700", "800", "900")


def script_of(properties: Properties) -> Script | None:
    position = properties.get("text-position", "0").partition(" ")[0].rstrip("%")
    if position.startswith(("sub", "-")):
        return subscript
    return superscript if position.strip("0.") else None


class Counter:
    """Counts the items of one list, or the headings."""

    def __init__(self) -> None:
        self._counts: list[int] = []

    def next_label(self, levels: list[Element], level: int, start: int | None = None) -> str:
        """Such as "4.2" or "(b)", for an item at this level, from 1. A bullet gives nothing."""
        if level > len(levels):
            return ""
        firsts = [number(rule, "start-value", 1) for rule in levels[:level]]
        counts = self._counts[:level]
        if len(counts) == level:
            counts[-1] += 1
        counts += firsts[len(counts) :]
        if start is not None:
            counts[-1] = start
        self._counts = counts

        rule = levels[level - 1]
        if not attribute(rule, "num-format"):
            return ""
        styles = [attribute(above, "num-format") for above in levels]
        shown = range(max(0, level - number(rule, "display-levels", 1)), level)
        counters = ".".join(numeral(counts[place], styles[place]) for place in shown if styles[place])
        return attribute(rule, "num-prefix") + counters + attribute(rule, "num-suffix")
