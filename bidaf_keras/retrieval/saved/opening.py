"""Opens a saved index for questions, as it stands or brought up to date."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras.documents.folders import is_index, nothing_to_read
from bidaf_keras.documents.patterns import Patterns
from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.retriever import Retriever
from bidaf_keras.retrieval.saved.database import snapshot
from bidaf_keras.retrieval.saved.documents import SavedDocuments
from bidaf_keras.retrieval.saved.faults import Unwritable, reading
from bidaf_keras.retrieval.saved.index import SavedIndex
from bidaf_keras.retrieval.saved.plan import make_plan
from bidaf_keras.retrieval.saved.records import Recipe, as_prefix
from bidaf_keras.retrieval.settings import SETTINGS
from bidaf_keras.support.once import once


class SavedState:
    """One state of an index, or the part of it that `patterns` choose. Later updates do not show in it."""

    def __init__(self, folder: Path, patterns: Patterns) -> None:
        self.database = snapshot(folder)
        self._absolute_folder = folder.absolute()
        self._patterns = patterns
        with reading(folder):
            self.revision = self.database.revision()
            self.whole = catalog = self.database.catalog()
        recipe = catalog.recipe
        skipped = catalog.skipped
        if patterns:
            folders = [(as_prefix(root), root.name) for root in recipe.roots]
            catalog = catalog.only(np.array([_is_chosen(file, folders, patterns) for file in catalog.files], bool))
            skipped = {file: reason for file, reason in skipped.items() if _is_chosen(file, folders, patterns)}
        self._catalog = catalog
        self.paths = list(map(Path, recipe.as_given(list(map(str, recipe.roots)))))
        self.sources = recipe.as_given(catalog.files)
        self.characters = int(catalog.characters.sum())
        names = zip(skipped, recipe.as_given(list(skipped)), strict=True)
        self.skipped = {name: skipped[file].replace(file, name) for file, name in names}
        self.documents = SavedDocuments(self.database, catalog, self.sources)

    @once
    def retriever(self) -> Retriever:
        if not self.sources:
            raise self.emptiness()
        index = SavedIndex(self.database, self._catalog, self.whole, SETTINGS)
        return Retriever.with_index(self.documents, index, self.characters)

    def emptiness(self) -> BiDAFError:
        """Why it has no document."""
        if self.whole.files:
            return BiDAFError(f"No document of the index {self.database.folder} matches the patterns.")
        return nothing_to_read(self.paths, self.skipped)

    def is_current(self) -> bool:
        database = snapshot(self.database.folder)
        with reading(database.folder):
            return database.revision() == self.revision

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self._absolute_folder, self._patterns, self.revision, self.sources)


def up_to_date(state: SavedState, patterns: Patterns) -> tuple[SavedState, list[str]]:
    """The index after an update, and the warnings. Nothing is written if nothing has changed."""
    folder = state.database.folder
    plan = make_plan(state.whole.recipe, state.whole)
    if plan.changes_nothing(state.whole):
        return state, plan.warnings
    from bidaf_keras.retrieval.saved.updating import update_index

    try:
        warnings = update_index(folder, wait=False).warnings
    except Unwritable as error:
        warnings = [*plan.warnings, f"{error} Its documents are as they were at its last update."]
    return state if state.is_current() else SavedState(folder, patterns), warnings


def recipe_for(paths: Sequence[Path], patterns: Patterns, encoding: str | None) -> Recipe:
    for path in paths:
        if is_index(path):
            raise BiDAFError(f"{path} is an index. An index is made from files and folders.")
    base = "" if all(path.is_absolute() for path in paths) else str(Path.cwd())
    return Recipe(base, list(map(str, paths)), patterns.include, patterns.exclude, encoding)


def made_from(folder: Path, recipe: Recipe) -> tuple[SavedState, list[str]]:
    """The index of this recipe, which is made if need be, and the warnings."""
    from bidaf_keras.retrieval.saved.updating import update_index

    try:
        warnings = update_index(folder, recipe).warnings
    except Unwritable as error:
        try:
            state = SavedState(folder, Patterns())
        except BiDAFError:
            raise error from None
        if state.whole.recipe != recipe:
            raise
        return up_to_date(state, Patterns())
    return SavedState(folder, Patterns()), warnings


def _is_chosen(file: str, folders: list[tuple[str, str]], patterns: Patterns) -> bool:
    for prefix, name in folders:
        if file.startswith(prefix):
            return patterns.choose(name, file.removeprefix(prefix).replace(os.sep, "/"))
    return patterns.choose(Path(file).parent.name, Path(file).name)


def _reopen(folder: Path, patterns: Patterns, revision: str, sources: list[str]) -> SavedState:
    state = SavedState(folder, patterns)
    if state.revision != revision:
        raise BiDAFError(f"The index {folder} has been updated since this collection was pickled. Open it again.")
    state.sources[:] = sources
    return state
