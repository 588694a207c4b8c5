import json
import pickle
import random
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bidaf_keras import BiDAFError, Collection, Document, read_examples
from bidaf_keras.documents.patterns import Patterns
from bidaf_keras.retrieval import stamps
from bidaf_keras.retrieval.saved import database, files, postings
from bidaf_keras.retrieval.saved.opening import recipe_for
from bidaf_keras.retrieval.saved.updating import update_index
from bidaf_keras.retrieval.sources import Sources
from bidaf_keras.text.tokens import Tokenized
from tests.documents.helpers import pdf, printed
from tests.helpers import CONTEXT, QUESTION, ROOT
from tests.retrieval.saved_helpers import edit, fill, view, write


@pytest.fixture
def folder(tmp_path):
    return fill(tmp_path / "notes")


@pytest.fixture
def index(folder):
    Collection.from_paths(folder, index=folder.with_name("notes.index"))
    return folder.with_name("notes.index")


def counts(index):
    """What the index holds of words and terms, whatever numbers it has given them."""
    with closing(database.snapshot(index)) as stored:
        words = stored.rows("SELECT word, words.uses, words.count, stem FROM words JOIN terms ON term = id")
        terms = stored.rows("SELECT stem, uses, passages, count FROM terms")
        sizes = [stored.rows(f"SELECT count(*) FROM {table}") for table in ("documents", "passages")]
        return sorted(words), sorted(terms), sizes


def test_an_index_answers_as_its_folder_does_and_needs_no_file(reader, tmp_path):
    folder = shutil.copytree(ROOT / "examples/handbook", tmp_path / "handbook")
    (folder / "light.pdf").write_bytes(pdf(printed("Notes."), printed(CONTEXT)))
    in_memory = Collection.from_paths(folder)
    Collection.from_paths(folder, index=tmp_path / "index")
    shutil.rmtree(folder)
    saved = Collection.open(tmp_path / "index")
    for question in [QUESTION, *(one.question for one in read_examples(ROOT / "examples/questions.csv")[:4])]:
        assert reader.top_answers(question, saved) == reader.top_answers(question, in_memory)
    assert reader.search(QUESTION, saved) == reader.search(QUESTION, in_memory)
    assert reader.answer(QUESTION, saved).page == 2
    assert saved.documents[-1] is saved.documents[1:][-1] and len(saved) == 3


@pytest.mark.parametrize("seed", range(4))
def test_any_edits_leave_what_a_fresh_build_has(tmp_path, folder, monkeypatch, seed):
    monkeypatch.setattr(postings, "BLOCK_PASSAGES", 5)
    generator = random.Random(seed)
    for _ in range(10):
        for _ in range(generator.randint(1, 3)):
            edit(folder, generator)
        assert view(Collection.from_paths(folder, index=tmp_path / "index")) == view(Collection.from_paths(folder))
    Collection.from_paths(folder, index=tmp_path / "fresh")
    assert counts(tmp_path / "index") == counts(tmp_path / "fresh")


def test_a_question_loads_only_the_documents_that_it_finds(index, monkeypatch):
    """Otherwise it would slow down as soon as the documents no longer all stay in memory."""
    loaded, split = [], database.Database.split
    monkeypatch.setattr(database.Database, "split", lambda self, one: loaded.append(one) or split(self, one))
    Collection.open(index).retriever.search(Tokenized.of("When was the mill opened?"), 1)
    assert len(loaded) == 1


def test_an_update_reads_only_what_is_new_or_changed(folder, index):
    before = {file: file.read_bytes() for file in index.iterdir()}
    assert update_index(index) == (0, 0, [])
    assert {file: file.read_bytes() for file in before} == before
    write(folder, "new.txt", CONTEXT)
    write(folder, "z.txt", "Changed.")
    (folder / "a.md").unlink()
    assert update_index(index) == (2, 1, [])


def test_an_edit_within_one_tick_of_the_files_clock_is_seen(folder, monkeypatch):
    monkeypatch.setattr(stamps.time, "time_ns", lambda: 7)
    monkeypatch.setattr(stamps.Stamps, "_status", lambda self, file: ("the same", 7))
    file, stamper = folder / "z.txt", stamps.Stamps(None)
    stamp = stamper.of(str(file))
    assert stamper.holds(stamp, str(file))
    file.write_bytes(file.read_bytes().swapcase())
    assert not stamper.holds(stamp, str(file))


def test_a_release_that_reads_differently_reads_again(index, monkeypatch):
    monkeypatch.setattr(stamps, "code_version", lambda: "another")
    assert update_index(index).read == len(Collection.open(index))


def test_a_deleted_files_words_leave_the_disk(folder, index):
    def holds_secret():
        return any(b"swordfish" in file.read_bytes() for file in index.iterdir())

    write(folder, "secret.txt", "The password is swordfish.")
    update_index(index)
    assert holds_secret()
    (folder / "secret.txt").unlink()
    update_index(index)
    assert not holds_secret()


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_missing_folder_keeps_its_documents(tmp_path, folder, caplog, leaves_mount_point):
    other, index = fill(tmp_path / "other", seed=1), tmp_path / "index"
    before = view(Collection.from_paths([folder, other], index=index))
    folder.rename(tmp_path / "unmounted")
    if leaves_mount_point:
        folder.mkdir()
    assert view(Collection.from_paths(index))[::2] == before[::2]
    assert f"{folder} is missing, empty or out of reach" in caplog.text
    write(other, "new.txt", CONTEXT)
    assert len(Collection.from_paths(index)) == len(before[0]) + 1
    with pytest.raises(BiDAFError, match=r"does not exist|no document to read"):
        update_index(index, recipe_for([folder], Patterns(), None), rebuild=True)
    assert len(Collection.from_paths([other], index=index)) == len(before[0]) // 2 + 1  # no longer asked for


def test_an_open_collection_stays_as_it_was(folder, index):
    before, opened = view(Collection.from_paths(folder)), Collection.open(index)
    fill(folder, seed=1)
    update_index(index)
    update_index(index, rebuild=True)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(view, [opened] * 3)) == [before] * 3
    assert view(Collection.open(index)) == view(Collection.from_paths(folder)) != before


def test_readers_go_on_during_an_update_and_a_second_writer_is_told(folder, index, monkeypatch, caplog):
    before, seen = view(Collection.open(index)), []
    add_documents = postings.add_documents

    def adding(*arguments):
        add_documents(*arguments)
        seen.append(view(Collection.from_paths(index)))

    monkeypatch.setattr(postings, "add_documents", adding)
    fill(folder, seed=1)
    update_index(index)
    assert seen == [before] and "Another process is updating the index" in caplog.text


def test_a_second_writer_may_wait(folder, index, monkeypatch):
    write(folder, "new.txt", CONTEXT)
    first = files.writers_lock(index, wait=False)
    first.__enter__()
    told = []
    monkeypatch.setattr(files._log, "warning", lambda *said: told.append(first.__exit__(None, None, None)))
    assert update_index(index).read == 1 and len(told) == 1


def test_a_service_does_not_make_the_log_grow(folder, index):
    sources, sizes = Sources([index]), []
    for number in range(12):
        write(folder, "new.txt", f"{CONTEXT} Visit {number}.")
        changed = sources.read()
        assert sources.read() is changed
        sizes.append((index / "documents-1.sqlite-wal").stat().st_size)
    assert max(sizes) < 2 * sizes[0]


def test_some_of_its_sources_may_be_asked(folder, index):
    def names(collection):
        return [one.source.removeprefix(f"{folder}/") for one in collection.documents]

    for patterns in ({"include": "*.md"}, {"exclude": ["sub/", "a.*"]}, {"include": "notes/sub", "exclude": "deep"}):
        part = Collection.open(index, **patterns)
        assert names(part) == names(Collection.from_paths(folder, **patterns)) != names(Collection.open(index))
        assert {hit[0] for hit in view(part)[2] if isinstance(hit, tuple)} == set(range(len(part)))
    with pytest.raises(BiDAFError, match=r"No document of the index .* matches"):
        Collection.open(index, include="*.pdf")


def test_it_may_stand_beside_other_paths_or_within_its_folder(tmp_path, folder):
    inner = folder / "notes.index"
    whole = view(Collection.from_paths(folder, index=inner))
    assert view(Collection.from_paths(folder)) == view(Collection.from_paths(inner)) == whole
    write(tmp_path, "extra.txt", CONTEXT)
    assert len(Collection.from_paths([tmp_path / "extra.txt", folder / "z.txt", inner])) == len(whole[0]) + 1


def test_relative_paths_are_followed_from_anywhere(tmp_path, folder, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert view(Collection.from_paths("notes", index="index")) == view(Collection.from_paths("notes"))
    monkeypatch.chdir(folder)
    write(folder, "new.txt", CONTEXT)
    assert view(Collection.from_paths("../index")) == view(Collection.from_paths(folder))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_need_not_be_unicode(folder, index, caplog):
    caplog.set_level("ERROR", "bidaf_keras")  # pytest-xdist cannot report a warning that names such a file
    write(folder, "caf\udce9.txt", CONTEXT)
    write(folder, "blank\udce9.txt", " ")
    assert view(Collection.from_paths(index)) == view(Collection.from_paths(folder))


def test_it_is_pickled_by_its_name(folder, index):
    data = pickle.dumps(Collection.open(index))
    assert view(pickle.loads(data)) == view(Collection.open(index)) and b"granite" not in data
    write(folder, "new.txt", CONTEXT)
    update_index(index)
    with pytest.raises(BiDAFError, match="has been updated since"):
        pickle.loads(data)


@pytest.mark.skipif(sys.platform == "win32", reason="needs permissions")
def test_only_its_owner_may_read_it(index):
    opened = Collection.open(index)  # so that the log's files are there
    assert len(opened) and len(list(index.iterdir())) == 5
    assert not any(path.stat().st_mode & 0o077 for path in [index, *index.iterdir()])


def test_mistakes_write_nothing(tmp_path, folder, index):
    before = sorted(tmp_path.rglob("*"))
    for paths, output, message in [
        (folder, folder, "exists and is not an index"),
        (folder, folder / "a.md", "exists and is not an index"),
        (tmp_path / "absent", tmp_path / "new", "does not exist"),
        (tmp_path / "absent", index, "does not exist"),
        (index, tmp_path / "new", "is an index"),
    ]:
        with pytest.raises(BiDAFError, match=message):
            Collection.from_paths(paths, index=output)
    for path, message in [(folder, "is not an index"), (tmp_path / "absent", "does not exist")]:
        with pytest.raises(BiDAFError, match=message):
            Collection.open(path)
    assert sorted(tmp_path.rglob("*")) == before and len(Collection.open(index)) == 8


def _spoil(table, column):
    def spoil(file):
        with closing(sqlite3.connect(file)) as connection, connection:
            connection.create_function("flipped", 1, lambda data: data[:-2] + bytes([data[-2] ^ 1]) + data[-1:])
            connection.execute(f"UPDATE {table} SET {column} = flipped({column})")

    return spoil


DAMAGE = {
    "missing": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:9000]),
    "overwritten": lambda file: file.write_bytes(b"x" * 9000),
    "mark": lambda file: file.with_name("bidaf-index.json").write_text("{"),
    "catalog": _spoil("state", "catalog"),
    "text": _spoil("documents", "text"),
    "split": _spoil("documents", "split"),
    "passages": _spoil("passages", "words"),
    "postings": _spoil("postings", "entries"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damage_is_named_and_a_rebuild_mends_it(folder, index, damage):
    damage(index / "documents-1.sqlite")
    with pytest.raises(BiDAFError, match=r"is damaged .* --rebuild"):
        view(Collection.open(index))
    update_index(index, recipe_for([folder], Patterns(), None), rebuild=True)
    assert view(Collection.open(index)) == view(Collection.from_paths(folder))
    assert len(list(index.glob("*.sqlite"))) == 1


def test_a_newer_format_is_refused_and_left_alone(folder, index):
    (index / "bidaf-index.json").write_text(json.dumps({"format_version": files.FORMAT_VERSION + 1}))
    for use in (lambda: Collection.open(index), lambda: Collection.from_paths(folder, index=index)):
        with pytest.raises(BiDAFError, match="from a newer release"):
            use()


def test_a_file_that_keeps_failing_makes_no_new_state(folder, index, monkeypatch):
    def failing(file, encoding):
        raise BiDAFError(f"Cannot read {file}: Input/output error")

    write(folder, "new.txt", CONTEXT)
    sources = Sources([index])
    with monkeypatch.context() as patch:
        patch.setattr(stamps, "_TICK_NANOSECONDS", 0)
        patch.setattr(Document, "from_file", failing)
        failed = sources.read()
        assert str(folder / "new.txt") in failed.skipped and sources.read() is failed
    assert len(sources.read().documents) == len(failed.documents) + 1
