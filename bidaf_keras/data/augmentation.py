"""Changes questions into what people type: bare keywords, typos, no capitals."""

import numpy as np

from bidaf_keras.text.stop_words import QUESTION_WORDS, STOP_WORDS
from bidaf_keras.text.tokens import tokenize


def keywords_only(question: str) -> str:
    dropped = QUESTION_WORDS | STOP_WORDS | {"?"}
    return " ".join(token for token in tokenize(question)[0] if token.lower() not in dropped) or question


def with_typo(question: str, random: np.random.Generator) -> str:
    """Drop, double or swap a letter inside one word of four letters or more."""
    tokens, offsets = tokenize(question)
    words = [span for token, span in zip(tokens, offsets, strict=True) if len(token) > 3 and token.isalpha()]
    if not words:
        return question
    start, end = words[random.integers(len(words))]
    at = random.integers(start + 1, end - 1)
    letter, following = question[at], question[at + 1]
    typed = (following, letter * 2 + following, following + letter)[random.integers(3)]
    return question[:at] + typed + question[at + 2 :]


def augment(question: str, random: np.random.Generator) -> tuple[str, bool]:
    """One change chosen at random: the new question, and whether to lower-case the context."""
    draw = random.random()
    if draw < 0.2:
        return keywords_only(question), False
    if draw < 0.4:
        return keywords_only(question).lower(), False
    if draw < 0.65:
        return with_typo(question, random), False
    return question.lower().rstrip("? ") or question, draw > 0.9
