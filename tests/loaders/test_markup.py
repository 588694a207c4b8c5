import textwrap
import time
import timeit

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bidaf_keras import Collection, Document
from bidaf_keras.formats.limits import MAX_ELEMENTS
from bidaf_keras.text.tokens import is_blank
from tests.documents.helpers import PUMP_ROWS, parts, saved
from tests.helpers import CONTEXT, any_text, python

PARSERS = {"lxml", "markdown_it", "openpyxl", "pptx", "pypdfium2", "python_calamine", "selectolax", "xlsxwriter"}
GRID = """
+--------+----------+--------+
| Pump   | Flow     | Weight |
+========+==========+========+
| Heron  | 40       | 6 kg   |
|        | l/min    |        |
+--------+----------+--------+
| Osprey | 65 l/min | 9 kg   |
+--------+----------+--------+
"""
TABLES = {
    "bars": "| Pump | Flow | Weight |\n|---|---|---|\n| **Heron** | 40 l/min | 6 kg |\n| Osprey | 65 l/min | 9 kg |",
    "no outer bars": "Pump | Flow | Weight\n--- | --- | ---\nHeron | 40 l/min | 6 kg\nOsprey | 65 l/min | 9 kg",
    "grid": GRID,
    "simple": "======  ========  ======\nPump    Flow      Weight\n======  ========  ======\n"
    "Heron   40 l/min  6 kg\nOsprey  65 l/min  9 kg\n======  ========  ======",
    "underlined": "Pump    Flow      Weight\n------  --------  ------\nHeron   40 l/min  6 kg\nOsprey  65 l/min  9 kg",
}


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("It is **very _hot_** and ~~cold~~ `a_b`.", ["It is very hot and a_b."]),
        ("See [the *guide*](a_(b).md 'title') ![map](m.png) now.", ["See the guide now."]),
        ("##\xa0Care\n\n-\xa0Rinse it.", ["HEADING Care", "ITEM Rinse it."]),
        ("See [the guide][g].\n\n[g]: https://example.org", ["See the guide."]),
        ("Write to <ann@example.org>.", ["Write to ann@example.org."]),
        (r"Multi\-AZ costs 2 \* 3 &euro; &amp; more\.", ["Multi-AZ costs 2 * 3 € & more."]),
        ("Run it with <name>, <b>twice</b>.<!-- no -->", ["Run it with <name>, twice."]),
        ("<div>Kept.<script>var lost;</script></div>\n\n<style>\np {}\n</style>", ["Kept."]),
        ("> It rose\n> at *dawn*.", ["It rose at dawn."]),
        ("- [x] one\n  more\n1. two", ["ITEM one more (ticked)", "ITEM two"]),
        ("## Fuse ##\nIt blew.\n\nLid\n---\nIt fell.", ["HEADING Fuse", "It blew.", "HEADING Lid", "It fell."]),
        ("Run:\n\n```sh\n# not *a* heading\n```", ["Run: # not *a* heading"]),
        ("- [Fuse](#fuse)\n- [Lid](#lid)\n\nIt fell.", ["It fell."]),
        ("**Is it safe?**\n\nIt is.", ["HEADING Is it safe?", "It is."]),
        ("# Built in 1874", ["Built in 1874"]),
        ("It was 2 * 3 * 4 in snake_case_name.", ["It was 2 * 3 * 4 in snake_case_name."]),
        ("It is 20*30*40 cm, in __init__.py.", ["It is 20*30*40 cm, in __init__.py."]),
        ("It is 10<sup>6</sup>, <del>3</del>5<br>6.", ["It is 10⁶, 5 6."]),
        ("<table><tr><td>4</td><td>5.</td></tr></table>", ["4 5."]),
        ("It is 5.[^a]\n\n# Other\n\nFar.\n\n[^a]: Or 9.", ["It is 5.", "ITEM Or 9.", "HEADING Other", "Far."]),
        ("- [ ] Pay", ["ITEM Not ticked: Pay"]),
        ("> " * 100 + "Deep.\n\nAfter.", ["> " * 100 + "Deep.", "After."]),
    ],
)
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_markdown(tmp_path, markdown, expected, line_break):
    assert parts(saved(tmp_path / "a.md", markdown.replace("\n", line_break))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("====\nKiln\n====\n\nCare\n~~~~\n\nRinse ``it``.", ["HEADING Kiln", "HEADING Care", "Rinse it."]),
        (".. _top:\n\n.. note:: See :ref:`lids <lid>` or `us <https://example.org>`_.", ["See lids or us."]),
        ("4.2. Fuses\n\n    They blow.", ["HEADING 4.2. Fuses", "They blow."]),
        ("1. Ann Reed\n\n2. Bo Lee\n\nThey won.", ["ITEM Ann Reed", "ITEM Bo Lee", "They won."]),
        ("3.1 The tenant pays the rent.\n\nIt is due.", ["3.1 The tenant pays the rent.", "It is due."]),
        ("4. Copies.\n\nYou may sell them.", ["LABEL 4. Copies.", "You may sell them."]),
        ("Q: Is it safe?\nA: It is.", ["HEADING Q: Is it safe?", "ITEM A: It is."]),
        ("She retired at\n67. She left.", ["She retired at 67. She left."]),
        (f"{'It rained on ' * 4}\n- so we hear.", [f"{'It rained on ' * 4}- so we hear."]),
        ("Bring:\n1. a lid\n2. a fuse", ["Bring:", "ITEM a lid", "ITEM a fuse"]),
        ("Name: Ann\nTown: Leeds", ["ITEM Name: Ann", "ITEM Town: Leeds"]),
        (
            "OPTIONS\n    -a, --all\n        Show all.\n    -c  Use colour.",
            ["HEADING OPTIONS", "TERM -a, --all: Show all.", "TERM -c: Use colour."],
        ),
        ("Contents\n1. Lids\n1.1. Care\n2. Fuses\n\nIt is hot.", ["It is hot."]),
        ("Contents\n\nLids ..... 1\nCare ..... 2\nFuses .... 9\n\nIt is hot.", ["LABEL Contents", "It is hot."]),
        ("Lids ..... 1\nCare ..... 2\nFuses .... 9\n\n1 Lids\n\nCare", ["LABEL 1 Lids", "Care"]),
        ("Tea ..... 1\nCake ..... 2\nSoup .... 3", ["ROW Tea: 1.", "ROW Cake: 2.", "ROW Soup: 3."]),
        ("It is 20*30*40 cm, *so* see __init__.py.", ["It is 20*30*40 cm, so see __init__.py."]),
        ("Put `it` in the <head> part, or 4<br>5.", ["Put it in the <head> part, or 4 5."]),
        ("-D\n    Delete it.\n\n-M NAME\n    Move it.", ["TERM -D: Delete it.", "TERM -M NAME: Move it."]),
        ("Height\n    46 cm\nWidth\n    9 cm", ["TERM Height: 46 cm.", "TERM Width: 9 cm"]),
        ("-18 degrees is cold.", ["-18 degrees is cold."]),
        ("Paid? Yes ☒ No ☐", ["Paid? Yes (ticked) No (not ticked)"]),
        (".. image:: a.png\n   :width: 9\n\n.. A remark\n   goes on.\n\nIt is ``'hot'``.", ["It is 'hot'."]),
        (".. code-block:: sh\n   :linenos:\n\n   kiln *on*\n\nOr::\n\n   kiln off", ["CODE kiln *on*", "Or: kiln off"]),
        (".. py:data:: size\n\n   :type: int\n\n.. versionadded:: 3.2", ["TERM size: type: int", "New in version 3.2"]),
        ("It is 10\\ :sup:`6` [#]_.\n\nFar.\n\n.. [#] Or 9.", ["It is 10⁶.", "Or 9.", "Far."]),
        ("Note\n\nIt is hot.", ["It is hot."]),
        (r"Delete C:\*.tmp and /var/*/log/* &amp; more.", [r"Delete C:\*.tmp and /var/*/log/* &amp; more."]),
    ],
)
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_plain_text(text, expected, line_break):
    assert parts(text.replace("\n", line_break)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The oﬃce of Hollings\xadworth.", "The office of Hollingsworth."),
        ("The of-\n  fice is a well-\nknown one.", "The office is a well-known one."),
        ("The Anglo-\nSaxon zorb-\nlatt is a zorblatt.", "The Anglo-Saxon zorblatt is a zorblatt."),
        ("A re-\nsign, like any re-sign.", "A re-sign, like any re-sign."),
        ("First-\nand second-class.", "First- and second-class."),
        ("It is speci\u2010\nfied.", "It is specified."),
        ("\x1b[32mZoë\x1b[0m is b\bbo\bol\bld\bd.", "Zoë is bold."),
    ],
)
def test_words_are_mended(text, expected):
    assert parts(text) == [expected]


def test_a_footnote_is_not_quoted_with_all_that_lies_before_it():
    document = Document("# Fees\n\nIt is 5.[^a]\n\n" + "It rained.\n\n" * 500 + "[^a]: Yearly.")
    start = document.text.index("Yearly")
    assert document.places.of(start, start + 6).sentence_start == start


def test_a_blank_line_after_every_line_is_no_paragraph_break():
    first = "The bridge over the river was designed by Margaret Hollingsworth and opened in May of that year to all."
    second = "It was closed again before the winter came because of the ice."
    text = "\n\n\n\n".join(textwrap.fill(paragraph, 50).replace("\n", "\n\n") for paragraph in (first, second))
    assert parts(text) == [first, second]


def test_pages_of_text_lose_their_footers_and_keep_their_sentences(reader):
    pages = [
        "It rained.\n\nThe old bridge was designed by Mar-",
        "garet Reed in spring.\n\nIt fell in 1911.",
        "It is gone.",
    ]
    text = "\f".join(f"Bridge notes\n\n{page}\n\n\nPage {number}\n" for number, page in enumerate(pages, 1))
    assert parts(text) == [
        "It rained.",
        "The old bridge was designed by Margaret Reed in spring.",
        "It fell in 1911.",
        "It is gone.",
    ]
    assert reader.answer("When did it fall?", text).page == 2


@pytest.mark.parametrize("table", TABLES)
def test_a_row_is_read_with_its_column_names(reader, table):
    assert parts(TABLES[table]) == PUMP_ROWS
    answers = reader.top_answers("What is the weight of the Osprey?", TABLES[table], k=20)
    assert answers[0].answer == "9 kg" and "Osprey" in answers[0].sentence
    assert not any(" is " in one.answer for one in answers)


def test_no_answer_takes_in_the_cell_beside_its_own(reader):
    answers = reader.top_answers("What is the flow of the Heron?", GRID, k=20)
    assert answers[0].answer in ("40", "l/min") and not any("|" in one.answer for one in answers)


def test_a_short_plain_text_is_its_own_prose_and_loads_no_parser():
    assert Document(CONTEXT).prose.text is CONTEXT
    code = "import sys, bidaf_keras; bidaf_keras.Reader.load().answer('Who?', 'Ann.\\n\\n' * 500); print(*sys.modules)"
    assert not PARSERS & set(python("-c", code).stdout.split())


def test_asking_a_text_file_loads_no_parser(tmp_path):
    (tmp_path / "a.txt").write_text(f"{CONTEXT}\n\nIt is red.\n")
    imported = python("-X", "importtime", "-m", "bidaf_keras", "ask", "When?", tmp_path / "a.txt").stderr
    modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "chardet" in modules and not PARSERS & modules


def test_a_text_with_millions_of_lines_is_read_as_it_is():
    text = "a\n" * (MAX_ELEMENTS + 1)
    assert Document(text).prose.text is text


MARKS = ["\n", "\n\n", "\n# ", "\n> ", "\n- ", "\n  ", "\f", "-\n", "**", "`", "](a)", "[", "<b>", "&amp;", "\\", "|"]
MARKS += ["\n|-|-|\n", "\n+--+--+\n", "\n==  ==\n", "\n```\n", "\xad", "ﬁ", "\b", "\x1b[0m", "?", ":\n\n$ ", " -a  "]
MARKS += ["word", "It is ", "1. ", "/usr/x", "http://a.b", '"a b"', ". "]
MARKS += [
    "☐ ",
    "☒",
    "[ ] ",
    "[^1]",
    "\n[^1]: ",
    "~~",
    "<sup>",
    "</sup>",
    " .... 3\n",
    "\n.. data:: ",
    "::\n\n  ",
    ":a: ",
]
marked_text = st.lists(st.sampled_from(MARKS) | st.sampled_from(MARKS) | any_text, max_size=40).map("".join)


@settings(max_examples=150)
@given(marked_text, st.sampled_from(["What is the word?", "Is it a word?", "How do I run it?"]))
def test_answers_are_spans_of_any_marked_up_text(reader, text, question):
    assume(not is_blank(text))
    document = Document(text)
    for one in reader.top_answers(question, document, k=3):
        assert one.answer.strip() and text[one.start : one.end] == one.answer
        assert text.startswith(one.sentence, one.sentence_start) and one.answer in one.sentence
        assert document.places.as_prose(one.start, one.end)[1].strip()


SLOW_SHAPES = [
    "`",
    "` `` ",
    "[",
    "[a](",
    "![",
    "*a ",
    "**a_",
    "<a ",
    "<!--",
    "> ",
    "- ",
    "> ```\na\n",
    "[\n",
    "a-\n",
    " ",
]
SLOW_SHAPES += [
    "~~~ ",
    "-",
    "| ",
    "|-|\n",
    "a|b\n",
    "== ",
    "-a ",
    "-a\n",
    "\f",
    "a\f",
    "1.",
    ". ",
    ".",
    "a/",
    '"a ',
    "\b",
]
SLOW_SHAPES += ["☐ a ", "[^a]", "\n[^a]: [^a]", "<sup>", "<s>a", "a ....", "\n.. a::", "\n.. a:: b\n ", "a::\n\n "]
SLOW_SHAPES += ["a\n\n", "# a\n", "a?\n\n", "a:\n\n$ b\n\n", "\n", "\t", "a.", "&#"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_preparing_takes_linear_time(tmp_path, name):
    def prepare(text):
        Collection([saved(tmp_path / name, text)])

    def is_linear(shape):
        small, large = (
            seconds(f"x\n\n~~~{shape * (size // len(shape))}!\nx\n{shape * (size // len(shape))}x")
            for size in (1500, 9000)
        )
        return large < 15 * small + 0.05

    def seconds(text):
        # timeit pauses the garbage collector, whose full pass takes half a second once TensorFlow is loaded.
        return timeit.timeit(lambda: prepare(text), timer=time.process_time, number=1)

    seconds("# Loads *the* parsers.")
    # A busy machine may spoil one timing, but quadratic work spoils all three.
    assert not [shape for shape in SLOW_SHAPES if not any(is_linear(shape) for _ in range(3))]
