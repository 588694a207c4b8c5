"""The signs by which plain text shows its structure: numbers, bullets, indents and short lines.

Lengths are in characters.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from bidaf_keras.formats.notation import TICKED, UNTICKED
from bidaf_keras.formats.sentences import ends_sentence
from bidaf_keras.formats.text.lines import Line

RULE = re.compile(r"([-=~*_^#+\"`─])(?: ?\1){2,}+")
BULLET = re.compile(r"(?:[-*+•·◦▪]|#\.|o(?= [A-Z])|(?P<number>\d{1,2}[.)]))\s+(?=\S)")
SECTION = re.compile(
    r"(?:(?:Chapter|Appendix|Part|Article|Section)\s[\dA-Z]{1,4}[.:]|(?P<number>(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2}){0,5})"
    r"(?:\.|(?=\s+[A-Z])))\s+(?=\S)"
)
FIELD = re.compile(r":?[A-Z][\w -]{0,30}:\s+\S")
PROMPT = re.compile(r"(?:[$#]|>>>) \S")
_OPTION = re.compile(r"--?[A-Za-z?][^\s]*+(?:,? [^\s]++)*+|-[0-9](?:, [^\s]++)*+(?=  |$)")
_SPEAKER = re.compile(r"[QA]\d{0,3}: ")

_LONGEST_UNDERLINED_TITLE = 100
_LONGEST_NUMBERED_TITLE = 80
_LONGEST_CLAUSE_TITLE = 60
_LONGEST_TERM = 40  # or a manual page's section
_LONGEST_OPTION = 60
_LONGEST_COMMAND, _MAX_COMMAND_WORDS = 70, 8
_SHORTEST_ANNOUNCEMENT = 30
_SHORTEST_FULL_LINE = 50
_LONGEST_MINOR_WORD = 4  # which a title leaves in lower case
_MAX_TITLE_LINES = 4
_MARGIN, _DESCRIPTION_INDENT = 4, 3  # spaces


def is_underlined_title(lines: list[Line]) -> bool:
    """Given that a rule follows them."""
    return len(lines) == 1 and len(lines[0].text) <= _LONGEST_UNDERLINED_TITLE and not lines[0].text.endswith(".")


def section_level(run: list[Line], following: Line | None) -> int:
    """The level of a numbered heading, or 0. A list's items and a contract's clauses are numbered too."""
    section = SECTION.match(run[0].text)
    if not section or following is None or len(run) > _MAX_TITLE_LINES:
        return 0
    if any(SECTION.match(line.text) for line in run[1:]):
        return 0
    title = " ".join(line.text for line in run)[section.end() :]
    depth = (section["number"] or "").count(".") + 1
    is_outdented = following.indent > max(line.indent for line in run)
    is_question = title.rstrip("!\"')").endswith("?")
    if is_question or (is_outdented and depth > 1):
        return depth
    is_unfinished = ends_sentence(title) or title.endswith((",", ";"))
    is_title = len(run) == 1 and len(title) <= _LONGEST_NUMBERED_TITLE and not is_unfinished
    is_list_item = section["number"] and depth == 1 and not (is_outdented and run[0].indent == 0)
    return depth if is_title and not is_list_item else 0


def is_clause_title(line: Line) -> bool:
    """As in a licence: "4. Conveying Verbatim Copies."."""
    if len(line.text) >= _LONGEST_CLAUSE_TITLE or not SECTION.match(line.text):
        return False
    return all(word[0].isupper() for word in line.text.split()[1:] if len(word) > _LONGEST_MINOR_WORD)


def opens_with_capitals(run: list[Line]) -> bool:
    """As a section of a manual page does, at the margin and with its text indented. An option such as -D does not."""
    is_in_capitals = run[0].text.isupper() and not _OPTION.match(run[0].text)
    return len(run) > 1 and is_in_capitals and run[0].indent < min(_MARGIN, run[1].indent)


def is_short(line: Line) -> bool:
    return len(line.text) < _LONGEST_TERM


def announces(line: Line) -> bool:
    """Whether a paragraph ends without a full stop, as one before a command does."""
    return line.text.endswith(":") or (len(line.text) > _SHORTEST_ANNOUNCEMENT and line.text[-1].isalpha())


def may_be_command(run: list[Line]) -> bool:
    line = run[0].text
    is_brief = len(run) == 1 and len(line) < _LONGEST_COMMAND and line.count(" ") < _MAX_COMMAND_WORDS
    return is_brief and line[0].islower() and not ends_sentence(line)


def term_length(lines: list[Line]) -> int:
    """How much of the first line is an option or a word that the rest describes."""
    first = lines[0]
    is_described_below = len(lines) > 1 and lines[1].indent >= first.indent + _DESCRIPTION_INDENT
    if option := _OPTION.match(first.text):
        is_described_beside = option.end() < min(len(first.text), _LONGEST_OPTION)
        return option.end() if is_described_below or is_described_beside else 0
    is_term = is_described_below and is_short(first) and "  " not in first.text and not first.text.endswith(".")
    return len(first.text) if is_term else 0


def entries(run: list[Line]) -> Iterator[list[Line]]:
    """Splits where a list's item, a term, an option or an answer begins."""
    start = 0
    for place, (above, line) in enumerate(pairwise(run), 1):
        first = run[start]
        follows_question = above is first and above.text.endswith("?") and above.text[0].isupper()
        is_next_term = line.indent == first.indent and _is_next_term(run, start, place)
        stands_alone = _SPEAKER.match(line.text) or line.text[0] in (TICKED, UNTICKED)
        if follows_question or is_next_term or stands_alone or _opens_item(first, above, line):
            yield run[start:place]
            start = place
    yield run[start:]


def _is_next_term(run: list[Line], start: int, place: int) -> bool:
    """Whether the line at `place` ends the description of a term at `start`, by returning to its indent."""
    are_options = run[start].text[0] == run[place].text[0] == "-"
    is_back_at_margin = run[place].text[0].isalnum() and run[place].indent < run[place - 1].indent
    if not (are_options or is_back_at_margin):
        return False
    return term_length(run[start : min(place, start + 2)]) > 0


def _opens_item(first: Line, above: Line, line: Line) -> bool:
    """A wrapped sentence may happen to put "67." or a dash at the start of a line."""
    bullet = BULLET.match(line.text)
    if not bullet:
        return False
    if BULLET.match(first.text) and (line.indent <= first.indent or not bullet["number"]):
        return True
    is_wrapped = len(above.text) > _SHORTEST_FULL_LINE and not ends_sentence(above.text)
    return above.text.endswith(":") or (not is_wrapped and bullet["number"] in (None, "1.", "1)"))
