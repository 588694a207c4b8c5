"""Whether a printed line ends a sentence, which says much about what the next line is."""

import re

_SENTENCE_END = re.compile(r"[.!?:。！？][\"'’”)\]*_⁰¹²³⁴-⁹]{0,3}$")
_LONGEST_ENDING = 5


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-_LONGEST_ENDING:]))
