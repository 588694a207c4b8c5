"""Ranking, without the model."""

import numpy as np
import pytest

from bidaf_keras import Document
from bidaf_keras.retrieval.retriever import Retriever
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.text import lexicon
from bidaf_keras.text.stems import stem_words
from bidaf_keras.text.tokens import Tokenized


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
