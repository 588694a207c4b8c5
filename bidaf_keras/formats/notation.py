"""Writes on one line what a page shows by position or by a picture, so that 10⁶ never becomes 106."""

import re

TICKED, UNTICKED = "☒", "☐"

_LEVEL = "0123456789+-−–=()"
_RAISED = str.maketrans(_LEVEL, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_LEVEL, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# These mean the same on the line: 1st, 1er, Mme, Acme TM.
_ENDINGS = frozenset(["st", "nd", "rd", "th", "er", "re", "ère", "ème", "me", "TM", "SM"])
_LONGEST_SCRIPT = 20  # characters. Anything longer is small print.
_SIMPLE_TERM = re.compile(r"[\w.]*")

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_HIGHEST_IN_LETTERS = 3999


def tick_box(is_ticked: bool) -> str:
    return TICKED if is_ticked else UNTICKED


def superscript(words: str) -> str:
    """As in 10⁶, 2^n and e^(x+1)."""
    return words if words.strip() in _ENDINGS else _script(words, _RAISED, "^")


def subscript(words: str) -> str:
    """As in CO₂ and V_max."""
    return _script(words, _LOWERED, "_")


def _script(words: str, characters: dict[int, int], sign: str) -> str:
    script = words.strip()
    if not script.strip(_LEVEL):
        return words.translate(characters)
    if not any(map(str.isalnum, script)):  # such as ® or †
        return words
    if len(script) > _LONGEST_SCRIPT:
        return f" {script} "
    return words.replace(script, sign + _bracketed(script))


def fraction(numerator: str, denominator: str) -> str:
    """With spaces around it, or 1½ would become 11/2."""
    return f" {_bracketed(numerator)}/{_bracketed(denominator)} "


def root(radicand: str, degree: str = "") -> str:
    return f" {superscript(degree)}√{_bracketed(radicand)} "


def _bracketed(term: str) -> str:
    term = term.strip()
    return term if _SIMPLE_TERM.fullmatch(term) else f"({term})"


def numeral(number: int, style: str) -> str:
    """A list's counter in the style "1", "01", "a", "A", "i" or "I"."""
    if style not in ("a", "A", "i", "I") or not 0 < number <= _HIGHEST_IN_LETTERS:
        return f"{number:02}" if style == "01" else str(number)
    if style in "aA":
        repeats, letter = divmod(number - 1, 26)
        return chr(ord(style) + letter) * (repeats + 1)
    roman = ""
    for letters, value in _ROMAN.items():
        repeats, number = divmod(number, value)
        roman += letters * repeats
    return roman.upper() if style == "I" else roman
