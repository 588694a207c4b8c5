"""Stems, by which a question's words are matched with a text's."""

from bidaf_keras.text.stop_words import QUESTION_WORDS, STOP_WORDS

# A prefix stems about as well as rules do, and in any language.
_STEM_LETTERS = 5


def stem(token: str) -> str | None:
    """What a token is matched by, or None for punctuation and question words."""
    word = token.lower()
    if not word[0].isalnum() or word in QUESTION_WORDS:
        return None
    return word if word[0].isdigit() else word[:_STEM_LETTERS]


def coverage(question: list[str], passage: list[str]) -> float:
    """The share of the question's telling stems that occur in the passage."""
    wanted = {term for token in question if token.lower() not in STOP_WORDS and (term := stem(token))}
    if not wanted:
        return 1.0
    # Stemming every token would take a tenth of the time that the model does.
    text = f" {' '.join(passage).lower()} "
    is_prefix = {term: len(term) == _STEM_LETTERS and not term[0].isdigit() for term in wanted}
    return sum((f" {term}" if is_prefix[term] else f" {term} ") in text for term in wanted) / len(wanted)
