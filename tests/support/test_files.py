import gzip
import zipfile

import pytest

from bidaf_keras import BiDAFError, Document
from bidaf_keras.support.files import MEGABYTE, read_text

TEXT = "The café’s “menu” costs €5.\r\nIt opens at nine.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_encoding_gives_the_same_text(tmp_path, encoding, pack):
    (tmp_path / "text").write_bytes(pack(TEXT.encode(encoding)))
    assert Document.from_file(tmp_path / "text").text == TEXT


def test_a_zip_of_several_files_needs_a_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "texts.zip", "w") as archive:
        archive.writestr("folder/a.txt", TEXT)
        archive.writestr("b.txt", "Other")
    assert Document.from_file(tmp_path / "texts.zip/a.txt").text == TEXT
    with pytest.raises(BiDAFError, match=r"a\.txt, b\.txt"):
        Document.from_file(tmp_path / "texts.zip")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7 ...", "is a PDF"),
        (b"\x7fELF" + bytes(range(256)), "binary file"),
        (gzip.compress(b"text " * 100, mtime=0)[:-12], "damaged or incomplete"),
        ("Он живёт в Казани".encode("cp1251"), "line 1: the text is not valid"),
        ("é é\n".encode() + b"\xff", "line 2: the text is not valid"),
        (b" \r\n", "is blank"),
    ],
    ids=["pdf", "program", "cut gzip", "cp1251", "damaged utf-8", "blank"],
)
def test_what_is_not_text_is_refused(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(BiDAFError, match=message):
        Document.from_file(tmp_path / "file")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_limit_counts_unpacked_bytes(tmp_path, pack):
    (tmp_path / "file").write_bytes(pack(b"a" * (MEGABYTE + 1)))
    assert len(read_text(tmp_path / "file", MEGABYTE + 1)) == MEGABYTE + 1
    with pytest.raises(BiDAFError, match="limit of 1 MB"):
        read_text(tmp_path / "file", MEGABYTE)
