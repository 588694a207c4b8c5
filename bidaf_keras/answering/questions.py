"""What kind of answer an English question is after. Any other question is of no kind."""

import re
from typing import NamedTuple

_VERB = "is|are|was|were|am|can|could|do|does|did|has|have|must|should|shall|will|would|may(?= (?:i|we)\\b)"
_NEGATED_VERB = "(?:is|are|was|were|ca|could|do|does|did|has|have|had|must|should|wo|would)n['’]?t|cannot"
_SUBJECT = "i|we|you|they|it|there|this|that"
# "In winter, is it open?" and "If it is hot, can I open it?", but not "In what year, did it open?"
_LEAD_IN = r"(?:in|on|at|for|with|if|when|while|once|after|before) (?:(?!wh(?:at|ich|o)|how\b)[^,]){1,80}, "
# "Can't log in" states a problem, so a negated verb needs a subject or a question mark.
_VERB_FIRST = re.compile(
    rf"\s*+(?:{_LEAD_IN})?(?:(?:{_VERB})\s|(?:{_NEGATED_VERB})\s(?:(?:{_SUBJECT})\b|.*\?))", re.IGNORECASE
)
_TAG = re.compile(rf", (?:{_VERB}|{_NEGATED_VERB}) (?:{_SUBJECT})\?\s*$", re.IGNORECASE)  # It is safe, isn't it?
# A question word further on mostly begins a clause, as in "Can I open it when it is hot?". These want more than a yes.
_WANTS_MORE = re.compile(
    r"\bor\b(?! not\b)"  # Is it red or blue?
    r"|\b(?:you|anyone|someone)(?: please)? (?:name|list|give|tell|show|say|explain|describe|know|remember)\b"
    r"|\b(?:i ask|we know|it known|it clear) (?:wh|how\b)"
    r"|\b(?:what|which|whom?|whose|when|where|why|how(?: many| much)?)(?: \w+)?\W*$",  # Was it built in what year?
    re.IGNORECASE,
)
_HOW_TO = re.compile(r"\bhow (?:to|(?:do|can|should|would) (?:i|we|you|one))\b|\b(?:what|which) command", re.IGNORECASE)
_FACT = re.compile(r"\b(?:who|whom|whose|when|year|how (?:many|much|long|old|often|tall|far))\b", re.IGNORECASE)


class Wants(NamedTuple):
    yes_or_no: bool
    how_to: bool
    fact: bool  # a name, a date or a number, whose extent is seldom in doubt


def what_it_wants(question: str) -> Wants:
    if (_VERB_FIRST.match(question) or _TAG.search(question)) and not _WANTS_MORE.search(question):
        return Wants(yes_or_no=True, how_to=False, fact=False)
    return Wants(yes_or_no=False, how_to=bool(_HOW_TO.search(question)), fact=bool(_FACT.search(question)))
