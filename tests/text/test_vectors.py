import gzip
import io
import zipfile

import numpy as np
import pytest

from bidaf_keras import BiDAFError, Vocabulary

ROWS = {
    "the": [0.5, -1.0, 0.25],
    "The": [9.0, 9.0, 9.0],
    ". . .": [1.0, 1.0, 1.0],
    "a\u00a0b": [2.0, 2.0, 2.0],
    "\u00a0": [3.0, 3.0, 3.0],
    "Café": [0.0, 2.0, -0.125],
    "42": [1.5, 0.0, 0.0],
}
GLOVE = "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in ROWS.items())


def binary(separator):
    rows = [word.replace(" ", "_").encode() + b" " + np.float32(vector).tobytes() for word, vector in ROWS.items()]
    return b"7 3\n" + separator.join(rows)


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("vectors.txt", data)
    return buffer.getvalue()


FORMS = {
    "glove": GLOVE.encode(),
    "word2vec text": f"7 3\n{GLOVE}".encode(),
    "fasttext": f"7 3\n{GLOVE}".replace("\n", " \n").encode(),
    "windows": GLOVE.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": GLOVE.encode("utf-16"),
    "windows-1252": GLOVE.encode("cp1252"),
    "word2vec binary": binary(b"\n"),
    "word2vec binary without line ends": binary(b""),
}


def load(tmp_path, data, **options):
    (tmp_path / "vectors").write_bytes(data)
    return Vocabulary.from_vectors(tmp_path / "vectors", **options)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped])
def test_every_form_gives_the_same_vocabulary(tmp_path, form, pack):
    vocabulary = load(tmp_path, pack(FORMS[form]))
    assert vocabulary.words == ("the", "café", "42")
    expected = [[0, 0, 0], [0, 0, 0], ROWS["the"], ROWS["Café"], ROWS["42"]]
    np.testing.assert_allclose(vocabulary.table.values * vocabulary.table.scales[:, None], expected, atol=0.01)


def test_the_encoding_can_be_named(tmp_path):
    assert load(tmp_path, "łódź 1 2\n".encode("iso8859-2"), encoding="iso8859-2").words == ("łódź",)
    assert load(tmp_path, "a 1 2\n".encode("utf-8-sig"), encoding="utf-8").words == ("a",)
    with pytest.raises(BiDAFError, match="not a text encoding"):
        load(tmp_path, binary(b""), encoding="hex")


def test_utf_8_that_shows_only_after_the_first_megabyte(tmp_path):
    row = " 0.5" * 2000 + "\n"
    assert load(tmp_path, (f"a{row}" * 150 + f"café{row}").encode()).words == ("a", "café")


def test_a_word_that_word2vec_cut_in_mid_character_is_left_out(tmp_path, caplog):
    vector = np.float32([1, 2]).tobytes()
    assert load(tmp_path, b"2 2\ncaf\xc3 " + vector + "é ".encode() + vector).words == ("é",)
    assert "left out" in caplog.text


def test_reading_stops_once_there_are_enough_words(tmp_path):
    assert load(tmp_path, b"a 1 2\nb 3 4\nbroken\n", size=2).words == ("a", "b")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a 1 2 3\nb 1 2\nc 1\n", "line 2: expected a word and 3 numbers, but found 2"),
        (b"a 1 2\nb 1 2 3\n", "line 2: expected a word and 2 numbers, but found 3"),
        (b"2 5\na 1 2\n", "line 2: expected a word and 5 numbers"),
        (b"a 1 nan\n", "not a finite number"),
        (binary(b"\n")[:-3], "cut short or damaged at vector 7"),
        (b"", "no vector"),
    ],
    ids=["short row", "long row", "wrong header", "nan", "cut binary", "empty"],
)
def test_a_bad_file_is_one_error(tmp_path, data, message):
    with pytest.raises(BiDAFError, match=message):
        load(tmp_path, data)


def test_the_bundled_table_can_seed_a_model():
    vocabulary = Vocabulary.from_vectors("bundled", size=100)
    assert "the" in vocabulary.words
    assert vocabulary.table.values.shape == (102, 300)
