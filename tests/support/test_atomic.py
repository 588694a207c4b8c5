import errno
import shutil
import stat
import sys
import zipfile
from pathlib import Path

import pytest

from bidaf_keras import BiDAFError
from bidaf_keras.support.atomic import check_output, draft_folder, new_file, publish_folder
from tests.helpers import ROOT, python

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and locks")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def write_file(path, text="new"):
    with new_file(path) as draft:
        draft.write_text(text)


def write_folder(path):
    with draft_folder(path) as draft:
        (draft / "weights").write_text("new")
        publish_folder(draft, path)


def test_an_input_is_no_output_by_any_name(tmp_path):
    archive = tmp_path / "z.zip"
    with zipfile.ZipFile(archive, "w") as opened:
        opened.writestr("t.csv", "")
    (tmp_path / "link").symlink_to(archive)
    for source in (archive, archive / "t.csv", tmp_path / "link", tmp_path):
        with pytest.raises(BiDAFError, match="also an input"):
            check_output(archive, [source])
    check_output(archive, [tmp_path / "other.csv"])


@pytest.mark.parametrize(
    "output",
    ["model/vocabulary.txt", "model/new/a.json", "export/onnx/a", "export/saved_model/2", "export/saved_model/1/a"],
)
def test_no_output_goes_inside_a_model(tmp_path, output):
    stored = shutil.copytree(ROOT / "tests/formats/1", tmp_path / "stored")
    with pytest.raises(BiDAFError, match="inside the model"):
        check_output(stored / output, [])
    with pytest.raises(BiDAFError, match="inside the model"):
        write_folder(stored / output)


def test_a_users_own_bidaf_json_is_no_model(tmp_path):
    (tmp_path / "bidaf.json").write_text('{"epochs": 2}')
    write_folder(tmp_path / "model")
    assert (tmp_path / "model/weights").exists()


@pytest.mark.parametrize("permissions", [0o600, 0o400, 0o666])
def test_a_replaced_file_keeps_its_permissions(tmp_path, permissions):
    path = tmp_path / "out"
    path.touch()
    path.chmod(permissions)
    with new_file(path) as draft:
        assert not mode(draft) & ~permissions & 0o077
        draft.write_text("new")
    assert (mode(path), path.read_text()) == (permissions, "new")


def test_a_replaced_folder_keeps_its_permissions(tmp_path):
    path = tmp_path / "model"
    write_folder(path)
    path.chmod(0o750)
    (path / "weights").chmod(0o600)
    write_folder(path)
    assert (mode(path), mode(path / "weights")) == (0o750, 0o600)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("opener", "write"), [("new_file", write_file), ("draft_folder", write_folder)])
def test_the_next_write_removes_a_killed_commands_draft(tmp_path, opener, write):
    path = tmp_path / "out[1]"
    code = f"""
import os, pathlib, sys
from bidaf_keras.support.atomic import {opener}
with {opener}(pathlib.Path(sys.argv[1])):
    os._exit(9)
"""
    python("-c", code, path, status=9)
    assert len(list(tmp_path.iterdir())) == 1
    write(path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_draft_in_use_is_left_alone(tmp_path):
    with new_file(tmp_path / "file") as file, draft_folder(tmp_path / "folder") as folder:
        file.write_text("first")
        write_file(tmp_path / "file", "second")
        write_folder(tmp_path / "folder")
        assert folder.is_dir()
    assert (tmp_path / "file").read_text() == "first"


def test_a_folder_that_was_moved_aside_is_kept_and_named(tmp_path, caplog):
    previous = tmp_path / ".model.0123abcd.previous"
    previous.mkdir()
    write_folder(tmp_path / "model")
    assert previous.is_dir() and str(previous) in caplog.text


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_file(tmp_path / "out", "old")
    with pytest.raises(KeyboardInterrupt), new_file(tmp_path / "out") as draft:
        draft.write_text("new")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("write", [write_file, write_folder])
def test_a_read_only_folder_is_named_as_the_user_named_it(tmp_path, monkeypatch, write):
    def refuse(path, *arguments, **options):
        if not path.exists():
            raise PermissionError(errno.EACCES, "Permission denied", str(path))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Path, "touch", refuse)
    monkeypatch.setattr(Path, "mkdir", refuse)
    with pytest.raises(BiDAFError, match=r"^Cannot write out: Permission denied$"):
        write(Path("out"))
