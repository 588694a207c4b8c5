import io
import random
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth

from bidaf_keras import Document
from tests.documents.helpers import PUMP_ROWS, PUMPS, page_of, parts, pdf, printed, saved
from tests.loaders.makers import read

BOLD, SMALL = ("Helvetica-Bold", 10), ("Helvetica", 7)


def cells(rows, top=200, left=60, pitch=16):
    """Row by row, with the first in bold."""
    return [
        (left + 100 * x, top + pitch * y, cell, *(() if y else BOLD))
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell
    ]


def line_of(*runs, top=100):
    """Each run is some words, or (words, rise) for small ones off the baseline."""

    def draw(canvas):
        text = canvas.beginText(60, 800 - top)
        for run in runs:
            words, rise = (run, 0) if isinstance(run, str) else run
            text.setFont("Helvetica", 7 if rise else 10)
            text.setRise(rise)
            text.textOut(words)
        text.setRise(0)
        canvas.drawText(text)

    return draw


def invisibly(words, top):
    return lambda canvas: canvas.drawString(60, 800 - top, words, mode=3)


def picture(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (2, 2))), 0, 0, 600, 800)


def test_raised_and_lowered_characters(tmp_path):
    page = [line_of("It is 10", ("6", 4), ", or 2", ("n", 4), " of H", ("2", -2), "O on the 1", ("st", 4), ".")]
    assert read(tmp_path, "a.pdf", pdf(page)) == ["It is 10⁶, or 2^n of H₂O on the 1st."]


def test_a_fonts_own_raised_and_lowered_digits():
    """Typst set this with the OpenType features "sups" and "subs", whose digits stand on the baseline."""
    assert parts(Document.from_file(Path(__file__).with_name("typeset.pdf"))) == [
        "It costs €500 (Paid each April.) a year, and lasts 10⁶ cycles in CO₂. It weighs 1 1/2 tonnes, since 1903."
    ]


@pytest.mark.parametrize(("denominator", "expected"), [("2", "Add 3 1/2 cups."), ("", "Add 3¹ cups.")])
def test_a_fractions_bar_strikes_nothing_out(tmp_path, denominator, expected):
    page = [(60, 100, "Add 3"), (87, 96, "1", *SMALL), (87, 103.5, denominator, *SMALL), (95, 100, "cups.")]
    page.append(lambda canvas: canvas.line(86.5, 702.5, 91.5, 702.5))
    assert read(tmp_path, "a.pdf", pdf(page)) == [expected]


def test_a_note_joins_its_mark_and_not_a_unit(tmp_path):
    page = [line_of("A berth of 4 m", ("2", 4), " costs 500", ("2", 4), " a year."), (60, 700, "2 Or 600.", *SMALL)]
    assert read(tmp_path, "a.pdf", pdf(page)) == ["A berth of 4 m² costs 500 (Or 600.) a year."]


@pytest.mark.parametrize(
    ("height", "start", "end", "expected"),
    [(3, 96, 108, "It costs 60 now."), (-1, 96, 108, "It costs 30 60 now."), (3, 10, 500, "It costs 30 60 now.")],
    ids=["struck", "underlined", "a chart's grid"],
)
def test_a_line_through_words(tmp_path, height, start, end, expected):
    page = [(60, 100, "It costs 30 60 now."), lambda canvas: canvas.line(start, 700 + height, end, 700 + height)]
    assert read(tmp_path, "a.pdf", pdf(page)) == [expected]


def test_text_that_leaves_no_ink_is_not_read(tmp_path):
    page = [(60, 100, "It is 5."), lambda canvas: canvas.setFillGray(1), (60, 140, "White."), (700, 160, "Beside.")]
    page += [lambda canvas: canvas.setFillGray(0), lambda canvas: canvas.rect(50, 590, 200, 30, fill=1)]
    page += [lambda canvas: canvas.setFillGray(1), (60, 200, "White on black."), invisibly("Unseen.", 300)]
    assert read(tmp_path, "a.pdf", pdf(page)) == ["It is 5.", "White on black."]


def test_a_scan_is_read_where_it_has_been_through_ocr(tmp_path, caplog):
    assert read(tmp_path, "a.pdf", pdf([picture, invisibly("It is 5.", 100)], [picture])) == ["It is 5."]
    assert "a.pdf was read without page 2, which is only a picture." in caplog.text


def test_a_filled_form(tmp_path):
    def fields(canvas):
        form = canvas.acroForm
        form.choice(name="size", value="large", options=["small", "large"], x=120, y=695, height=16)
        form.checkbox(name="post", checked=False, x=120, y=648, size=10)
        form.checkbox(name="van", checked=True, x=170, y=648, size=10)
        form.textfield(name="remarks", value="Ring twice.", x=60, y=570, height=16)
        form.textfield(name="key", value="Unseen", x=60, y=400, annotationFlags="hidden")

    page = [(60, 100, "Size:"), (60, 150, "Delivery:"), (133, 150, "Post"), (183, 150, "Van"), (60, 205, "Remarks:")]
    assert read(tmp_path, "a.pdf", pdf([*page, fields])) == [
        "LABEL Size: large",
        "Delivery: Van (ticked). Not ticked: Post",
        "Remarks:",
        "Ring twice.",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_cells_may_be_drawn_in_any_order(tmp_path, seed):
    page = cells(PUMPS)
    random.Random(seed).shuffle(page)
    assert read(tmp_path, "a.pdf", pdf(page)) == PUMP_ROWS


@pytest.mark.parametrize(("drawn", "shown"), [(90, 0), (90, 90), (180, 0), (270, 90), (0, 180), (0, 270)])
def test_a_page_may_be_turned_any_way(tmp_path, drawn, shown):
    def turn(canvas):
        canvas.translate(300, 400)
        canvas.rotate(drawn)
        canvas.translate(-300, -400)

    page = [turn, *printed("These are the pumps\nthat we sell.", top=300, left=150), *cells(PUMPS, 360, 150)]
    document, file = pypdfium2.PdfDocument(pdf(page)), io.BytesIO()
    document[0].set_rotation(shown)
    document.save(file)
    assert read(tmp_path, "a.pdf", file.getvalue()) == ["These are the pumps that we sell.", *PUMP_ROWS]


def test_a_wrapped_cell_and_figures_set_to_the_right(tmp_path):
    page = cells([["Pump", "Use", "Kg"]]) + printed("Heron of\nthe Isles", 220) + printed("Deep\nWells", 220, 160)
    page += [(300, 220, "6"), (60, 252, "Tern"), (160, 252, "Ponds"), (300, 252, "4")]
    assert read(tmp_path, "a.pdf", pdf(page))[1:] == [
        "ROW Heron of the Isles: Use is Deep Wells, Kg is 6.",
        "ROW Tern: Use is Ponds, Kg is 4.",
    ]


def aligned(rows, names, values):
    """In wide columns. Each alignment is a share of the room that a cell leaves: 0 is left, and 1 right."""
    page = []
    for y, row in enumerate(rows):
        font, share = (("Helvetica", 10), values) if y else (BOLD, names)
        for x, cell in enumerate(row):
            page.append((60 + 160 * x + share * (140 - stringWidth(cell, *font)), 200 + 16 * y, cell, *font))
    return page


@pytest.mark.parametrize("corner", ["Part", ""])
@pytest.mark.parametrize(("names", "values"), [(0, 1), (0.5, 0), (0.5, 1), (1, 0)])
def test_a_name_keeps_its_column_however_each_is_aligned(tmp_path, corner, names, values):
    rows = [[corner, "Use", "Kg"], ["Nut", "Lids", "2"], ["Pin", "Axles", "3"], ["Rod", "Tying two walls", "4"]]
    page = aligned([[row[0]] for row in rows], 0, 0) + [cell for cell in aligned(rows, names, values) if cell[0] > 200]
    assert read(tmp_path, "a.pdf", pdf(sorted(page, key=lambda cell: cell[1])))[1:] == [
        "ROW Nut: Use is Lids, Kg is 2.",
        "ROW Pin: Use is Axles, Kg is 3.",
        "ROW Rod: Use is Tying two walls, Kg is 4.",
    ]


def test_a_centred_name_of_the_first_column(tmp_path):
    page = aligned([["Id", "Use", "Kg"], ["A", "Lids", "2"], ["B", "Axles", "3"]], names=0.5, values=0)
    assert read(tmp_path, "a.pdf", pdf(page))[-1] == "ROW B: Use is Axles, Kg is 3."


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ([["Ann", "Payroll", "Leeds"], ["Bob", "Security", "York"]], "ROW Bob: Security, York."),
        ([["Skua", "n/a", "n/a"], ["Tern", "20 l/min", "4 kg"]], "ROW Tern: Flow is 20 l/min, Weight is 4 kg."),
    ],
    ids=["another table", "the same"],
)
def test_the_rows_after_a_lone_line(tmp_path, rows, last):
    assert read(tmp_path, "a.pdf", pdf(cells([*PUMPS, ["Others:"], *rows])))[-1] == last


def test_the_text_just_beneath_a_table_is_no_row(tmp_path):
    assert read(tmp_path, "a.pdf", pdf([*cells(PUMPS), (60, 250, "All are quiet.")])) == [*PUMP_ROWS, "All are quiet."]


@pytest.mark.parametrize("corner", [184, 192], ids=["a corner at the top", "a centred corner"])
def test_a_header_of_two_rows(tmp_path, corner):
    page = [(60, corner, "Route", *BOLD), (205, 184, "Weekday", *BOLD), (405, 184, "Sunday", *BOLD)]
    page += cells([["", "Out", "Back", "Out", "Back"], ["Isle", "7:10", "7:55", "9:30", "9:55"]])
    assert read(tmp_path, "a.pdf", pdf(page))[-1] == (
        "ROW Isle: Weekday Out is 7:10, Weekday Back is 7:55, Sunday Out is 9:30, Sunday Back is 9:55."
    )


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ([["Tern", "20 l/min", "4 kg"]], "ROW Tern: Flow is 20 l/min, Weight is 4 kg."),
        ([["Ann", "Payroll", "Leeds"], ["Bob", "Security", "York"]], "ROW Bob: Security, York."),
    ],
    ids=["the same table", "another"],
)
def test_a_table_at_the_top_of_the_next_page(tmp_path, rows, last):
    second = [cell[:3] for cell in cells(rows, top=200)]
    document = saved(tmp_path / "a.pdf", pdf(cells(PUMPS, top=600), second))
    assert parts(document)[-1] == last and page_of(document, rows[-1][0]) == 2


def test_a_table_is_no_part_of_the_column_beside_it(tmp_path):
    lines = ["The mill was built beside", "the river in a wet year and", "was opened by the mayor of", "the town."]
    page = [(20, 200 + 12 * number, line) for number, line in enumerate(lines)] + cells(PUMPS, left=300, pitch=12)
    assert read(tmp_path, "a.pdf", pdf(page)) == [" ".join(lines), *PUMP_ROWS]


def test_what_every_invoice_says_is_no_furniture(tmp_path):
    pages = [
        [(60, 60, f"Invoice {300 + number}"), (60, 300, "For flour."), (60, 720, "It is due in 21 days.")]
        for number in (1, 2)
    ]
    text = saved(tmp_path / "a.pdf", pdf(*pages)).text
    assert "Invoice 301" in text and "Invoice 302" in text and text.count("21 days") == 2
