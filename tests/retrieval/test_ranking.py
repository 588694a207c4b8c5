"""Ranking, without the model."""

import numpy as np
import pytest

from benchmarks.ranking_sets import Corpus
from bidaf_keras import Document
from bidaf_keras.retrieval.pages import is_changelog
from bidaf_keras.retrieval.retriever import Retriever
from bidaf_keras.retrieval.settings import SETTINGS
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.text import lexicon
from bidaf_keras.text.stems import stem_words
from bidaf_keras.text.tokens import Tokenized
from scripts import fit_ranking


def search(question, texts, k=10, **options):
    documents = [text if isinstance(text, Document) else Document(text) for text in texts]
    return Retriever(documents).search(Tokenized.of(question), k, **options)


def best(question, texts):
    return texts[search(question, texts).hits[0].passage.position]


@pytest.mark.parametrize(
    ("question", "texts"),
    [
        ("Where is the rare fuse?", ["The fuse is red.", "The fuse is old.", "The rare one is here."]),
        ("What does the car cost?", ["The tulip is a flower.", "The price of the vehicle is high."]),
        ("Who is running?", ["Ann sat down.", "Bo runs."]),
        ("Where is the lihgthouse?", ["The mill is here.", "The lighthouse is there."]),
        ("What does -a do?", ["Use -A for a lot.", "Use a -b.", "Use -a for all."]),
        ("Where is the red fuse?", ["The fuse box is not red.", "The red fuse is not boxed."]),
        (
            "How do I clean the lid?",
            ["How I clean the lid is a secret.", "1.1. How do I clean the lid?\n\n  With soap."],
        ),
        ("塔在哪里", ["河很长。", "塔在山上。"]),
    ],
    ids=["rarity", "other words", "endings", "typo", "option", "order", "heading", "Chinese"],
)
def test_the_right_passage_ranks_first(question, texts):
    assert best(question, texts) == texts[-1]


@pytest.mark.parametrize(("question", "text"), [("What?", "It is."), ("Who is it?", "?!"), ("the", "!")])
def test_ranking_needs_no_words(question, text):
    assert best(question, [text, text + " "]) == text


def test_only_unknown_words_are_corrected():
    results = search("Does the warrenty cover a horse in Zagerb?", ["The warranty covers the house.", "In Zagreb."])
    assert results.respelt == {"warrenty": "warranty", "zagerb": "zagreb"}


@pytest.mark.parametrize("forms", ["file files filed", "run runs running", "copy copies copied", "class classes"])
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len(set(stem_words(forms.split()))) == 1


def test_the_vectors_are_those_of_the_bundled_table():
    stored, (mapped, _) = StoredModel.open("bundled").word_table(), lexicon._table()
    assert np.array_equal(stored.values, mapped.values) and np.array_equal(stored.scales, mapped.scales)


def pages(**texts):
    return [Document(text, name.replace("__", "/") + ".md") for name, text in texts.items()]


@pytest.mark.parametrize(
    ("question", "documents"),
    [
        ("How hot does the kiln get?", pages(oven="It gets as hot as 250 C.", kiln="It gets as hot as 900 C.")),
        (
            "How hot does the kiln get?",
            pages(a="# Oven\n\n# Use\n\nIt gets to 250 C.", b="# Kiln\n\nIt is red.\n\n# Use\n\nIt gets to 900 C."),
        ),
        ("How do I remove a tree?", pages(a="Call it to remove a file.", b="Call rmtree to remove a file.")),
        (
            "How do I rename a shelf?",
            pages(RelNotes__a="In 2.1 you can rename a shelf.", b="Press F2, and then you can rename that shelf."),
        ),
        (
            "In which version can I rename a shelf?",
            pages(b="Press F2, and then you can rename that shelf.", RelNotes__a="In 2.1 you can rename a shelf."),
        ),
        (
            "When was the town founded?",
            pages(b="It is said that the town was founded by monks.", history="The town was founded in 1204."),
        ),
        (
            "Where is the fuse?",
            pages(
                a="Door, fan, filter, fuse, glaze, hinge, lid, plug, probe, relay, shelf, switch, timer, vent, wheel",
                b="If it does not get warm, you have to look at a fuse that sits in a box on its back, by a red plug.",
            ),
        ),
    ],
    ids=["file name", "title", "part of a name", "changelog", "about versions", "no changelog", "index"],
)
def test_the_right_page_ranks_first(question, documents):
    assert best(question, documents) is documents[-1]


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("CHANGELOG.md", "In 1.2 it got a lid.", True),
        ("whatsnew/3.1.html", "It got a lid.", True),
        ("notes.md", "# Release notes\n\nIn 1.2 it got a lid.", True),
        ("history.md", "It was founded in 1204.", False),
        ("rewriting-history.md", "See 1.2.", False),
        ("news/kiln/manual.md", "See 1.2.", False),
    ],
)
def test_a_changelog_is_known_by_its_name_and_a_version(source, text, expected):
    assert is_changelog(Document(text, source)) == expected


LID = "The lid of the kiln is made of steel, and it must be wiped with vinegar after each of the first 12 firings."


def test_a_page_in_two_formats_counts_once_and_the_rendered_one_is_read():
    source = Document(LID.replace("vinegar", "term vinegar"), "doc/_sources/care.rst.txt")
    [hit] = search("What is the lid wiped with?", [source, Document(LID, "doc/care.html")]).hits
    [copy] = hit.copies
    assert (hit.passage.position, copy.position, copy.document) == (1, 0, source)
    assert source.text[copy.start : copy.end] == source.text


def test_the_same_text_counts_once_in_any_file():
    [hit] = search("What is the lid wiped with?", [LID, LID, LID.replace(", ", ",\n")]).hits
    assert [copy.position for copy in hit.copies] == [1, 2]


@pytest.mark.parametrize(
    "documents",
    [
        [Document(LID, "care.html"), Document(LID.replace("12", "20"), "care.txt")],
        [Document(LID, "old.txt"), Document(LID.replace("vinegar", "soap"), "new.txt")],
        [Document(LID, "care"), Document(LID.replace("vinegar", "soap"), "care")],
        [Document(LID), Document(LID.replace("12", "-12"))],
        [Document(f"# Heron\n\n{LID}"), Document(f"# Osprey\n\n{LID}")],
    ],
    ids=["a number", "a word", "one source", "a sign", "the heading"],
)
def test_passages_that_differ_in_a_fact_are_no_copies(documents):
    assert len(search("What is the lid wiped with?", documents).hits) == 2


MILLS = [f"The mill in town {number % 90} opened {'again ' * (number % 7)}in {1900 + number}." for number in range(150)]


def test_fewer_hits_are_the_first_of_more_and_spares_change_none():
    def found(k, **options):
        return [(hit.passage.position, round(hit.score, 4)) for hit in search("mill 7", MILLS, k, **options).hits]

    assert found(5) == found(30)[:5] == found(5, documents=100)
    assert len(found(100)) == 100
    assert found(30, margin=0.5) == [hit for hit in found(30) if hit[1] >= found(1)[0][1] - 0.5]


def test_a_token_has_the_match_of_its_sentence():
    texts = [Document("# Care\n\nIt is red. Wipe the lid.", "kiln.md"), "The door is blue."]
    hit = search("Which lid?", texts, headings=True).hits[0]
    matched = [token for token, match in zip(hit.passage.content.tokens, hit.sentence_match, strict=True) if match]
    assert matched == ["kiln", ">", "Care", "Wipe", "the", "lid", "."]


def test_the_fit_scores_as_the_ranking_does():
    question, documents = "When did Mill 7 open again?", [Document(text) for text in MILLS]
    [listed] = fit_ranking.short_lists([Corpus("folders", documents, [(question, {(7, 0)})])])
    weights = {**SETTINGS.term_weights, **SETTINGS.second_stage}
    scores, _ = fit_ranking.scores_and_slopes(listed, np.array([weights[name] for name in fit_ranking._NAMES]))
    expected = [hit.score for hit in search(question, documents, 30).hits]
    assert np.sort(scores)[::-1][:30] == pytest.approx(expected, abs=1e-4)
