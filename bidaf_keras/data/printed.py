"""Reads the lists and dicts that pandas, NumPy, Hugging Face and Label Studio print into a field of text."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from bidaf_keras.errors import BiDAFError

_LIST_OR_DICT_OF_TEXTS = re.compile(r"""(?:array\()?\[\s*(?:["'{]|np\.)|\{.*["']text["']\s*:""", re.DOTALL)
_LIST_OF_NUMBERS = re.compile(r"(?:array\()?\[[\d\s,.-]*\](?:, dtype=[^)]*)?\)?")

# Both patterns match strings too, so as to leave what is in them alone.
_STRING = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""
_NUMPY_WRAPPING = re.compile(rf"({_STRING})|(?:array|np\.\w{{1,9}})\(|,\s*dtype=[^)]*|\)")
_VALUE_END = re.compile(rf"""({_STRING}|[\d.}}])(\s++(?=["'\d{{-]))?""")


def parse_answers(field: str, place: str) -> Any:
    """The list or dict that `field` spells, or else `field` itself."""
    text = field.strip()
    holds_texts = _LIST_OR_DICT_OF_TEXTS.match(text)
    if not holds_texts and not _LIST_OF_NUMBERS.fullmatch(text):
        return field
    parsed = _parse(text)
    if parsed is None and holds_texts:
        raise BiDAFError(f"{place}: the answer looks like a printed list or dict, but is malformed: {text[:60]!r}")
    return field if parsed is None else parsed


def parse_offsets(field: Any) -> Any:
    """The list that `field` spells, or else `field` itself."""
    is_printed = isinstance(field, str) and field.lstrip().startswith(("[", "array(["))
    parsed = _parse(field.strip()) if is_printed else None
    return field if parsed is None else parsed


def _parse(text: str) -> list[Any] | dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_float=str, strict=False)
    text = _NUMPY_WRAPPING.sub(r"\1", text)
    # NumPy prints no commas, and Python would read ['a' 'b'] as ['ab'].
    text = _VALUE_END.sub(lambda match: match[1] + ("," if match[2] else ""), text)
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    return value if isinstance(value, list | dict) else None
