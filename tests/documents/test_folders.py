import os
from pathlib import Path

import pytest

from bidaf_keras import BiDAFError, Collection
from bidaf_keras.documents.patterns import Patterns
from tests.retrieval.saved_helpers import fill


@pytest.mark.parametrize(
    ("pattern", "matches", "misses"),
    [
        ("*.md", ["a.md", "x/y/a.md"], ["a.mdx", "amd"]),
        ("**/changelog*", ["changelog.txt", "x/changelogs/1.txt"], ["old-changelog"]),
        ("old", ["old", "x/old/a.txt"], ["older/a.txt"]),
        ("/old", ["old/a.txt"], ["x/old/a.txt"]),
        ("x/*.md", ["x/a.md"], ["x/y/a.md", "y/x/a.md"]),
        ("./notes/x/**", ["x/y/a.md"], ["y/a.md"]),
        ("v[0-9]?.txt", ["v1a.txt"], ["va1.txt", "v1/.txt"]),
        ("[!a]*(1).txt", ["b (1).txt"], ["a (1).txt", "b 1.txt"]),
    ],
)
def test_patterns(pattern, matches, misses):
    paths = matches + misses
    assert [path for path in paths if Patterns(include=pattern).choose("notes", path)] == matches
    assert [path for path in paths if Patterns(exclude=pattern).choose("notes", path)] == misses


@pytest.mark.parametrize("pattern", ["", "/", "[z-a]"])
def test_a_bad_pattern_is_named(pattern):
    with pytest.raises(BiDAFError, match="The pattern"):
        Patterns(pattern)


@pytest.mark.parametrize("call", ["scandir", "lstat"], ids=["cannot be listed", "cannot be entered"])
def test_a_closed_subfolder_is_skipped_and_stays_in_an_index(tmp_path, monkeypatch, call):
    folder, allowed = fill(tmp_path / "notes"), getattr(os, call)
    Collection.from_paths(folder, index=tmp_path / "index")

    def refusing(path, **options):  # real permissions would not stop root
        if Path(path).is_relative_to(folder / "sub"):
            raise PermissionError(13, "Permission denied")
        return allowed(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, call, refusing)
        notes, saved = Collection.from_paths(folder), Collection.from_paths(tmp_path / "index")
    assert len(notes) == 5 and "Permission denied" in notes.skipped[str(folder / "sub")] and len(saved) == 8
