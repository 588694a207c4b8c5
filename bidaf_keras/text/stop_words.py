"""English words that say little about a text's subject."""

QUESTION_WORDS = frozenset(["what", "which", "who", "whom", "whose", "when", "where", "why", "how"])

_STOP_WORDS = """
    a an the this that these those it its of in on at to for from by with as and or
    is are was were be been do does did has have had can could would will many much
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
