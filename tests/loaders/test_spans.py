"""In every format, an answer is exactly the stretch of the document's text that its offsets give."""

import csv
import html
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaf_keras import Document
from bidaf_keras.formats import registry
from tests.documents.helpers import PUMP_ROWS, parts, pdf, printed, saved
from tests.loaders import makers

WORDS = ["Ann Reed", "built it", "in 1874", "Leeds", "10⁶", "€5", "-18 °C", "☐", "☒", "ﬁne", "of\xadfice", "Who?", "é"]
WORDS += ["*", "|", "<b>", "&", '"', ",", ".", ":", "[^1]", "~~", "a_b", "燈塔", "😀", "...... 3", "-"]
line = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
lines = st.lists(line, min_size=6, max_size=12).map(lambda drawn: ["It was built in 1874.", *drawn])


def in_threes(lines):
    return [lines[start : start + 3] for start in range(0, len(lines), 3)]


def as_html(lines):
    first, second, *rest = map(html.escape, lines)
    rows = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in in_threes(rest))
    return f"<h1>{second}</h1><p>{first}<sup>2</sup><s>old</s></p><table>{rows}</table>"


def as_csv(lines):
    file = io.StringIO()
    csv.writer(file).writerows(in_threes(lines))
    return file.getvalue()


def as_mail(lines):
    mail = makers.message(lines[1], "\n\n".join(lines))
    mail.add_attachment(as_csv(lines), "csv", filename="a.csv")
    return bytes(mail)


def escaped(lines):
    return [html.escape(line) for line in lines]


WRITERS = {
    ".pdf": lambda lines: pdf(printed("\n".join(lines)), printed("\n\n".join(lines))),
    ".docx": lambda lines: makers.word("".join(makers.paragraph(line) for line in escaped(lines))),
    ".pptx": lambda lines: makers.slides((lines[1], "\n".join(lines))),
    ".xlsx": lambda lines: makers.workbook(in_threes(lines)),
    ".odt": lambda lines: makers.open_document("".join(f"<text:p>{line}</text:p>" for line in escaped(lines))),
    ".ods": lambda lines: makers.open_document(makers.open_table(in_threes(escaped(lines))), "spreadsheet"),
    ".epub": lambda lines: makers.epub(as_html(lines), as_html(lines[::-1])),
    ".eml": as_mail,
    ".mbox": lambda lines: b"".join([b"From ann Thu May  7 09:00:00 2026\n", as_mail(lines), b"\n"] * 2),
    ".html": as_html,
    ".csv": as_csv,
    ".md": lambda lines: "# " + "\n\n".join(lines[::-1]) + f"\n\n[^1]: {lines[1]}",
    ".rst": lambda lines: "\n\n.. data:: ".join(lines),
    ".txt": "\n".join,
}


def check_spans(reader, document):
    answers = reader.top_answers("When was it built?", document, k=10)
    assert answers
    for one in answers:
        assert one.answer.strip() and document.text[one.start : one.end] == one.answer
        assert document.text.startswith(one.sentence, one.sentence_start) and one.answer in one.sentence


@pytest.mark.parametrize("suffix", WRITERS)
@settings(max_examples=5)
@given(lines)
def test_answers_are_spans_of_the_text(reader, tmp_path, suffix, lines):
    check_spans(reader, saved(tmp_path / f"a{suffix}", WRITERS[suffix](lines)))


def test_an_old_workbook_is_read_with_a_warning(reader, caplog):
    """No library here writes .xls, so this one file stands for the format."""
    document = Document.from_file(Path(__file__).with_name("pumps.xls"))
    assert parts(document) == ["HEADING Pumps", *PUMP_ROWS] and "was read without its formatting" in caplog.text
    check_spans(reader, document)


def test_no_format_is_left_out():
    assert {registry.BY_SUFFIX[suffix] for suffix in [*WRITERS, ".xls"]} == set(registry.FORMATS)
