import gzip
import zipfile

import pytest

from bidaf_keras import BiDAFError, Document
from bidaf_keras.support.files import MEGABYTE, decode, read_text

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
        (b"%PDF-1.7 ...", "is a damaged or incomplete PDF"),
        (b"\x7fELF" + bytes(range(256)), "binary file"),
        (gzip.compress(b"text " * 100, mtime=0)[:-12], "damaged or incomplete"),
        ("é é\né".encode()[:-1], "line 2: the text is not valid utf-8"),
        (b"BM:\0\0\0\0\0\0\0006\0\0\0(\0\0\0\1\0\0\0\1\0\0\0\1\0\x18" + bytes(25) + b"\xff\xff\xff\0", "binary file"),
        (b"{\\rtf1 Hello}", "is an RTF document"),
        (b" \r\n", "is blank"),
    ],
    ids=["pdf", "program", "cut gzip", "cut utf-8", "bitmap", "rtf", "blank"],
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


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("燈塔建於一八七四年，由當地的花崗岩砌成。", "big5"),
        ("Latarnię zbudowano w 1874 roku z miejscowego głazu, tuż za mostem.", "cp1250"),
        ("Он живёт в Казани", "cp1251"),
        ("\x1b[32mok\x1b[0m\a built in 1874\n", "utf-8"),
        ("\x1b[32mok\x1b[0m café\n", "utf-8"),
        ("BMW was founded in 1916.", "utf-8"),
        ("ID3 tags name a song.", "utf-8"),
        ("It ends here.\r\n\x1a", "utf-8"),
        ("plain words " * 50_000 + "café", "utf-8"),
        ("plain words " * 50_000 + "café au lait", "cp1252"),
        ("é", "utf-8"),
        ("It costs £5.", "cp1252"),
        ("", "utf-8"),
    ],
    ids=lambda value: ascii(value[-12:]),
)
def test_the_encoding_is_detected(text, encoding):
    assert decode(text.encode(encoding), "file") == text


def test_a_guess_is_never_silent(caplog):
    decode(TEXT.encode(), "sure.txt")
    decode("é".encode(), "sure.txt")
    decode(b"One page.\fAnother.", "sure.txt")
    assert not caplog.text
    decode(TEXT.encode() + b"\xff and more", "damaged.txt")
    assert "damaged.txt is not UTF-8, and was read as" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "UTF8", "utf-16-le", "utf-16-be", "utf-32-le", "gb18030"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_named_encoding_drops_its_mark(encoding, mark):
    assert decode((mark + TEXT).encode(encoding), "file", encoding) == TEXT


def test_a_named_encoding_is_not_second_guessed():
    assert decode("café".encode("mac-roman"), "file", "mac-roman") == "café"
    assert decode("é".encode(), "file", "latin-1") == "Ã©"


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        *[(b"a", name, "not a text encoding") for name in ("klingon", "hex", "rot13", "unicode_escape", "idna", "\0")],
        (b"one\ncaf\xe9 two", "utf-8", "file, line 2: the text is not valid utf-8"),
        (TEXT.encode("utf-8-sig"), "cp1252", "byte-order mark of utf-8"),
        (f"\ufeff{TEXT}".encode("utf-16-le"), "utf-16-be", "byte-order mark of utf-16"),
        (TEXT.encode("utf-16-le"), "cp1252", "its encoding is not cp1252"),
        (TEXT.encode("utf-16-be"), "utf-16", "name its encoding as utf-16-le or utf-16-be"),
        (b"%PDF-1.7", "latin-1", "is a PDF"),
    ],
)
def test_a_named_encoding_that_cannot_be_right(data, encoding, message):
    with pytest.raises(BiDAFError, match=message):
        decode(data, "file", encoding)
