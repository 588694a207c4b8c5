import re
import sys
import textwrap
from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bidaf_keras import BiDAFError, Document
from bidaf_keras.formats.layout import Kind
from bidaf_keras.formats.limits import MAX_DOCUMENT_CHARACTERS
from bidaf_keras.text.tokens import is_blank, token_offsets
from tests.helpers import CONTEXT, QUESTION, any_text, peak_megabytes, toy_examples

FILLER = [f"{one.context} It was painted in {1900 + number}." for number, one in enumerate(toy_examples(90))]
PARAGRAPHS = [*FILLER[:70], CONTEXT, *FILLER[70:]]
LAYOUTS = {
    "paragraphs": "\n\n".join(PARAGRAPHS),
    "crlf": "\r\n\r\n".join(PARAGRAPHS),
    "one line": " ".join(PARAGRAPHS),
    "wrapped": textwrap.fill(" ".join(PARAGRAPHS), 60),
    "no punctuation": " ".join(PARAGRAPHS).replace(".", ""),
}
MANUAL = """# Kiln manual

## Support

Report faults at https://example.org/kiln/faults?lang=en.

The fuse is rated at **13 amps**. See [the wiring guide](docs/wiring.md) for the `mains` lead.

| Part | Price |
|------|-------|
| Lid  | $40   |

Cleaning
--------

- Wipe the lid with vinegar
- Never use <b>wire wool</b>
"""


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_answer_deep_in_a_long_text(reader, layout):
    text = LAYOUTS[layout]
    answers = reader.top_answers(QUESTION, text, k=5)
    assert (answers[0].answer, answers[0].start) == ("1874", text.index("1874"))
    assert all(a.end <= b.start or b.end <= a.start for a, b in combinations(answers, 2))


def test_several_documents_name_their_source(reader):
    documents = [Document(LAYOUTS["paragraphs"].replace(CONTEXT, ""), "farm.txt"), Document(CONTEXT, "coast.txt")]
    answer = reader.answer(QUESTION, documents)
    assert (answer.answer, answer.source, answer.start) == ("1874", "coast.txt", 28)


def test_a_document_is_prepared_once(reader, monkeypatch):
    document = Document(LAYOUTS["paragraphs"])
    reader.answer("Where is the mill?", document)
    monkeypatch.delattr("bidaf_keras.documents.passages.split_passages")
    assert reader.answer(QUESTION, document).answer == "1874"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Where are faults reported?", "https://example.org/kiln/faults?lang=en"),
        ("What is the fuse rated at?", "13 amps"),
        ("What should the lid be wiped with?", "vinegar"),
    ],
)
def test_answers_in_markdown_are_prose(reader, question, expected):
    answers = reader.top_answers(question, MANUAL, k=100)
    assert answers[0].answer == expected
    for one in answers:
        assert not re.search(r"[#*|`<>\[\]]|--|\n\n|wiring\.md", one.answer)
        assert not re.search(r".(Support|Cleaning)|(Support|Cleaning).", one.answer, re.DOTALL)  # a heading is alone
        assert "example" not in one.answer or "https://example.org/kiln/faults?lang=en" in one.answer


def test_colour_codes_are_not_part_of_an_answer(reader):
    assert reader.answer("Who built it?", "\x1b[32mZoë\x1b[0m built it in 1932.").answer == "Zoë"


@pytest.mark.parametrize("heading", ["## {}", "{}\n-----", "{}"])
def test_a_heading_helps_to_choose_the_passage(reader, heading):
    rooms = ["Attic", "Cellar", "Garage", "Kitchen", "Library", "Pantry", "Stable", "Studio", "Vault", "Workshop"]
    sections = [
        f"{heading.format(room)}\n\n{' '.join(FILLER[:3])}\n\nThe door code is {4100 + number}. {FILLER[4]}"
        for number, room in enumerate(rooms)
    ]
    assert reader.answer("What is the door code of the vault?", "\n\n".join(sections)).answer == "4108"


@given(st.lists(any_text | st.sampled_from(["\n\n", "\n# ", ". ", "word " * 350, "\n---\n"])).map("".join))
def test_passages_and_headings_cover_every_token(text):
    assume(not is_blank(text))
    document = Document(text)
    headings = [part[:2] for part in document.prose.parts if part.kind is Kind.HEADING]
    bounds, offsets = np.array([*document.passages.split.bounds, *headings]), token_offsets(document.prose.text)
    inside = (bounds[:, None, 0] <= offsets[:, 0]) & (offsets[:, 1] <= bounds[:, None, 1])
    assert inside.any(axis=0).all()
    assert np.all((inside.sum(axis=1) >= 1) & (inside.sum(axis=1) <= 300))


def test_a_document_over_the_limit_is_refused():
    with pytest.raises(BiDAFError, match="the limit is 50,000,000"):
        Document("a" * (MAX_DOCUMENT_CHARACTERS + 1))


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's memory counter")
def test_five_megabytes_take_under_500():
    code = f"""
from bidaf_keras import Reader
text = " ".join(f"Crate {{n}} holds {{n % 53}} pears." for n in range(185_000)) + {CONTEXT!r}
assert len(text) > 5e6 and Reader.load().answer({QUESTION!r}, text).answer == "1874"
"""
    assert peak_megabytes(code) < 500
