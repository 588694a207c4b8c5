import datetime
import io

import pytest
import xlsxwriter
from openpyxl.styles import Font

from bidaf_keras.formats.office.number_formats import shown
from tests.documents.helpers import PUMP_ROWS, PUMPS
from tests.loaders.makers import open_document, open_table, read, workbook


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1234567890123, "General", "1234567890123"),
        (0.15, "0%", "15%"),
        (0.07125, "0.00%", "7.13%"),
        (1234.5, '"£"#,##0.00', "£1,234.50"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-5, '"$"#,##0_);\\("$"#,##0\\)', "($5)"),
        (-5, "0.0;[Red]0.0", "-5.0"),
        (-5, '0 "kg"', "-5 kg"),
        (0, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)', "-"),
        (1200, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1,200.00"),
        (7, "00000", "00007"),
        (0.5, "#.##", "0.5"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (5551234, "000\\-0000", "555-1234"),
        (12000, "0.00E+00", "12000"),
        (1.5, "# ?/?", "1.5"),
        (5, ";;;", ""),
        (True, "General", "TRUE"),
        (datetime.datetime(2026, 1, 2, 7, 30), "mm-dd-yy", "2 January 2026"),
        (datetime.datetime(2026, 1, 2, 7, 30), "d/m/yy h:mm", "2 January 2026 07:30"),
        (datetime.datetime(2026, 1, 1), "mmm-yy", "January 2026"),
        (datetime.datetime(2026, 1, 1), "[Red]yyyy", "2026"),
        (datetime.datetime(2026, 1, 1), "mmm", "January"),
        (datetime.datetime(2026, 1, 2), "dddd", "Friday 2 January 2026"),
        (datetime.time(0, 1, 30, 500_000), "mm:ss.0", "00:01:30.500"),
        (0.00001, "General", "0.00001"),
        (datetime.time(7, 30), "h:mm", "07:30"),
        (datetime.timedelta(hours=37, minutes=5), "[h]:mm", "37:05"),
    ],
)
def test_a_value_is_read_as_it_is_shown(value, number_format, expected):
    assert shown(value, number_format) == expected


def test_a_workbook(tmp_path, caplog):
    def change(sheet):
        sheet["B4"].number_format = "0%"
        sheet["D6"].font = Font(strike=True)
        sheet.row_dimensions[5].hidden = sheet.column_dimensions["C"].hidden = True
        sheet.merge_cells("A6:A7")
        sheet.parent.create_sheet("Secret").append(["Unseen"])
        sheet.parent["Secret"].sheet_state = "hidden"

    rows = [["All prices."], [], ["Pump", "Off", "Cost", "Price"], ["Heron", 0.15, 1, 40], ["Old", 1, 1, 1]]
    rows += [["Tern", "#N/A", 1, 30], [None, 2, 1, "=D4*2"]]
    assert read(tmp_path, "a.xlsx", workbook(rows, change)) == [
        "HEADING Pumps",
        "All prices.",
        "ROW Pump: Off, Price.",
        "ROW Heron: Off is 15%, Price is 40.",
        "ROW Tern: Off is #N/A.",
        "ROW Tern: Off is 2.",
    ]
    assert "was read without the formula in Pumps!D7, which has no stored value" in caplog.text


def test_a_text_box_is_read_and_a_chart_is_reported(tmp_path, caplog):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("Pumps")
        sheet.write_rich_string("A1", "It leaks 5 ", book.add_format({"font_name": "Symbol"}), "m", "l.")
        sheet.write_row("A3", ["In stock", 1])
        sheet.write("B3", "ü", book.add_format({"font_name": "Wingdings"}))
        sheet.insert_textbox("D1", "Delivery is free.")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Pumps!B3:B3"})
        sheet.insert_chart("D9", chart)
    expected = ["HEADING Pumps", "It leaks 5 μl.", "ROW In stock: ✓.", "Delivery is free."]
    assert read(tmp_path, "a.xlsx", file.getvalue()) == expected
    assert "a.xlsx was read without a chart" in caplog.text


def test_an_opendocument_sheet_with_repeated_and_hidden_rows(tmp_path):
    empty = '<table:table-cell table:number-columns-repeated="16000"/>'
    table = open_table([*PUMPS[:2], ["Old", "1", "1"], PUMPS[2]]).replace(
        "<table:table-row><table:table-cell><text:p>Old",
        '<table:table-row table:visibility="collapse"><table:table-cell><text:p>Old',
    )
    table = table.replace(
        "</table:table>",
        f'<table:table-row table:number-rows-repeated="1000000">{empty}</table:table-row></table:table>',
    )
    assert read(tmp_path, "a.ods", open_document(table, "spreadsheet")) == ["HEADING Pumps", *PUMP_ROWS]


def test_the_text_boxes_of_an_opendocument_sheet_follow_its_cells(tmp_path):
    box = "<draw:rect><text:p>{}</text:p></draw:rect>".format
    table = open_table(PUMPS).replace("6 kg</text:p>", f"6 kg</text:p>{box('Order by May.')}")
    table = table.replace("<table:table-row>", f"<table:shapes>{box('Ask Ann.')}</table:shapes><table:table-row>", 1)
    expected = ["HEADING Pumps", *PUMP_ROWS, "Ask Ann.", "Order by May."]
    assert read(tmp_path, "a.ods", open_document(table, "spreadsheet")) == expected


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", ", "])
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r\r\n", "\n\n"])
def test_delimiters_and_line_breaks(tmp_path, delimiter, line_break):
    assert read(tmp_path, "a.csv", line_break.join(map(delimiter.join, PUMPS))) == PUMP_ROWS


@pytest.mark.parametrize(
    ("table", "last"),
    [
        ("Item;Price\nTea;4,50\nCake;3,20", "Cake: Price is 3,20."),
        ('Name,Address\n"Reed, Ann","4 Mill Road\nLeeds"', "Reed, Ann: Address is 4 Mill Road Leeds."),
        ('Item\tSize\n"Best pipe\t3"\nRod\t5" long', 'Rod: Size is 5" long.'),
        ("sep=;\nItem;Price\nTea, green, loose;4", "Tea, green, loose: Price is 4."),
        ("Stock list\nExported,3 May\nPump,Flow,Kg\nTern,20,4", "Tern: Flow is 20, Kg is 4."),
        ("Pump,Flow,Kg\nTern,20,4\n\nAnn,Payroll,Leeds", "Ann: Payroll, Leeds."),
        ("Pump,Flow,Kg\nTern,20,4\n\nVan,Seats,Doors\nMini,4,2", "Mini: Seats is 4, Doors is 2."),
        ("Pump,Flow,Kg,,Name,Town\nTern,20,4,,Ann,Leeds", "Ann: Town is Leeds."),
        ("Details,,Values\nPump,Flow,Kg\nTern,20,4", "Tern: Flow is 20, Kg is 4."),
        ("Name,Price,Size\nTern,1,200,4", "Tern: 1, 200, 4."),
    ],
)
def test_the_tables_on_a_sheet(tmp_path, table, last):
    assert read(tmp_path, "a.csv", table)[-1] == f"ROW {last}"


def test_broken_quoting_loses_nothing(tmp_path, caplog):
    assert read(tmp_path, "a.csv", 'Pump,Note\nTern,"open\nGull,fine') == ['Pump,Note Tern,"open Gull,fine']
    assert "a.csv was read as plain text, not as a table: a quotation mark is out of place" in caplog.text
