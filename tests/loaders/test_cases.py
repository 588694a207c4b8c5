"""Small invented files, each standing for a kind of fault that document readers have. They are model-labelled."""

from functools import cache
from pathlib import Path

import pytest

from bidaf_keras import Document
from tests.documents.helpers import page_of, parts

CASES = Path(__file__).with_name("cases")
GANNET = "ROW Gannet: Length is 15 metres, Berth fee is 580 pounds, Home port is Holm."

# For each file, a part that its prose has, and then what its prose lacks.
PROSE = {
    "accounts-table-spanned-years.html": ["ROW Inventory: 2026 is 7,450, 2025 is 6,120.", "2026: 2025"],
    "breaks.docx": ["End of one Start of two col", "ReedLeeds", "LeedsEngland"],
    "cell-spanning-columns.html": ["ROW Bravo: Length is 5 m, Input plug and Output plug is HDMI."],
    "closed-script.xhtml": ["The warranty lasts two years."],
    "deleted-page-mark.docx": ["Two.", "Gone"],
    "dotted-list-dropped.pdf": ["ROW Month ticket: 70."],
    "email-read-undecoded.eml": [
        "Thanks for your note about the leaking gutter. The repair will cost £180 and will take one morning.",
        "MIME",
    ],
    "faq-buttons.html": ["HEADING Is there parking?"],
    "footnotes.md": ["ITEM Yearly.", "[^"],
    "front-matter.md": ["ITEM title: Pumps", "HEADING"],
    "hidden-cells.html": ["ROW Heron: Price is 20.", "Osprey", "Tern", "99"],
    "hidden-inline.html": ["The fee is 500."],
    "hidden-main.html": ["Real text.", "Old"],
    "hidden-text.docx": ["The fee is 500 pounds."],
    "html-accordion-lost.html": ["Refunds take ten days."],
    "html-definition-list.html": ["TERM Cable length: 180 cm."],
    "html-meta-charset.html": ["The coach tour ends in Łódź after three days."],
    "many-tbodies.html": ["The warranty lasts two years."],
    "minus-sign-dropped.txt": ["The freezer must be kept at -18 °C. Its door seal lasts 5 years."],
    "own-headings.docx": ["HEADING Warranty", "LABEL"],
    "pdf-columns-drawn-by-row.pdf": [
        "The north pier was rebuilt after the great storm and was opened to fishing boats in 1931. Its lamp is powered "
        "by a small tidal turbine that stands under the steps. The harbour office keeps the key to the lamp room."
    ],
    "pdf-footnote-mark-fused.pdf": [
        "The footbridge was opened in 1962 (From the parish minutes.) and carries a water main under its deck."
    ],
    "pdf-form-values.pdf": ["ROW Main crop: runner beans."],
    "pdf-off-page-text-read.pdf": ["The class meets in the annexe and begins at 7 pm.", "9 am"],
    "pdf-repeated-line-dropped.pdf": ["Payment is due within 21 days."],
    "pdf-rotated-table.pdf": [GANNET],
    "pdf-table-drawn-by-column.pdf": [GANNET],
    "pdf-table-empty-corner.pdf": [GANNET],
    "pdf-table-two-pages.pdf": [GANNET],
    "roles.rst": ["TERM run(job): Runs the job and returns a Receipt object. See the limits.", "single", "index"],
    "row-and-column-span.html": ["ROW x: C is c2."],
    "rowspan-zero.html": ["ROW Acme: Model is Heron, Price is 20."],
    "short-row.docx": ["ROW Flow is 65 l/min, Weight is 9 kg."],
    "simple-fields.docx": ["The contract is with Acme Ltd. See Table 3."],
    "struck-text-markdown.md": ["The launch is on 17 June. The team meets weekly."],
    "struck-text.docx": ["The notice period is 60 days. Notice must be given in writing."],
    "superscript-fused.docx": ["The relay is rated for 10⁶ switching cycles. Its coil draws little current."],
    "table-wrong-row.html": ["ROW Support: Basic is email, Plus is chat, Premium is telephone."],
    "turned-in-viewer.pdf": ["ROW Heron: Flow is 80 l/min, Weight is 12 kg.", "found. Claims"],
    "two-row-header.docx": [
        "ROW Estuary: Weekday Departure is 06:40, Weekday Arrival is 07:05, Sunday Departure is 11:20, "
        "Sunday Arrival is 11:45."
    ],
    "word-auto-numbers-lost.docx": ["ITEM Clause 2: The owner insures the building."],
    "word-checkbox-lost.docx": ["Delivery method: Collection (ticked). Not ticked: Courier, Post"],
    "word-dropdown-lost.docx": ["The priority of this fault is urgent."],
    "word-equation-lost.docx": [
        "The safe load of each shelf is 85 kg when it is spread evenly. The frame has 5 shelves."
    ],
    "word-footnote-detached.docx": [
        "Members pay a joining fee (Currently 90 pounds.) and a locker fee (Currently 15 pounds.). "
        "The club opens daily."
    ],
}


@cache
def case(name):
    return Document.from_file(CASES / name)


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.glob("[!.]*")))
def test_the_prose(name, caplog):
    present, *absent = PROSE[name]
    assert present in parts(case(name))
    assert not [words for words in absent if words in "\n".join(parts(case(name)))]
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "words", "page"),
    [
        ("deleted-page-mark.docx", "Three", 3),
        ("pdf-table-two-pages.pdf", "Petrel", 1),
        ("pdf-table-two-pages.pdf", "Gannet", 2),
    ],
)
def test_the_page(name, words, page):
    assert page_of(case(name), words) == page


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("html-definition-list.html", "What is the cable length?", "180 cm"),
        ("pdf-form-values.pdf", "What is the main crop?", "runner beans"),
        ("pdf-table-two-pages.pdf", "What is the berth fee of Gannet?", "580 pounds"),
        ("superscript-fused.docx", "How many switching cycles is the relay rated for?", "10⁶"),
        ("word-checkbox-lost.docx", "What is the delivery method?", "Collection"),
        ("word-footnote-detached.docx", "How much is the locker fee?", "15 pounds"),
    ],
)
def test_the_model_can_use_the_prose(reader, name, question, expected):
    assert expected in reader.answer(question, case(name)).answer
