"""Makes and updates a saved index.

First the files are read and staged, each in a transaction of its own, which no reader sees and which a later run goes
on from. Then one transaction makes them the index's next state.
"""

import json
import os
import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bidaf_keras.documents.folders import is_index, nothing_to_read, own_pages
from bidaf_keras.documents.parallel import Outcome, read_packed
from bidaf_keras.retrieval import pages
from bidaf_keras.retrieval.saved import postings
from bidaf_keras.retrieval.saved.database import Database, snapshot, writer
from bidaf_keras.retrieval.saved.faults import Damaged, reading, writing
from bidaf_keras.retrieval.saved.files import UNFINISHED, discard, generation_of, make_folder, publish, writers_lock
from bidaf_keras.retrieval.saved.plan import Plan, make_plan
from bidaf_keras.retrieval.saved.records import Catalog, Recipe, document_records
from bidaf_keras.retrieval.stamps import Stamps
from bidaf_keras.support.progress import Progress


class Update(NamedTuple):
    read: int  # files
    forgotten: int
    warnings: list[str]


class _Staged(NamedTuple):
    stamp: str
    document: int | None
    refusal: str | None


def update_index(folder: Path, recipe: Recipe | None = None, *, wait: bool = True, rebuild: bool = False) -> Update:
    """Without a recipe, the index's own is followed. A rebuild reuses nothing of the index, which stands till then."""
    if recipe and not is_index(folder):
        plan = make_plan(recipe, Catalog.empty())
        if not plan.files:
            raise nothing_to_read(recipe.roots, plan.skipped)
        with writing(folder):
            make_folder(folder)
    recipe = recipe or _stored_recipe(folder)
    with writing(folder), writers_lock(folder, wait):
        try:
            generation = generation_of(folder)
        except Damaged:
            if not rebuild:
                raise
            generation = UNFINISHED
        if generation != UNFINISHED and not rebuild:
            snapshot(folder).close()  # finds a missing database, which a writer would make afresh
            return _update(folder, generation, recipe)
        return _build(folder, generation + 1, recipe)


def _stored_recipe(folder: Path) -> Recipe:
    with closing(snapshot(folder)) as database, reading(folder):
        return database.catalog().recipe


def _build(folder: Path, generation: int, recipe: Recipe) -> Update:
    try:
        update = _update(folder, generation, recipe, is_build=True)
    except Damaged:  # what an earlier build left
        discard(folder, generation)
        update = _update(folder, generation, recipe, is_build=True)
    publish(folder, generation)
    return update


def _update(folder: Path, generation: int, recipe: Recipe, is_build: bool = False) -> Update:
    with writing(folder), writer(folder, generation, is_published=not is_build) as database:
        with reading(folder):
            old = database.catalog() if database.revision() else Catalog.empty()
        plan = make_plan(recipe, old)
        if not plan.files and (is_build or recipe != old.recipe):
            raise nothing_to_read(recipe.roots, plan.skipped)
        if recipe == old.recipe and plan.changes_nothing(old):
            return Update(0, 0, plan.warnings)
        read = _stage(database, plan.stale, recipe)
        with database.transaction():
            catalog = _next_state(database, recipe, plan, old)
            # A file that was tried again in vain changes nothing, and then readers need not reopen.
            record = catalog.pack()
            if not database.rows("SELECT 1 FROM state WHERE catalog = ?", record):
                database.rows("DELETE FROM state")
                database.rows("INSERT INTO state VALUES (?, ?)", secrets.token_hex(8), record)
        return Update(read, len(set(old.files).difference(catalog.files)), plan.warnings)


def _stage(database: Database, files: Sequence[str], recipe: Recipe) -> int:
    """Reads those that an earlier run has not, and says how many that was."""
    stamps, staged = Stamps(recipe.encoding), _staged(database)
    already_read = {file for file in files if file in staged and stamps.holds(staged[file].stamp, file)}
    unread = {file: stamps.of(file) for file in files if file not in already_read}
    for file, reason in own_pages(unread, recipe.roots).items():
        _stage_one(database, file, unread.pop(file), reason)
    outcomes = read_packed(list(map(Path, unread)), recipe.encoding, document_records)
    with Progress("Reading", len(unread)) as bar, closing(outcomes):
        for done, (file, outcome) in enumerate(zip(unread, outcomes, strict=True), 1):
            _stage_one(database, file, unread[file], outcome)
            bar.update(done)
    return len(unread)


def _stage_one(database: Database, file: str, stamp: str, outcome: Outcome) -> None:
    with database.transaction():
        document = refusal = None
        if isinstance(outcome, str):
            refusal = json.dumps(outcome)  # a file's name need not be valid Unicode
        else:
            document = database.insert_document(outcome)
        database.rows("INSERT OR REPLACE INTO staged VALUES (?, ?, ?, ?)", os.fsencode(file), stamp, document, refusal)


def _staged(database: Database) -> dict[str, _Staged]:
    return {
        os.fsdecode(file): _Staged(stamp, document, refusal and json.loads(refusal))
        for file, stamp, document, refusal in database.rows("SELECT * FROM staged")
    }


def _next_state(database: Database, recipe: Recipe, plan: Plan, old: Catalog) -> Catalog:
    staged, stale = _staged(database), set(plan.stale)
    old_ids = dict(zip(old.files, old.ids.tolist(), strict=True))
    states = {}
    for file in plan.files:
        if file in stale:
            states[file] = staged[file]
        else:
            states[file] = _Staged(old.stamps[file], old_ids.get(file), old.skipped.get(file))
    ids = {file: state.document for file, state in states.items() if state.document is not None}
    refused = {file: state.refusal or "" for file, state in states.items() if state.document is None}
    stamps = {file: state.stamp for file, state in states.items()}
    catalog = _catalog_of(database, ids, old)._replace(recipe=recipe, stamps=stamps, skipped=plan.skipped | refused)

    _update_postings(database, old, catalog)
    unused = {document for (document,) in database.rows("SELECT id FROM documents")}.difference(ids.values())
    database.delete_documents(unused)
    database.rows("DELETE FROM staged")
    return catalog


def _update_postings(database: Database, old: Catalog, new: Catalog) -> None:
    removals, additions = _by_block(old, but=new), _by_block(new, but=old)
    with Progress("Indexing", len(removals) + len(additions)) as bar:
        for done, (block, documents) in enumerate(removals.items()):
            bar.update(done)
            postings.remove_documents(database, block, documents)
        for done, (block, documents) in enumerate(additions.items(), len(removals)):
            bar.update(done)
            postings.add_documents(database, block, documents)


def _catalog_of(database: Database, ids: dict[str, int], old: Catalog) -> Catalog:
    """The arrays for these documents, from the old catalog or else from their summaries."""
    old_places = {document: place for place, document in enumerate(old.ids.tolist())}
    firsts = [0, *old.passage_counts.cumsum().tolist()]
    blocks: list[int | None] = []
    characters, is_changelog, lengths, is_list = [], [], [], []
    for document in ids.values():
        if (place := old_places.get(document)) is None:
            summary = database.summary(document)
            blocks.append(None)
            characters.append(summary.characters)
            is_changelog.append(summary.is_changelog)
            lengths.append(summary.lengths)
            is_list.append(summary.is_list)
        else:
            blocks.append(int(old.blocks[place]))
            characters.append(old.characters[place])
            is_changelog.append(old.is_changelog[place])
            lengths.append(old.lengths[firsts[place] : firsts[place + 1]])
            is_list.append(old.is_list[firsts[place] : firsts[place + 1]])
    passage_counts = list(map(len, lengths))
    return old._replace(
        files=list(ids),
        ids=np.array(list(ids.values()), np.int64),
        blocks=np.array(_with_room(blocks, passage_counts), np.int32),
        passage_counts=np.array(passage_counts, np.int32),
        characters=np.array(characters, np.int32),
        is_changelog=np.array(is_changelog, bool),
        originals=_originals(database, ids, old),
        lengths=np.concatenate([old.lengths[:0], *lengths]),
        is_list=np.concatenate([old.is_list[:0], *is_list]),
    )


def _with_room(blocks: Sequence[int | None], passage_counts: Sequence[int]) -> list[int]:
    """A document that has no block gets the first that is not full."""
    sizes: Counter[int | None] = Counter()
    for block, passages in zip(blocks, passage_counts, strict=True):
        sizes[block] += passages
    chosen = []
    filling = 0
    for block, passages in zip(blocks, passage_counts, strict=True):
        if block is None:
            while sizes[filling] >= postings.BLOCK_PASSAGES:
                filling += 1
            sizes[filling] += passages
        chosen.append(filling if block is None else block)
    return chosen


def _originals(database: Database, ids: dict[str, int], old: Catalog) -> np.ndarray:
    """As `pages.originals`, but only a pair with a new document is compared."""
    old_ids, new_ids = old.ids.tolist(), list(ids.values())
    decided = {
        (old_ids[original], old_ids[other]): bool(old.originals[other] == original)
        for original, other in pages.possible_twins(old.files)
    }
    found = np.arange(len(ids), dtype=np.int32)
    for original, other in pages.possible_twins(list(ids)):
        pair = new_ids[original], new_ids[other]
        if pair not in decided:
            decided[pair] = pages.is_twin(*(database.split(document).spellings for document in pair))
        if decided[pair]:
            found[other] = original
    return found


def _by_block(catalog: Catalog, but: Catalog) -> dict[int, list[int]]:
    """The documents that only the first has."""
    documents = defaultdict(list)
    is_own = ~np.isin(catalog.ids, but.ids)
    for document, block in zip(catalog.ids[is_own].tolist(), catalog.blocks[is_own].tolist(), strict=True):
        documents[block].append(document)
    return documents
