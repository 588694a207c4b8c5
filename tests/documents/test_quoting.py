import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaf_keras import Document
from bidaf_keras.documents.quoting import quote, quote_around, quote_passage, widened
from bidaf_keras.formats.loading import load_bytes

STEPS = """# Pumps

## Seals

Seals wear out.

To change a seal:

1. Turn the pump off.
2. Drain it:

   ```sh
   pumpctl drain
   pumpctl wait
   ```

3. Lift the lid.
4. Fit the new seal.
5. Close the lid.

Keep the old one.
"""


def read(name, text):
    return Document.from_loaded(load_bytes(text.encode(), name), name)


def as_lines(blocks):
    """The answer in brackets, a gap as dots, and a header in capitals."""

    def marked(text):
        return f"{text.before}[{text.marked}]{text.after}" if text.marked else text.before

    lines = []
    for block in blocks:
        rows = [(" | ".join(marked(cell.text) for cell in row.cells), row.is_header) for row in block.rows]
        lines += [line.upper() if is_header else line for line, is_header in rows]
        lines += [] if rows else [marked(block.text) if block.text else "..."]
    return lines


def around(document, words, **options):
    document = Document(document) if isinstance(document, str) else document
    start = document.text.index(words)
    return as_lines(quote_around(document, start, start + len(words), **options))


def test_the_line_above_and_a_label_further_up_are_shown():
    label, fee = "Before 2021 (no longer valid)", "The parking fee is 15 euros a month."
    assert around(f"{label}\n\n{fee}", "15 euros") == [label, fee.replace("15 euros", "[15 euros]")]
    shown = around(f"{label}\n\nCars park outside.\n\nBikes go inside.\n\n{fee}", "15 euros")
    assert shown[:3] == [label, "...", "Bikes go inside."]


@pytest.mark.parametrize("other", ["## Vans\n\nThey are free.", "Vans\n\nThey are free.", "For vans:\n\n- none"])
def test_what_follows_is_shown_until_the_subject_changes(other):
    shown = around(f"The fee is 15 euros.\n\nThat ended in 2021.\n\n{other}", "15 euros")
    assert shown == ["The fee is [15 euros].", "That ended in 2021."]


def test_only_a_little_of_what_follows_is_shown():
    for rest in ("Gulls nest there. " * 300, "No.\n\n" * 300):
        shown = around(f"The fee is 15 euros.\n\n{rest}", "15 euros")
        assert 2 < len(shown) < 7 and len("".join(shown)) < 330


CODE = "import pump\n\ndef drain():\n    pump.stop()\n\n    pump.open()"


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.html", f"<p>Run this:<pre>{CODE}</pre>"),
        ("a.md", f"Run this:\n\n```\n{CODE}\n```"),
        ("a.rst", f"Run this::\n\n{textwrap.indent(CODE, '  ')}"),
    ],
    ids=["html", "md", "rst"],
)
def test_code_with_blank_lines_is_one_listing(name, text):
    _, listing = around(read(name, text), "stop")
    assert textwrap.dedent(listing) == CODE.replace("stop", "[stop]")


def test_what_the_model_does_not_read_is_shown():
    assert around("It hums.\n\nWarning\n\nNever run it dry.", "dry") == ["Warning", "Never run it [dry]."]


@pytest.mark.parametrize(
    "text", ["Go to Suite 12<br>34 by **noon**.", "😀 See [it](a.md) &amp; go by\nnoon, Mar-\ngaret."]
)
def test_markup_and_line_breaks_are_as_typed(text):
    assert around(text, "noon") == [text.replace("noon", "[noon]")]


def test_an_item_comes_with_its_lead_in_and_the_items_that_it_is_under():
    assert around(STEPS, "new seal") == ["To change a seal:", "...", "3. Lift the lid.", "4. Fit the [new seal]."]
    nested = "Fees:\n\n- Vans\n- Cars\n  - a day, 2\n  - a week, 9\n  - a month, 15\n"
    assert around(nested, "15") == ["Fees:", "...", "- Cars", "...", "  - a week, 9", "  - a month, [15]"]


@pytest.mark.parametrize("words", ["change a seal", "pumpctl wait", "Lift the lid"])
def test_a_how_to_question_gets_all_the_steps(words):
    shown = [re.sub(r"[\[\]]", "", line) for line in around(STEPS, words, whole_steps=True)]
    assert shown[-8:-4] == [
        "To change a seal:",
        "1. Turn the pump off.",
        "2. Drain it:",
        "   pumpctl drain\n   pumpctl wait",
    ]
    assert shown[-2:] == ["5. Close the lid.", "Keep the old one."]


def test_an_option_comes_with_its_description_and_not_with_the_one_before():
    page = read("a.html", "<dl><dt>--fast<dd>Skips checks.<dd>Default: off<dt>--size<dd>Sets the size to 9.</dl>")
    assert around(page, "--size") == ["[--size]", "Sets the size to 9."]
    assert around(page, "9") == ["--size", "Sets the size to [9]."]


def test_an_entry_comes_with_all_its_names_and_nothing_of_another():
    entries = "<dt>Return type:<dd>Optional Adapter<dt>-k<dt>--keep<dd><p>Only for push.<p>It is slow.<p>It keeps 9."
    page = read("a.html", f"<dl>{entries}</dl>")
    assert around(page, "9") == ["-k", "--keep", "...", "It is slow.", "It keeps [9]."]
    assert around(page, "-k")[:3] == ["[-k]", "--keep", "Only for push."]
    assert around(page, "--keep")[:3] == ["-k", "[--keep]", "Only for push."]


TABLES = {
    "a.md": "| Pump | Flow | Weight |\n|---|---|---|\n| Heron | 40 | 6 kg |\n| Osprey | | 9 kg |",
    "a.csv": "Pump,Flow,Weight\nHeron,40,6 kg\nOsprey,,9 kg",
    "a.html": "<table><tr><th>Old<th>Name<tr><td>x<td>y</table><table><tr><th>Pump<th>Flow<th>Weight"
    "<tr><td>Heron<td>40<td>6 kg<tr><td>Osprey<td><td>9 kg</table>",
    "a.rst": "====== ==== ======\nPump   Flow Weight\n====== ==== ======\nHeron  40   6 kg\nOsprey      9 kg\n"
    "====== ==== ======",
}


@pytest.mark.parametrize("name", TABLES)
def test_a_row_is_under_its_own_header(name):
    assert around(read(name, TABLES[name]), "9 kg") == ["PUMP | FLOW | WEIGHT", "Osprey |  | [9 kg]"]


@pytest.mark.parametrize("name", TABLES)
def test_a_header_comes_with_its_first_row(name):
    assert around(read(name, TABLES[name]), "Weight") == ["PUMP | FLOW | [WEIGHT]", "Heron | 40 | 6 kg"]


def test_a_bar_in_a_cell_and_a_wrapped_cell():
    page = read("a.html", "<table><tr><th>Sign<th>Use<tr><td>a | b<td>either</table>")
    start = page.text.index("either")
    [table] = quote_around(page, start, start + 6)
    assert ["".join(cell.text) for cell in table.rows[1].cells] == ["a | b", "either"]
    rule = "+------+------+\n"
    grid = f"{rule}| Pump | Use  |\n{rule.replace('-', '=')}"
    grid += f"| Big  | deep |\n| one  | well |\n{rule}| Wee  | pond |\n{rule}"
    assert around(read("a.rst", grid), "well") == ["PUMP | USE", "Big\none | deep\n[well]"]


def test_a_long_paragraph_is_cut_between_sentences_and_says_so():
    filler = "Gulls nest there. " * 300
    before, text, after = around(f"{filler}It was built in 1874. {filler}", "1874")
    assert before == after == "..." and len(text) < 620 and (text[:6], text[-7:]) == ("Gulls ", " there.")


def test_a_passage_comes_with_its_heading_if_that_is_the_answer():
    document = Document("## cooldown\n\nIt waits.\n\nThen it **beeps**.")

    def shown(passage, answer):
        return as_lines(
            quote_passage(document, *(re.search(words, document.text).span() for words in (passage, answer)))
        )

    assert shown("It waits", "cooldown") == ["## [cooldown]", "It waits."]
    assert shown("Then it", "cooldown") == ["## [cooldown]", "...", "Then it **beeps**."]
    assert shown("Then it", "beeps") == ["Then it **[beeps]**."]


def test_the_path_of_headings():
    document = Document("# Pumps\n\n## Old\n\n### Care\n\nOil it.\n\n## New\n\n### Seals\n\nThey last a year.")
    start = document.text.index("year")
    assert document.places.headings_above(start, start + 4) == ["Pumps", "New", "Seals"]


_FRAGMENTS = [
    "word",
    "two words",
    " ",
    "\n",
    "\n\n",
    "\r\n",
    "# ",
    "- ",
    "  ",
    "> ",
    "**",
    "`",
    "| a | b |\n|---|---|\n",
    "|",
]
_FRAGMENTS += ["<!-- note -->", "[^n]", "[^n]: ", "Note", ":", "\f", "😀", "[ ] ", "-v  ", "======\n", "$ "]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(_FRAGMENTS), max_size=25),
    st.lists(st.sampled_from(_FRAGMENTS), max_size=25),
    st.booleans(),
)
def test_any_text_is_quoted_as_it_is_and_reading_on_loses_no_word(above, below, whole_steps):
    document = Document("".join([*above, "\n\nthe answer\n\n", *below]))
    text, start = document.text, document.text.index("answer")
    blocks = quote_around(document, start, start + 6, whole_steps)
    assert [block.text.marked for block in blocks if block.text and block.text.marked] == ["answer"]
    assert all("".join(block.text) in text for block in blocks if block.text)

    letters, end = "", 0
    while end < len(text):
        start, end = widened(document, (end, end), 0, 30)
        for block in quote(document, (start, end)):
            letters += "".join(block.text or ())
            letters += "".join("".join(cell.text) for row in block.rows for cell in row.cells)
    remaining = iter(letters)  # a table's header is repeated in each part
    assert "|" in text or all(letter in remaining for letter in text if letter.isalnum())
