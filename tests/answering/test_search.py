import pytest

from bidaf_keras import BiDAFError, Collection, Document
from tests.helpers import CONTEXT, QUESTION

MANUAL = (
    f"# Coast\n\n## Birds\n\nGulls nest on the cliffs.\n\n## Lights\n\n😀 {CONTEXT}\n\n## Boats\n\nThe ferry is red."
)


def test_the_best_passage_comes_first_with_its_place_and_answer(reader):
    texts = Collection(["The mill grinds oats.", Document(MANUAL, "coast.md"), "The yard was built in 1967."])
    results = reader.search(QUESTION, texts, k=3)
    best = results[0]
    assert (best.source, best.document, best.heading, best.answer.answer) == ("coast.md", 1, "Lights", "1874")
    assert CONTEXT in best.text and len(results) == 3
    assert all(texts.documents[one.document].text[one.start : one.end] == one.text for one in results)
    scores = [one.score for one in results]
    assert scores == sorted(scores, reverse=True) and 0 < sum(scores) <= 1.000001


@pytest.mark.parametrize(("k", "count"), [(1, 1), (15, 15), (40, 20)])
def test_there_are_k_different_passages_or_all(reader, k, count):
    texts = [f"The mill at Kirk opened in {1900 + year}." for year in range(20)]
    assert len({one.document for one in reader.search("When did the mill open?", texts, k)}) == count


def test_a_short_text_is_one_passage(reader):
    assert [one.text for one in reader.search(QUESTION, CONTEXT)] == [CONTEXT]
    with pytest.raises(BiDAFError, match="k must be at least 1"):
        reader.search(QUESTION, CONTEXT, k=0)
