"""The words in a shape or a text box, which PowerPoint and Excel store alike."""

import re
from itertools import groupby

from bidaf_keras.formats.content import Content
from bidaf_keras.formats.layout import Kind
from bidaf_keras.formats.notation import numeral, subscript, superscript
from bidaf_keras.formats.office.equations import equation_text
from bidaf_keras.formats.office.package import Element, attribute, child, number, tag_of
from bidaf_keras.formats.office.symbols import as_drawn, is_private

_COUNTERS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_COUNTER_NAME = re.compile("|".join(_COUNTERS))
_TRUE = ("1", "true")


def is_hidden(shape: Element) -> bool:
    return attribute(shape.find("*/{*}cNvPr"), "hidden") in _TRUE


def read_text(body: Element, content: Content) -> None:
    counts: dict[int, int] = {}  # by level
    for paragraph in body.iterchildren("{*}p"):
        settings = child(paragraph, "pPr")
        level, counter = number(settings, "lvl", 0), child(settings, "buAutoNum")
        if paragraph.find(".//{*}t") is None:
            continue
        counts = {above: count for above, count in counts.items() if above < level + (counter is not None)}
        if counter is not None:
            counts[level] = counts.get(level, number(counter, "startAt", 1) - 1) + 1
            content.write(f"{_label(counts[level], attribute(counter, 'type'))} ")
        for node in paragraph:
            _read_run(node, content)
        is_item = counter is not None or level > 0 or child(settings, "buChar") is not None
        content.end(Kind.ITEM if is_item else Kind.PARAGRAPH)


def _label(count: int, scheme: str) -> str:
    """A scheme's name is like "alphaLcParenR"."""
    style = _COUNTER_NAME.match(scheme)
    counter = numeral(count, _COUNTERS[style[0]] if style else "1")
    return f"({counter})" if "ParenBoth" in scheme else f"{counter})" if "ParenR" in scheme else f"{counter}."


def _read_run(node: Element, content: Content) -> None:
    match tag_of(node):
        case "br":
            content.write("\n")
        case "m":
            content.write(equation_text(node))
        case "r" | "fld" if attribute(child(node, "rPr"), "strike", "noStrike") == "noStrike":
            baseline = float(attribute(child(node, "rPr"), "baseline", "0").rstrip("%"))
            script = superscript if baseline > 0 else subscript if baseline < 0 else None
            content.write_script(_drawn_words(node, content.unread), script)


def _drawn_words(run: Element, unread: list[str]) -> str:
    """A run names one font for its letters, and another for the symbols that were inserted among them."""
    letters, symbols = (attribute(child(run, "rPr", font), "typeface") for font in ("latin", "sym"))
    fonts = {False: letters, True: symbols or letters}
    stretches = groupby(run.findtext("{*}t") or "", is_private)
    return "".join(as_drawn("".join(stretch), fonts[are_symbols], unread) for are_symbols, stretch in stretches)
