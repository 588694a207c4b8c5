"""The numbers that Word puts before clauses, headings and a list's items. The file holds only the rules for them."""

import re

from bidaf_keras.formats.notation import numeral
from bidaf_keras.formats.office.package import Element, attribute, child, number
from bidaf_keras.formats.office.word_styles import Properties, Styles

_STYLES = {"decimalZero": "01", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_TICK_BOXES = ("☐", "☑", "☒")  # those of picture fonts are popular as mere bullets
_COUNTER = re.compile(r"%([1-9])")


class Numbering:
    def __init__(self, numbering: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {attribute(one, "numId"): one for one in numbering.iterchildren("{*}num")}
        self._schemes = {attribute(one, "abstractNumId"): one for one in numbering.iterchildren("{*}abstractNum")}
        self._counts: dict[Element, dict[int, int]] = {}  # lists that share a scheme go on from one another
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, paragraph: Properties) -> str:
        """Counts a paragraph, and gives what stands before it, such as "4.2", "Clause 3:" or a tick box."""
        list_id = paragraph.get("numId", "0")
        scheme = self._scheme(list_id)
        if scheme is None:
            return ""
        rules = {number(rule, "ilvl", 0): rule for rule in scheme.iterchildren("{*}lvl")}
        restarts = {}
        for override in self._lists[list_id].iterchildren("{*}lvlOverride"):
            if (rule := child(override, "lvl")) is not None:
                rules[number(override, "ilvl", 0)] = rule
            if (restart := child(override, "startOverride")) is not None:
                restarts[number(override, "ilvl", 0)] = number(restart, "val", 1)
        level = _level(paragraph, rules)
        if level not in rules:
            return ""

        counts = self._counts.setdefault(scheme, {})
        if level in restarts and (list_id, level) not in self._begun:
            counts[level] = restarts[level] - 1
        self._begun.add((list_id, level))
        _count(counts, level, rules)
        return _label(rules, level, counts)

    def _scheme(self, list_id: str) -> Element | None:
        scheme = self._schemes.get(attribute(child(self._lists.get(list_id), "abstractNumId"), "val", "none"))
        if style_id := attribute(child(scheme, "numStyleLink"), "val"):  # the rules are those of a style's list
            linked = self._lists.get(self._styles.inherited(style_id, "pPr").get("numId", ""))
            return self._schemes.get(attribute(child(linked, "abstractNumId"), "val", "none"))
        return scheme


def _level(paragraph: Properties, rules: dict[int, Element]) -> int:
    if paragraph.get("ilvl", "").isdecimal():
        return int(paragraph["ilvl"])
    style_id = paragraph.get("pStyle")
    return next((level for level, rule in rules.items() if attribute(child(rule, "pStyle"), "val") == style_id), 0)


def _count(counts: dict[int, int], level: int, rules: dict[int, Element]) -> None:
    for other, rule in rules.items():
        start = number(child(rule, "start"), "val", 0)
        if other < level:
            counts.setdefault(other, start)
        elif other == level:
            counts[level] = counts.get(level, start - 1) + 1
        elif level < number(child(rule, "lvlRestart"), "val", other):
            counts.pop(other, None)


def _label(rules: dict[int, Element], level: int, counts: dict[int, int]) -> str:
    def style_of(level: int) -> str:
        return attribute(child(rules.get(level), "numFmt"), "val")

    def counter(match: re.Match[str]) -> str:
        cited = int(match[1]) - 1
        is_in_digits = child(rules[level], "isLgl") is not None
        style = "1" if is_in_digits else _STYLES.get(style_of(cited), "1")
        return "" if style_of(cited) == "none" else numeral(counts.get(cited, 1), style)

    pattern = attribute(child(rules[level], "lvlText"), "val")
    if style_of(level) != "bullet":
        return _COUNTER.sub(counter, pattern)
    return pattern if pattern in _TICK_BOXES else ""
