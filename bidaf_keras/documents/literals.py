"""Addresses, paths, options and numbers: half of one is no answer."""

import re

_URL = re.compile(r"(?:https?://|ftp://|www\.)[^\s\0-\x1f<>\"`\u3000-\u303f\uff00-\uffef]+")
# A word with the marks that names in computing have. Other scripts put no spaces between words, so it is ASCII.
_NAME = re.compile(
    r"(?<![-\w/.~$@+])(?:"
    r"(?:--?|~?\.{0,2}/\.?|\$)[A-Za-z]"  # an option, a path or a variable
    r"|[A-Za-z][-A-Za-z0-9.]*+(?:[_@]|/(?=[-\w]*+[/.]\w))"  # snake_case, a mail address or a relative path
    r")[-A-Za-z0-9_/.~@+=]*",
    re.ASCII,
)
_MANUAL_PAGE = re.compile(r"(?<![-\w.])[a-z][-\w.]*+\([1-8]\)", re.ASCII)  # grep(1)
_QUOTED = re.compile(r"[\"“”](?<!\w.)((?:[^\s\0-\x1f\"“”]{1,60}+\s{1,20}){0,4}+[^\s\0-\x1f\"“”]{1,60}+)[\"”](?!\w)")
# The tokeniser cuts these in parts: s390x, setup.cfg.
_COMPOUND = re.compile(r"\b[A-Za-z]++(?:[0-9]|\.[a-z]{2})[A-Za-z0-9]*+", re.ASCII)
_MANUAL_PAGE_SIGN = re.compile(r"\([1-8]\)")

# With its sign, currency, decimals, exponent and percent sign: -18, $5, <0.5%, 1,200.50, 1e-5, 3/4, 10:30.
# These patterns are valid in RE2 too, for the served graph.
_CURRENCY = "[$€£¥₹]"
_AMOUNT = r"[0-9]+(?:[.,:/][0-9]+)*(?:[eE][-+]?[0-9]+\b)?%?"
_SIGNED = rf"(?:\B[<>≤≥~≈])?(?:\B[-+−–±])?(?:{_CURRENCY}[-−]?)?(?:\B\.)?{_AMOUNT}"
NUMBER = rf"{_SIGNED}(?:[-–]{_CURRENCY}?{_AMOUNT})*"  # or a range: 5-10
YEAR = r"1[0-9]{3}|20[0-9]{2}"
_NUMBER, _YEAR, _DIGIT = re.compile(NUMBER, re.ASCII), re.compile(YEAR), re.compile("[0-9]")
_LONGEST_NUMBER = 60
_LONGEST_SIGNS = 5  # characters before a number's first digit


def url_spans(text: str) -> list[tuple[int, int]]:
    """Each URL's start and exclusive end, without the punctuation of the sentence around it."""
    spans = []
    for match in _URL.finditer(text) if "://" in text or "www." in text else ():
        url = match.group().rstrip(".,;:!?'’”]}")
        if url.endswith(")") and url.count(")") > url.count("("):
            url = url[:-1].rstrip(".,;:!?")
        spans.append((match.start(), match.start() + len(url)))
    return spans


def name_spans(text: str) -> list[tuple[int, int]]:
    """Options, paths, variables, manual pages, and a few words in quotation marks that begin as a command does."""
    spans = []
    if "/" in text or "_" in text or "@" in text or "$" in text or " -" in text or "--" in text:
        spans += [(match.start(), match.start() + len(match[0].rstrip("."))) for match in _NAME.finditer(text)]
    if _MANUAL_PAGE_SIGN.search(text):
        spans += [match.span() for match in _MANUAL_PAGE.finditer(text)]
    return spans + [match.span(1) for match in _QUOTED.finditer(text) if match[1][0].islower()]


def compound_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _COMPOUND.finditer(text)]


def with_whole_numbers(text: str, start: int, end: int) -> tuple[int, int]:
    """The bounds of text[start:end], moved outwards where they cut a number.

    A year stands alone beside a dash, since 1856-1943 answers both when a life began and when it ended.
    """
    if not _DIGIT.search(text, max(0, start - 2), end + _LONGEST_SIGNS):
        return start, end
    wider_start, wider_end = start, end
    for number in _NUMBER.finditer(text, max(0, start - _LONGEST_NUMBER), end + _LONGEST_NUMBER):
        if number.start() < end and start < number.end():
            wider_start, wider_end = min(wider_start, number.start()), max(wider_end, number.end())
    before, after = text[wider_start:start][-1:], text[end:wider_end][:1]
    if _YEAR.fullmatch(text, start, end) and {before, after} <= {"", "-", "–"} and text[wider_start].isdigit():
        return start, end
    return wider_start, wider_end
