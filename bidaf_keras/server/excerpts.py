"""An answer in its passage, for the page. It is cut here because JavaScript does not count code points."""

import re

import numpy as np

from bidaf_keras.answering.candidates import Candidate
from bidaf_keras.formats.layout import BARRIER

_REACH = 240  # characters on each side
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")


def excerpt(candidate: Candidate) -> dict[str, str]:
    """The answer's paragraph as the model read it, without markup. An ellipsis marks where it was cut short."""
    passage, prose = candidate.passage, candidate.passage.content.text
    token_starts = passage.bounds[:, 0]
    in_answer = (passage.segments >= 0) & (candidate.start <= token_starts) & (token_starts < candidate.end)
    offsets = passage.content.offsets[np.flatnonzero(in_answer)]
    start, end = int(offsets[0, 0]), int(offsets[-1, 1])

    # The line `page > heading` is shown beside the excerpt, and not in it.
    body_start = int(passage.content.offsets[min(passage.body_start, len(token_starts) - 1), 0])
    before = _PARAGRAPH_BREAK.split(prose[body_start:start])[-1].lstrip()
    after = _PARAGRAPH_BREAK.split(prose[end:])[0].rstrip()
    if len(before) > _REACH:
        before = "… " + re.sub(r"^\S{0,30}\s+", "", before[-_REACH:])
    if len(after) > _REACH:
        after = re.sub(r"\s+\S{0,30}$", "", after[:_REACH]) + " …"
    parts = {"before": before, "marked": prose[start:end], "after": after}
    return {name: text.replace(BARRIER, "") for name, text in parts.items()}
