import gzip
import io
import sys
import zipfile

import docx
import pytest

from bidaf_keras import BiDAFError, Document
from bidaf_keras.formats import isolation, limits
from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.pdf import converter as pdf_converter
from tests.documents.helpers import PUMP_ROWS, PUMPS, parts, pdf, printed, saved

BOLD, LARGE, CODE = ("Helvetica-Bold", 10), ("Helvetica-Bold", 16), ("Courier", 9)
HTML_TABLE = "".join(f"<tr>{''.join(f'<td>{cell}' for cell in row)}" for row in PUMPS)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h2>Care</h2><p>Rinse\n the <b>fil</b>ter.<p>Dry&nbsp;it.", ["HEADING Care", "Rinse the filter.", "Dry it."]),
        ("<ul><li>a lid<li><p>a fuse</ul>", ["ITEM a lid", "ITEM a fuse"]),
        ("<dl><dt>-a<dd>Show all.</dl>", ["TERM -a: Show all."]),
        ("<p>Run:<pre>$ kiln  on\n$ kiln off</pre>", ["Run: $ kiln on $ kiln off"]),
        ("It rose.<br><br>It fell.", ["It rose.", "It fell."]),
        ("<details><summary>Is it safe?</summary>It is.</details>", ["HEADING Is it safe?", "It is."]),
        ("<nav>Home</nav><script>x</script><style>y</style><p hidden>z</p>Kept.<footer>f</footer>", ["Kept."]),
        ("<div>Menu</div><main>Kept.<sup><a href='#n'>1</a></sup></main>", ["Kept."]),
        ("<div class='toc'>Lids</div><ul>" + "<li><a href='#a'>Lid</a>" * 3 + "</ul>Kept.", ["Kept."]),
        (f"<table>{HTML_TABLE}</table>", PUMP_ROWS),
        ("<table><tr><td>Flow<td>65<tr><td>Weight<td>9</table>", ["ROW Flow: 65.", "ROW Weight: 9."]),
        (
            "<table><tr><th>Make<th>Flow<th>Kg<tr><td rowspan=2>Ace<td>4<td>6<tr><td>5<td>7<tr><td colspan=2>Bo<td>8",
            ["ROW Make: Flow, Kg.", "ROW Ace: Flow is 4, Kg is 6.", "ROW Ace: Flow is 5, Kg is 7.", "ROW Bo: Kg is 8."],
        ),
        ("<table><tr><td><h1>Kiln</h1>Hot.<td>Big.<tr><td>Old.</table>", ["HEADING Kiln", "Hot.", "Big.", "Old."]),
        ("<p><font color=red><span>Never closed." * 400, ["Never closed."] * 400),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_html(tmp_path, html, expected):
    assert parts(saved(tmp_path / "a.html", html)) == expected


def test_the_content_decides_the_format(tmp_path):
    assert saved(tmp_path / "page", "<!DOCTYPE html><title>No</title><p>Caf&eacute;").text.strip() == "Café"
    assert saved(tmp_path / "notes.txt.gz", gzip.compress(pdf(printed("It rained.")))).text.strip() == "It rained."


def test_a_pdf_keeps_its_structure_and_loses_its_furniture(reader, tmp_path):
    contents = printed("Lids . . . . . . 2\nPumps . . . . . . 3\nIndex . . . . . . 4")
    second = [
        (60, 80, "1 Lids", *LARGE),
        *printed("The lid was made in a well-\nknown workshop near the post of-\nfice.\n\nTo open it, run:"),
        (60, 166, "$ kiln open", *CODE),
        *printed("• Wipe it.\n• Dry it.", 190),
        (60, 700, "The hinge that holds the lid was designed by Margaret"),
    ]
    table = [
        (60 + 120 * column, 200 + 14 * number, cell, *(() if number else BOLD))
        for number, row in enumerate(PUMPS)
        for column, cell in enumerate(row)
    ]
    third = [*printed("Hollingsworth in 1958."), (60, 160, "2 Pumps", *LARGE), *table, (60, 270, "All are quiet.")]
    pages = [
        [(60, 30, "Kiln manual"), *page, (280, 770, f"{n} of 3")] for n, page in enumerate([contents, second, third], 1)
    ]
    document = saved(tmp_path / "a.pdf", pdf(*pages))
    assert parts(document) == [
        "HEADING 1 Lids",
        "The lid was made in a well-known workshop near the post office.",
        "To open it, run: $ kiln open",
        "ITEM Wipe it.",
        "ITEM Dry it.",
        "The hinge that holds the lid was designed by Margaret Hollingsworth in 1958.",
        "HEADING 2 Pumps",
        *PUMP_ROWS,
        "All are quiet.",
    ]
    questions = ["Who designed the hinge?", "When was the hinge designed?", "What is the weight of the Osprey?"]
    answers = [reader.answer(question, document) for question in questions]
    assert [(one.answer, one.page, one.heading) for one in answers] == [
        ("Margaret Hollingsworth", 2, "1 Lids"),
        ("1958", 3, "1 Lids"),
        ("9 kg", 3, "2 Pumps"),
    ]
    assert all(document.text[one.start : one.end] == one.answer for one in answers)


def test_a_pdf_in_two_columns_is_read_down_each(tmp_path):
    page = printed("The mill was built\nbeside the river and") + printed("opened in 1934.\n\nIt is red.", left=320)
    assert parts(saved(tmp_path / "a.pdf", pdf(page))) == [
        "The mill was built beside the river and opened in 1934.",
        "It is red.",
    ]


def test_a_figure_in_large_type_is_no_heading(reader, tmp_path):
    page = [(60, 80, "Total due: $420", *LARGE), *printed("Please pay by the end of the month.", 120)]
    assert "420" in reader.answer("What is the total due?", saved(tmp_path / "a.pdf", pdf(page))).answer


def word_file(change=lambda xml: xml):
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "Confidential"
    document.styles.add_style("toc 1", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH)
    document.add_paragraph("Pumps 2", "toc 1")
    document.add_heading("Pumps")
    document.add_paragraph("Prime it first.", "List Bullet")
    table = document.add_table(3, 3)
    for row, values in zip(table.rows, PUMPS, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    document.add_paragraph("The warranty lasts two years.")
    original, changed = io.BytesIO(), io.BytesIO()
    document.save(original)
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, change(source.read(name)) if name == "word/document.xml" else source.read(name))
    return changed.getvalue()


def test_a_word_file_has_the_pages_that_word_last_gave_it(reader, tmp_path):
    new_page = b"<w:lastRenderedPageBreak/>"
    content = word_file(
        lambda xml: xml.replace(b"<w:t>The w", new_page + b"<w:t>The w").replace(
            b"<w:t>Pumps 2", new_page + b"<w:t>Pumps 2"
        )
    )
    document = saved(tmp_path / "a.docx", content)
    assert parts(document) == ["HEADING Pumps", "ITEM Prime it first.", *PUMP_ROWS, "The warranty lasts two years."]
    answer = reader.answer("How long is the warranty?", document)
    assert (answer.answer, answer.page, answer.heading) == ("two years", 3, "Pumps")


def with_entity(xml):
    return xml.replace(b"?>", b'?><!DOCTYPE d [<!ENTITY other SYSTEM "other.txt">]>', 1).replace(b"Prime", b"&other;")


REFUSED = {
    "scan.pdf": (lambda: pdf([]), "probably scanned"),
    "locked.pdf": (lambda: pdf(printed("Secret."), encrypt="password"), "locked with a password"),
    "cut.pdf": (lambda: pdf(printed("It rained."))[:300], "damaged or incomplete PDF"),
    "locked.docx": (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "locked with a password, or is in an old Office format"),
    "cut.docx": (lambda: word_file()[:5000], "damaged"),
    "broken.docx": (lambda: word_file(lambda xml: xml[:900]), "is damaged: word/document.xml is not valid XML"),
    "huge.docx": (lambda: word_file(lambda xml: xml + b" " * limits.MAX_XML_BYTES), "limit of 40 MB"),
    "entity.docx": (lambda: word_file(with_entity), "declares XML entities"),
    "deep.docx": (
        lambda: word_file(lambda xml: xml.replace(b"<w:body>", b"<w:body>" + b"<w:ins>" * 2000 + b"</w:ins>" * 2000)),
        "deeper",
    ),
    "deep.html": (lambda: "<div>" * 200_000, "deeper than the limit of 256"),
    "deep-and-small.html": (lambda: "<div>" * 1000, "deeper than the limit of 256"),
    "deep-equation.html": (lambda: "<math>" + "<mrow>" * 2000, "deeper than the limit of 256"),
    "spans.html": (lambda: "<table><tr>" + "<td rowspan=0>a" * 1500 + "<tr><td>b" * 1500, "limit of 2,000,000"),
    "many.html": (lambda: "<p>" * (limits.MAX_ELEMENTS + 1), "limit of 2,000,000 tags"),
    "app.html": (lambda: "<div id=app></div><script src=app.js></script>", "no text until its scripts run"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unreadable_file_is_refused_with_the_cause(tmp_path, name):
    make, message = REFUSED[name]
    with pytest.raises(BiDAFError, match=f"{name} .*{message}"):
        saved(tmp_path / name, make())


def test_a_page_reads_no_other_file(tmp_path):
    other = tmp_path / "other.html"
    other.write_text("Elsewhere.")
    html = f'<iframe src="{other}"></iframe><object data="{other}"></object><img src="{other}"><p>Here.'
    assert parts(saved(tmp_path / "a.html", html)) == ["Here."]
    assert "Elsewhere" not in " ".join(parts(saved(tmp_path / "a.rst", f".. include:: {other}\n\nHere.")))


def test_too_many_pages_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(pdf_converter, "MAX_PAGES", 2)
    monkeypatch.setattr(
        pdf_converter,
        "faulthandler",
        type(
            "Quiet", (), dict.fromkeys(["dump_traceback_later", "cancel_dump_traceback_later"], lambda *_, **__: None)
        ),
    )
    monkeypatch.delattr(pdf_converter, "Page")
    with pytest.raises(Unreadable, match="has 3 pages; the limit is 2"):
        pdf_converter.convert(pdf([], [], []))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process's memory")
@pytest.mark.parametrize("fault", ["len(bytes(3 << 30))", "__import__('time').sleep(60)", "__import__('os')._exit(9)"])
def test_a_converter_that_runs_away_or_dies_harms_nothing_else(tmp_path, monkeypatch, fault):
    (tmp_path / "runaway.py").write_text(f"def convert(data): return {fault}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(isolation, "MAX_CONVERSION_SECONDS", 1 if "sleep" in fault else 60)
    with pytest.raises(Unreadable, match="is damaged, or needs more than the limits"):
        isolation.convert_apart("runaway", b"")


def test_a_file_over_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.pdf").open("wb") as file:
        file.write(b"%PDF-1.7")
        file.truncate(limits.MAX_ILLUSTRATED_BYTES + 1)
    with pytest.raises(BiDAFError, match="limit of 500 MB"):
        Document.from_file(tmp_path / "a.pdf")
