import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from bidaf_keras import Collection
from bidaf_keras.documents.patterns import Patterns
from bidaf_keras.retrieval.saved.files import FORMAT_VERSION
from bidaf_keras.retrieval.saved.opening import SavedState
from bidaf_keras.text.tokens import Tokenized
from tests.helpers import QUESTION, ROOT
from tests.make_index_fixture import described, write_files
from tests.retrieval.saved_helpers import view, write


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_an_index_of_each_version_opens_whole_and_can_be_updated(tmp_path, version):
    fixture = shutil.copytree(ROOT / f"tests/formats/index-{version}", tmp_path / "fixture")
    stored = Collection.open(fixture / "notes.index")
    assert described(stored) == json.loads((fixture / "expected.json").read_text())
    for question, name in [(QUESTION, "light.pdf"), ("Heron's flow", "pumps.md"), ("What grinds oats?", "mill.html")]:
        [hit] = stored.retriever.search(Tokenized.of(question), 1).hits
        assert Path(hit.passage.document.source).name == name
    folder = write_files(tmp_path / "notes")
    assert view(Collection.from_paths(folder, index=fixture / "notes.index")) == view(Collection.from_paths(folder))
    # An older release would not update all that this one has stored, so it must refuse the index.
    assert json.loads((fixture / "notes.index/bidaf-index.json").read_text())["format_version"] == FORMAT_VERSION


def test_documents_of_an_older_version_stand_beside_new_ones(tmp_path):
    index = shutil.copytree(ROOT / "tests/formats/index-1/notes.index", tmp_path / "index")
    [unmounted] = SavedState(index, Patterns()).paths
    write(tmp_path, "new/kiln.txt", "The kiln fires bricks.")
    both = Collection.from_paths([unmounted, tmp_path / "new"], index=index)
    hits = both.retriever.search(Tokenized.of("What fires bricks and grinds oats?"), 2).hits
    assert {Path(hit.passage.document.source).name for hit in hits} == {"kiln.txt", "mill.html"}


def plain(value):
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, tuple | list):
        return list(map(plain, value))
    return value.rows().tolist() if hasattr(value, "rows") else value


def test_nothing_of_a_document_is_lost_in_an_index(tmp_path):
    """A field that is added to a document or its prose must be stored too."""
    folder = write_files(tmp_path / "notes")
    saved, read = Collection.from_paths(folder, index=tmp_path / "index"), Collection.from_paths(folder)
    for one, other in zip(saved.documents, read.documents, strict=True):
        for name in vars(other).keys() - {"passages"}:
            assert plain(getattr(one, name)) == plain(getattr(other, name)), name
        assert plain(one.passages.split) == plain(other.passages.split)
