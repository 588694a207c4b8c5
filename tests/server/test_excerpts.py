from hypothesis import given, settings

from bidaf_keras.server.excerpts import excerpt
from tests.helpers import QUESTION, any_text


def excerpts(reader, text, k=1):
    return [list(excerpt(one).values()) for one in reader.finder.find(QUESTION, text, k)]


def test_it_is_the_answers_paragraph_without_markup(reader):
    text = "# Coast\n\nGulls nest here.\n\n😀 The [lighthouse](lights.md) was built in **1874**.\n\nIt is white."
    assert excerpts(reader, text) == [["😀 The lighthouse was built in ", "1874", "."]]


def test_a_long_paragraph_is_cut_between_words(reader):
    filler = "Gulls nest there. " * 30
    [[before, marked, after]] = excerpts(reader, f"{filler}The lighthouse was built in 1874. {filler}")
    assert marked == "1874" and len(before + after) < 500
    assert (before[0], after[-1]) == ("…", "…") and {before.split()[1], after.split()[-2]} <= set(filler.split())


@settings(max_examples=60)
@given(any_text)
def test_every_answer_has_words_to_mark(reader, text):
    assert all(marked for _, marked, _ in excerpts(reader, f"Built {text}", k=3))
