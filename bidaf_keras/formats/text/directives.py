"""reStructuredText's explicit markup: the lines that begin with two dots, and what is indented beneath them."""
# ruff: noqa: SIM905  (long lists of names read best as text)

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from bidaf_keras.formats.layout import Kind
from bidaf_keras.formats.text.inline import RST_NOTE_MARK
from bidaf_keras.formats.text.lines import Line
from bidaf_keras.formats.text.notes import Marked

_EXPLICIT = re.compile(
    r"\.\.(?: +(?:(?P<name>[\w:.-]{1,40}?)::(?: +|$)|(?P<note>\[[\w#*-]{1,40}\] *)|(?P<link>[_|]))?|$)"
)
_NOTE = re.compile(r"\.\. \[(?P<label>[\w#*-]{1,40})\]")
_OPTION = re.compile(r":[\w-]{1,40}:(?: |$)")
_FIELD = re.compile(r":(?P<name>[^:`\n]{1,80}):(?: +|$)")
_FIELD_WORDS = re.compile(r"(?:param|arg|keyword|type|var|ivar) ")

# Nothing of these is shown where they stand.
_UNSHOWN = frozenset(
    """
    autosummary codeauthor contents currentmodule default-domain default-role highlight image include index
    literalinclude meta module moduleauthor program raw role sectionauthor sectnum tabularcolumns testcleanup testsetup
    toctree
    """.split()
)
# What follows the name of these is a setting, such as a language or a picture's path.
_WITH_SETTING = frozenset("container figure only rst-class cssclass".split())
_CODE = frozenset("code code-block doctest sourcecode testcode testoutput".split())
# These describe the thing that follows their name, in any domain.
_DESCRIBING = frozenset(
    """
    attribute class classmethod cmdoption command confval data decorator describe directive envvar exception function
    macro member method object option property setting staticmethod struct type var variable
    """.split()
)
_VERSIONS = {"versionadded": "New in version ", "versionchanged": "Changed in version "}
_VERSIONS |= {"deprecated": "Deprecated since version ", "versionremoved": "Removed in version "}


class Known(NamedTuple):
    """Lines whose kind the markup gives."""

    kind: Kind
    lines: list[Line]
    lead: str = ""  # words that the directive's name stands for


class ListTable(NamedTuple):
    rows: list[list[list[Line]]]
    header_rows: int


def without_markup(lines: list[Line]) -> Iterator[Line | Known | ListTable]:
    place = 0
    while place < len(lines):
        line = lines[place]
        if line.text[0] == "." and (explicit := _EXPLICIT.match(line.text)):
            found, place = _explicit(lines, place, explicit)
            yield from found
        elif line.text[0] == ":" and (field := _FIELD.match(line.text)):
            yield from _field(line, field)
            place += 1
        elif line.text.endswith("::") and (end := _end_of_indent(lines, place)) > place + 1 and lines[place + 1].gap:
            words = line.text[:-2].rstrip() if line.text[-3:-2] in ("", " ") else line.text[:-1]
            end = _end_of_literal(lines, place, end)
            yield from [line._replace(text=words)] if words else []
            yield from _code(lines[place + 1 : end])
            place = end
        else:
            yield line
            place += 1


def footnotes(text: str) -> tuple[list[Marked], list[Marked]]:
    """The notes and their citations. Those that are labelled only "#" or "*" pair up in order."""

    def labelled(matches: Iterator[re.Match[str]]) -> list[Marked]:
        counts = {"#": count(), "*": count()}
        marks = [(match.end(), match["label"]) for match in matches]
        return [(end, f"{label}{next(counts[label])}" if label in counts else label) for end, label in marks]

    return labelled(_NOTE.finditer(text)), labelled(RST_NOTE_MARK.finditer(text))


def _end_of_indent(lines: list[Line], place: int) -> int:
    """Where the lines that are indented beneath this one end."""
    end = place + 1
    while end < len(lines) and lines[end].indent > lines[place].indent:
        end += 1
    return end


def _end_of_paragraph(lines: list[Line], place: int) -> int:
    """Likewise, or at the first blank line."""
    end = place + 1
    while end < len(lines) and not lines[end].gap and lines[end].indent > lines[place].indent:
        end += 1
    return end


def _end_of_literal(lines: list[Line], place: int, end: int) -> int:
    """In a list's item, the text after the code is indented too, but less."""
    return next((later for later in range(place + 1, end) if lines[later].indent < lines[place + 1].indent), end)


def _explicit(lines: list[Line], place: int, explicit: re.Match[str]) -> tuple[list[Line | Known | ListTable], int]:
    """What to read for this markup, and where to go on. A body of ordinary text is left to be read as such."""
    line = lines[place]
    argument = line.after(explicit.end())._replace(gap=1)
    name = (explicit["name"] or "").lower().rpartition(":")[2]
    if explicit["note"]:
        end = _end_of_paragraph(lines, place)
        return [Known(Kind.PARAGRAPH, [one for one in (argument, *lines[place + 1 : end]) if one.text])], end
    if not name or name in _UNSHOWN:  # a comment, a link's target or a substitution
        is_empty_comment = line.text == ".." and place + 1 < len(lines) and lines[place + 1].gap
        return [], place + 1 if is_empty_comment else _end_of_indent(lines, place)

    head_end = _end_of_paragraph(lines, place)
    head = lines[place + 1 : head_end]
    options = next((number for number, one in enumerate(head) if _OPTION.match(one.text)), len(head))
    words = [one for one in (argument, *head[:options]) if one.text]
    if name in _CODE:
        end = _end_of_indent(lines, place)
        return [*_code(head[:options] + lines[head_end:end])], end
    if name == "list-table":
        end = _end_of_indent(lines, place)
        return [Known(Kind.PARAGRAPH, words), _list_table(lines[head_end:end], head[options:])], end
    if name in _WITH_SETTING:
        return [], head_end
    if name.removeprefix("auto") in _DESCRIBING:
        is_described = head_end < len(lines) and lines[head_end].indent > line.indent
        return [Known(Kind.TERM if is_described else Kind.PARAGRAPH, words)], head_end
    if name in _VERSIONS and words[:1] == [argument] and len(words) > 1:
        return [Known(Kind.TERM, words[:1], _VERSIONS[name]), Known(Kind.PARAGRAPH, words[1:])], head_end
    return [Known(Kind.PARAGRAPH, words, _VERSIONS.get(name, ""))], head_end


def _code(lines: list[Line]) -> Iterator[Known]:
    start = 0
    for place in range(1, len(lines) + 1):
        if place == len(lines) or lines[place].gap:
            yield Known(Kind.CODE, lines[start:place])
            start = place


def _field(line: Line, field: re.Match[str]) -> Iterator[Line | Known]:
    """ ":param size: In bytes." is a term and its description."""
    words = _FIELD_WORDS.match(field["name"])
    name = line._replace(text=line.text[: field.end("name")]).after(1 + (words.end() if words else 0))
    rest = line.after(field.end())
    yield Known(Kind.TERM if rest.text else Kind.PARAGRAPH, [name] if name.text else [])
    if rest.text:
        yield rest._replace(gap=1, indent=line.indent + field.end())


def _list_table(lines: list[Line], options: list[Line]) -> ListTable:
    """Each row is an item of a list, and each cell an item within it."""
    rows: list[list[list[Line]]] = []
    cell_indent = 0
    for line in lines:
        if line.indent == lines[0].indent and line.text[0] in "*-+":
            rows.append([])
            rest = line.after(1)
            line = rest._replace(indent=line.indent + rest.start - line.start)
            cell_indent = line.indent
        if line.text and line.indent == cell_indent and line.text[0] in "*-+" and rows:
            rows[-1].append([])
            line = line.after(1)
        if line.text:
            rows = rows or [[]]
            rows[-1] = rows[-1] or [[]]
            rows[-1][-1].append(line)
    declared = [line.text[-1] for line in options if line.text.startswith(":header-rows:")]
    return ListTable(rows, int(declared[0]) if declared and declared[0].isdecimal() else 0)
