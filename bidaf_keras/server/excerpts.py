"""The text around an answer, for the page. It is cut here because JavaScript does not count code points."""

import re

from bidaf_keras.answering.answers import Answer

_REACH = 240  # characters on each side
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\f")


def excerpt(answer: Answer, text: str) -> dict[str, str]:
    """What stands before and after the answer in its paragraph. An ellipsis marks where that was cut short."""
    first, last = max(answer.start - _REACH, 0), answer.end + _REACH
    *earlier, before = _PARAGRAPH_BREAK.split(text[first : answer.start])
    after, *later = _PARAGRAPH_BREAK.split(text[answer.end : last])
    if first > 0 and not earlier:
        before = "… " + re.sub(r"^\S{0,30}\s+", "", before)
    if last < len(text) and not later:
        after = re.sub(r"\s+\S{0,30}$", "", after) + " …"
    return {"before": before.lstrip(), "after": after.rstrip()}
