"""From paths to documents: files, folders and saved indexes, read once or again whenever they have changed."""

import logging
import os
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bidaf_keras.documents.document import Document
from bidaf_keras.documents.folders import is_index, is_there, nothing_to_read, own_pages, report_skipped, survey
from bidaf_keras.documents.patterns import Patterns
from bidaf_keras.errors import BiDAFError
from bidaf_keras.formats.limits import MAX_COLLECTION_CHARACTERS
from bidaf_keras.support.progress import Progress

if TYPE_CHECKING:
    from bidaf_keras.retrieval.saved.opening import SavedState

_log = logging.getLogger(__name__)


class Contents(NamedTuple):
    documents: Sequence[Document]
    skipped: dict[str, str]
    paths: Sequence[Path]  # the files and folders, with an index's own in its place
    saved: "SavedState | None" = None  # where the documents are one index's, and stay on disk

    @classmethod
    def of_index(cls, state: "SavedState") -> "Contents":
        return cls(state.documents, state.skipped, state.paths, state)


class _Read(NamedTuple):
    stamp: str
    outcome: Document | str  # or why the file is skipped


class Sources:
    """What a command's paths stand for.

    Args:
        patterns: Choose among the files of a folder, and among the documents of an index.
        updates: Whether an index is brought up to date.
        remembers: Whether it is to be read again. Then only new and changed files are.
        lists_skipped: Whether the log names every file that is skipped.

    Attributes:
        indexes: Those of the paths that are saved indexes.
        others: The rest.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        encoding: str | None = None,
        patterns: Patterns | None = None,
        *,
        updates: bool = True,
        remembers: bool = False,
        lists_skipped: bool = False,
    ) -> None:
        self._paths = paths
        self._encoding = encoding
        self._patterns = patterns or Patterns()
        self._updates = updates
        self._remembers = remembers
        self._lists_skipped = lists_skipped
        self.indexes = [path for path in dict.fromkeys(paths) if is_index(path)]
        self.others = [path for path in paths if path not in self.indexes]
        self._states: dict[Path, SavedState] = {}
        self._files: dict[str, _Read] = {}
        self._warnings: list[str] = []
        self._told: dict[str, str] = {}  # the skipped files that the user has heard of
        self._last: Contents | None = None

    def read(self, may_find_nothing: bool = False) -> Contents:
        """It gives the same object for as long as nothing has changed."""
        states = self.open_indexes()
        is_one_index = len(states) == 1 and not self.others
        contents = self._of_index(states[0]) if is_one_index else self._in_memory(states)
        if not contents.documents and not may_find_nothing:
            raise contents.saved.emptiness() if contents.saved else nothing_to_read(self._paths, contents.skipped)
        news = {file: reason for file, reason in contents.skipped.items() if self._told.get(file) != reason}
        report_skipped(news, self._lists_skipped)
        self._told = dict(contents.skipped)
        self._last = contents
        return contents

    def open_indexes(self) -> "list[SavedState]":
        if not self.indexes:
            return []
        from bidaf_keras.retrieval.saved.opening import SavedState, up_to_date

        warnings = []
        for folder in self.indexes:
            state = self._states.get(folder)
            if state is None or not state.is_current():
                state = SavedState(folder, self._patterns)
            else:
                state.database.shed_log()
            if folder not in self._states and not self._lists_skipped:
                self._told |= state.skipped  # by the update that skipped them
            if self._encoding not in (None, state.whole.recipe.encoding):
                warnings.append(f"The index {folder} keeps the encoding that it was made with.")
            if self._updates:
                state, of_update = up_to_date(state, self._patterns)
                warnings += of_update
            self._states[folder] = state
        for warning in warnings:
            if warning not in self._warnings:
                _log.warning("%s", warning)
        self._warnings = warnings
        return list(self._states.values())

    def _of_index(self, state: "SavedState") -> Contents:
        return self._last if self._last and self._last.saved is state else Contents.of_index(state)

    def _in_memory(self, states: "list[SavedState]") -> Contents:
        documents, skipped = self._read_files()
        within_limit(sum(len(one.text) for one in documents) + sum(state.characters for state in states))
        for state in states:
            seen = {os.path.realpath(one.source or "") for one in documents}
            documents += [one for one in state.documents if os.path.realpath(one.source or "") not in seen]
            skipped |= state.skipped
        if self._last and (self._last.documents, self._last.skipped) == (documents, skipped):
            return self._last
        return Contents(documents, skipped, [*self.others, *(path for state in states for path in state.paths)])

    def _read_files(self) -> tuple[list[Document], dict[str, str]]:
        # At first a missing path is a mistake. Later it has been deleted, and its documents go with it.
        gone = [path for path in self.others if self._last and not is_there(path)]
        files, skipped, _ = survey([path for path in self.others if path not in gone], self._patterns)
        skipped |= {str(path): f"{path} does not exist any more." for path in gone}

        known, stamps = self._unchanged(files) if self._remembers else ({}, dict.fromkeys(files, ""))
        known |= {file: _Read(stamps[file], reason) for file, reason in own_pages(stamps, self.others).items()}
        unread = [file for file in files if file not in known]
        characters = sum(len(one.text) for _, one in known.values() if isinstance(one, Document))
        with Progress("Reading", len(unread)) as bar, closing(_read(unread, self._encoding)) as outcomes:
            for done, (file, outcome) in enumerate(zip(unread, outcomes, strict=True), 1):
                bar.update(done)
                known[file] = _Read(stamps[file], outcome)
                if isinstance(outcome, Document):
                    characters = within_limit(characters + len(outcome.text))
        self._files = known

        documents = []
        for file in files:
            if isinstance(outcome := known[file].outcome, str):
                skipped[file] = outcome
            else:
                documents.append(outcome)
        return documents, skipped

    def _unchanged(self, files: Sequence[str]) -> tuple[dict[str, _Read], dict[str, str]]:
        """What is remembered and still holds, and the stamps of the other files."""
        from bidaf_keras.retrieval.stamps import Stamps

        stamps, known = Stamps(self._encoding), self._files
        unchanged = {file: known[file] for file in files if file in known and stamps.holds(known[file].stamp, file)}
        return unchanged, {file: stamps.of(file) for file in files if file not in unchanged}


def _read(files: Sequence[str], encoding: str | None) -> Generator[Document | str, None, None]:
    if len(files) > 1:
        from bidaf_keras.documents.parallel import read_documents

        yield from read_documents(list(map(Path, files)), encoding)
    elif files:  # it may be read whole, and then needs no passages
        try:
            yield Document.from_file(files[0], encoding)
        except BiDAFError as error:
            yield str(error)


def within_limit(characters: int) -> int:
    if characters > MAX_COLLECTION_CHARACTERS:
        raise BiDAFError(
            f"The documents hold more than the limit of {MAX_COLLECTION_CHARACTERS:,} characters. "
            "One saved index, which `bidaf index` makes, may hold more."
        )
    return characters
