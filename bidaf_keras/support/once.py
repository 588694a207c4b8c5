"""A cached property without a lock."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class once(Generic[Value]):
    """Before Python 3.12, `functools.cached_property` holds one lock for all of a class's objects, so a thread that
    prepared a long document would stop every other. Here two threads may both compute the value, and one is kept.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, owner: Any, kind: type | None = None) -> Value:
        if owner is None:
            return self  # type: ignore[return-value]
        return owner.__dict__.setdefault(self._compute.__name__, self._compute(owner))
