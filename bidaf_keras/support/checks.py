"""Checks shared by the dataclasses that hold settings."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from bidaf_keras.errors import BiDAFError

_DESCRIPTIONS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def setting_names(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def check_names(names: Iterable[str], known: Iterable[str], what: str = "setting") -> None:
    known = list(known)
    for name in names:
        if name not in known:
            raise BiDAFError(f"Unknown {what} {name!r}. Choose from: {', '.join(known)}.")


def check_types(settings: Any) -> None:
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        if get_origin(field.type) is Literal:
            choices = get_args(field.type)
            check(settings, [field.name], value in choices, f"one of {', '.join(choices)}")
        else:
            is_number = type(value) in (int, float) and math.isfinite(value)
            fits = is_number if field.type is float else type(value) is field.type
            check(settings, [field.name], fits, _DESCRIPTIONS[field.type])  # type: ignore[index]


def check_range(settings: Any, names: Iterable[str], low: float, below: float = math.inf) -> None:
    expected = f"at least {low}" + (f" and below {below}" if below < math.inf else "")
    for name in names:
        check(settings, [name], low <= getattr(settings, name) < below, expected)


def check(settings: Any, names: list[str], holds: bool, expected: str) -> None:
    if not holds:
        received = ", ".join(f"{name}={getattr(settings, name)!r}" for name in names)
        raise BiDAFError(f"{' or '.join(names)} must be {expected}. Received: {received}")
