"""Chooses files by patterns like those of .gitignore."""

import re
from collections.abc import Iterable

from bidaf_keras.errors import BiDAFError

_WILDCARD = re.compile(r"(\*\*/|\*\*|\*|\?|\[!?[^\]/]+\])")
_MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Patterns:
    """A file is chosen if it matches some `include`, where there is any, and no `exclude`.

    A pattern with no slash matches a name at any depth. One with a slash matches from the folder that was named, with
    or without that folder's own name. Whatever matches a folder matches all that is in it.

    >>> patterns = Patterns(include=["*.md"], exclude=["notes/old"])
    >>> [patterns.choose("notes", path) for path in ("new/a.md", "new/a.txt", "old/a.md")]
    [True, False, False]
    """

    def __init__(self, include: str | Iterable[str] = (), exclude: str | Iterable[str] = ()) -> None:
        self.include = [include] if isinstance(include, str) else list(include)
        self.exclude = [exclude] if isinstance(exclude, str) else list(exclude)
        self._included = list(map(_compile, self.include))
        self._excluded = list(map(_compile, self.exclude))

    def __bool__(self) -> bool:
        return bool(self.include or self.exclude)

    def choose(self, folder_name: str, path: str) -> bool:
        """`path` is within the folder, and has forward slashes."""
        is_included = not self._included or _matches(self._included, folder_name, path)
        return is_included and not self.excludes(folder_name, path)

    def excludes(self, folder_name: str, path: str) -> bool:
        return _matches(self._excluded, folder_name, path)


def _matches(patterns: list[tuple[re.Pattern[str], bool]], folder_name: str, path: str) -> bool:
    return any(
        pattern.match(path) or (has_slash and pattern.match(f"{folder_name}/{path}")) for pattern, has_slash in patterns
    )


def _compile(pattern: str) -> tuple[re.Pattern[str], bool]:
    if not isinstance(pattern, str):
        raise TypeError(f"A pattern must be a string. Received: {type(pattern).__name__}")
    steps = pattern.removeprefix("./").strip("/")
    if not steps:
        raise BiDAFError(f"The pattern {pattern!r} names no file.")
    expression = "" if "/" in pattern.rstrip("/") else _MEANINGS["**/"]
    for number, piece in enumerate(_WILDCARD.split(steps)):
        is_wildcard = number % 2
        expression += (_MEANINGS.get(piece) or _character_set(piece)) if is_wildcard else re.escape(piece)
    try:
        return re.compile(rf"{expression}(?:/|\Z)", re.DOTALL), "/" in pattern
    except re.error as error:
        raise BiDAFError(f"The pattern {pattern!r} is not valid: {error.msg}.") from None


def _character_set(piece: str) -> str:
    members = re.escape(piece[1:-1].removeprefix("!")).replace(r"\-", "-")
    return f"[^{members}/]" if piece.startswith("[!") else f"[{members}]"
