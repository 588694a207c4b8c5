"""The grid that all formats share. A row may go without its columns' names, but never has the wrong ones."""

import pytest

from tests.documents.helpers import PUMP_ROWS, PUMPS, pdf
from tests.loaders import makers
from tests.loaders.makers import read

STAFF = [["Ann Reed", "Payroll", "Leeds"], ["Bob Tanaka", "Security", "York"], ["Cy Okafor", "Sales", "Hull"]]
STAFF_ROWS = ["ROW Ann Reed: Payroll, Leeds.", "ROW Bob Tanaka: Security, York.", "ROW Cy Okafor: Sales, Hull."]


def as_html(rows):
    return f"<table>{''.join('<tr>' + ''.join(f'<td>{cell}' for cell in row) for row in rows)}</table>"


def as_word(rows):
    cells = ["".join(f"<w:tc>{makers.paragraph(cell)}</w:tc>" for cell in row) for row in rows]
    return makers.word(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>")


def as_pdf(rows):
    return pdf([(60 + 120 * x, 200 + 16 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)])


def as_slide(rows):
    def add_table(slides):
        table = slides[0].shapes.add_table(len(rows), len(rows[0]), 0, 0, 5_000_000, 2_000_000).table
        table.first_row = False
        for cell, text in zip(table.iter_cells(), [cell for row in rows for cell in row], strict=True):
            cell.text = text

    return makers.slides(("", ""), change=add_table)


def as_drawing(rows):
    rule = "+" + "------------+" * len(rows[0]) + "\n"
    return rule + "".join("|" + "".join(f" {cell:11}|" for cell in row) + f"\n{rule}" for row in rows)


def as_list_table(rows):
    return ".. list-table::\n\n" + "".join("   * " + "     ".join(f"- {cell}\n" for cell in row) for row in rows)


WRITERS = {
    "a.html": as_html,
    "a.docx": as_word,
    "a.pdf": as_pdf,
    "a.pptx": as_slide,
    "a.txt": as_drawing,
    "a.rst": as_list_table,
    "a.csv": lambda rows: "".join(",".join(row) + "\n" for row in rows),
    "a.xlsx": makers.workbook,
    "a.odt": lambda rows: makers.open_document(makers.open_table(rows)),
    "a.ods": lambda rows: makers.open_document(makers.open_table(rows), "spreadsheet"),
    "a.epub": lambda rows: makers.epub(as_html(rows)),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("rows", "expected"), [(PUMPS, PUMP_ROWS), (STAFF, STAFF_ROWS)], ids=["header", "none"])
def test_every_format_reads_an_unmarked_table_alike(tmp_path, name, rows, expected):
    assert [part for part in read(tmp_path, name, WRITERS[name](rows)) if part != "HEADING Pumps"] == expected


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("Name|Department|City / Bob|Security|York", "Bob: Department is Security, City is York."),
        ("Item|2025|2026 / Cash|4|5 / Stock|6|7", "Stock: 2025 is 6, 2026 is 7."),
        ("|Basic|Plus / Support|mail|chat", "Support: Basic is mail, Plus is chat."),
        ("<b>Bird</b>|<b>Coat</b> / Tern|white", "Tern: Coat is white."),
        ("Who|Desk|Mail / Ann|North|a@b.org / Bob|South|b@b.org", "Bob: Desk is South, Mail is b@b.org."),
        # None of these has a header.
        ("Name|Ann|Date|May / Role|Cook|Town|Leeds", "Role: Cook, Town, Leeds."),
        ("Colour|red / Weight|9 kg / Flow|65", "Flow: 65."),
        ("Ann|Payroll|n/a / Bob|Security|4412 / Cy|Sales|4413", "Cy: Sales, 4413."),
        ("Heron|Steel|on request / Tern|Brass|40 / Gull|Iron|50", "Gull: Iron, 50."),
        ("Heron|1999|40 / Tern|2004|50", "Tern: 2004, 50."),
        ("<b>Total</b>|<b>500</b> / Tax|20", "Tax: 20."),
        ("Price|<b>free</b> / Size|small", "Size: small."),
        ("Pump|Flow|Weight / Tern|20|4 / Heron|Large|40|6", "Heron: Large, 40, 6."),
    ],
)
def test_a_header_needs_a_sign(tmp_path, rows, last):
    assert read(tmp_path, "a.html", as_html([row.split("|") for row in rows.split(" / ")]))[-1] == f"ROW {last}"


@pytest.mark.parametrize(
    ("html", "last"),
    [
        (
            "<thead><tr><th rowspan=2>Boat<th colspan=2>Fee<tr><th>Day<th>Year<tbody><tr><td>Tern<td>4<td>90",
            "Tern: Fee Day is 4, Fee Year is 90.",
        ),
        (
            "<tr><td colspan=2>Make<td colspan=2>Fee<tr><td>Boat<td>Kg<td>Day<td>Year<tr><td>Tern<td>3<td>4<td>90",
            "Tern: Make Kg is 3, Fee Day is 4, Fee Year is 90.",
        ),
        ("<tr><th>Boat<th>Fee<tr><td>Tern<td>4<tr><th>Van<th>Toll<tr><td>Mini<td>7", "Mini: Toll is 7."),
        ("<tr><th>Boat<th>Fee<th>Kg<tr><td>Tern<td>4<td>5<tr><td colspan=3>Fees may rise.", "Fees may rise."),
        ("<tr><th>Boat<td>Tern<td>Gull<tr><th>Coat<td>white<td>grey", "Coat: white, grey."),
        ("<tr><th>Boat<th>Fee<th>Port<tr><td>Tern<td rowspan=9>4<td>Hull<tbody><tr><td>Gull<td>5", "Gull: Fee is 5."),
        ("<tr><th>Boat<th>Fee<th>Port<tr><td>Tern<td>4<td rowspan=2>Hull<tr><td>Gull", "Gull: Port is Hull."),
        ("<tr><th>Boat<th>Fee<tr><td>Tern<td style='text-decoration: line-through'>4", "Tern."),
    ],
)
def test_spans_and_several_headers(tmp_path, html, last):
    assert read(tmp_path, "a.html", f"<table>{html}</table>")[-1] == f"ROW {last}"
