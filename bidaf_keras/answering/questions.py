"""What kind of answer an English question is after. Any other question is of no kind."""

import re

_VERB_FIRST = re.compile(
    r"\s*+(?:in [^,]{1,40}, )?"
    r"(?:is|are|was|were|am|can|could|do|does|did|has|have|must|should|will|would|may(?= i\b))\s",
    re.IGNORECASE,
)
# "Is it red or blue?" and "Can you tell me when it opened?" want more than a yes.
_WANTS_MORE = re.compile(
    r"\b(?:or|what|which|who|whom|whose|when|where|why|how|you (?:name|list|give|tell))\b", re.IGNORECASE
)
_HOW_TO = re.compile(r"\bhow (?:to|(?:do|can|should|would) (?:i|we|you|one))\b|\b(?:what|which) command", re.IGNORECASE)
_FACT = re.compile(r"\b(?:who|whom|whose|when|year|how (?:many|much|long|old|often|tall|far))\b", re.IGNORECASE)


def asks_yes_or_no(question: str) -> bool:
    return bool(_VERB_FIRST.match(question)) and not _WANTS_MORE.search(question)


def asks_how_to(question: str) -> bool:
    return bool(_HOW_TO.search(question))


def asks_for_a_fact(question: str) -> bool:
    """For a name, a date or a number, whose extent is seldom in doubt."""
    return bool(_FACT.search(question))
