"""Addresses, paths and options: half of one is no answer."""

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
    if not any(sign in text for sign in ("/", "_", "@", "$", " -", "--")):
        return []
    return [(match.start(), match.start() + len(match[0].rstrip("."))) for match in _NAME.finditer(text)]
