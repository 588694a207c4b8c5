"""What an update has to do: the folders as they are, against the index as it is."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bidaf_keras.documents.folders import is_there, survey
from bidaf_keras.documents.patterns import Patterns
from bidaf_keras.retrieval.saved.records import Catalog, Recipe, as_prefix
from bidaf_keras.retrieval.stamps import Stamps


class Plan(NamedTuple):
    files: list[str]  # all that the next state holds or refuses, in order
    stale: list[str]  # those of them that must be read
    skipped: dict[str, str]  # what is not to be opened
    warnings: list[str]

    def changes_nothing(self, old: Catalog) -> bool:
        unopened = {file: reason for file, reason in old.skipped.items() if file not in old.stamps}
        return not self.stale and self.files == list(old.stamps) and self.skipped == unopened


def make_plan(recipe: Recipe, old: Catalog) -> Plan:
    """What is out of reach keeps its documents and their places, since it may be a drive that is not mounted."""
    known = set(old.recipe.roots)
    missing = [root for root in recipe.roots if root in known and _seems_unmounted(root, old)]
    roots = [root for root in recipe.roots if root not in missing]
    roots = [root for root in roots if root not in known or is_there(root)]
    found = survey(roots, Patterns(recipe.include, recipe.exclude))

    stamps = Stamps(recipe.encoding)
    stale = [file for file in found.files if not stamps.holds(old.stamps.get(file), file) or _may_pass(file, old)]
    kept: set[str] = set()
    warnings = []
    for place in [*map(str, missing), *found.unreachable]:
        if held := _within(place, list(old.stamps)):
            kept.update(held)
            warnings.append(f"{place} is missing, empty or out of reach, so the index keeps what it had from there.")
    skipped = {file: reason for file, reason in found.skipped.items() if file not in kept}
    return Plan(_merged(found.files, kept.difference(found.files), list(old.stamps)), stale, skipped, warnings)


def _seems_unmounted(root: Path, old: Catalog) -> bool:
    """A mount point is an empty folder. A file that was named is deleted only if others are still beside it."""
    folder = root.parent if str(root) in old.stamps else root
    if os.path.isfile(root) or os.path.isfile(root.parent):  # noqa: PTH113  (Path.is_file raises where it may not look)
        return False
    try:
        with os.scandir(folder) as listing:
            return next(listing, None) is None
    except OSError:
        return True


def _may_pass(file: str, old: Catalog) -> bool:
    """Whether the file was refused for a fault of the system, such as a network's, and is worth another try."""
    return old.skipped.get(file, "").startswith("Cannot read ") and os.access(file, os.R_OK)


def _within(place: str, files: Sequence[str]) -> list[str]:
    prefix = as_prefix(place)
    return [file for file in files if file == place or file.startswith(prefix)]


def _merged(found: list[str], kept: set[str], old_order: list[str]) -> list[str]:
    """Each kept file follows the one that it followed before."""
    if not kept:
        return found
    present = set(found)
    after: dict[str | None, list[str]] = {}
    last = None
    for file in old_order:
        if file in kept:
            after.setdefault(last, []).append(file)
        elif file in present:
            last = file
    return [*after.get(None, []), *(one for file in found for one in (file, *after.get(file, [])))]
