"""Sentences, splitting and ranking, without the model."""

import numpy as np
import pytest

from bidaf_keras import Document
from bidaf_keras.documents.collection import index_of
from bidaf_keras.documents.layout import Kind
from bidaf_keras.documents.literals import name_spans, url_spans
from bidaf_keras.documents.prose import Part
from bidaf_keras.documents.ranking import rank
from bidaf_keras.documents.sentences import sentence_around, sentence_ends
from bidaf_keras.documents.spelling import corrected
from bidaf_keras.documents.splitting import split_passages
from bidaf_keras.documents.words import search_stem
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.text import lexicon
from bidaf_keras.text.tokens import Tokenized


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rose.", " It fell!", " Why?", " Nobody knows"],
        ["Dr. J. Reed et al. saw it, e.g. in Fig. 2.", " It was 2.5 m"],
        ['He said "go."', " She went"],
        ["It is wrapped\nhere\n\n", "and ends\r\n \r", "\nso"],
        ["燈塔很高。", "它很舊"],
    ],
)
def test_sentence_ends(sentences):
    assert list(sentence_ends("".join(sentences))) == np.cumsum(list(map(len, sentences)))[:-1].tolist()


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("It is very old. It was built in 1874. It is tall.", "1874", "It was built in 1874."),
        ("Is it safe?\n\nYes. It has a fuse. It is red.", "Yes", "Yes. It has a fuse."),
        ("Is it safe?\n\nYes.\n\nIs it red?", "Yes", "Is it safe?\n\nYes."),
        ("Yes.", "Yes", "Yes."),
    ],
)
def test_the_sentence_is_enough_to_judge_by(text, word, expected):
    assert text[slice(*sentence_around(text, text.index(word), text.index(word) + len(word)))] == expected


def test_an_endless_sentence_is_cut_between_words():
    first, last = sentence_around("word " * 1000, 2500, 2504)
    assert 700 < last - first <= 804 and (first % 5, last % 5) == (0, 4)


def test_addresses_paths_and_options_are_found_whole():
    text = (
        'See (https://a.org/b_(c)). Put --dry-run in ~/.kilnrc or /etc/kiln.conf. Use "kiln on" and/or grep(1), l/min.'
    )
    found = {text[start:end] for start, end in url_spans(text) + name_spans(text)}
    assert found == {"https://a.org/b_(c)", "--dry-run", "~/.kilnrc", "/etc/kiln.conf", "kiln on", "grep(1)"}


def laid_end_to_end(*parts):
    """Parts from (tokens, kind, level), or from a paragraph's tokens."""
    parts = [part if isinstance(part, tuple) else (part, Kind.PARAGRAPH, 0) for part in parts]
    ends = np.cumsum([part[0] for part in parts]).tolist()
    return [Part(end - length, end, *rest) for end, (length, *rest) in zip(ends, parts, strict=True)]


def test_short_paragraphs_join_within_their_section_and_know_their_headings():
    parts = laid_end_to_end((2, Kind.HEADING, 1), 40, 40, 10, (3, Kind.HEADING, 2), 5, (1, Kind.HEADING, 2), 100)
    assert split_passages(parts, [])[:, :3].tolist() == [
        [[2, 82], [0, 2], [0, 0]],
        [[82, 92], [0, 2], [0, 0]],
        [[95, 100], [92, 95], [0, 2]],
        [[101, 201], [100, 101], [0, 2]],
    ]


def test_a_long_paragraph_becomes_overlapping_windows_of_whole_sentences():
    starts, ends = split_passages(laid_end_to_end(1000), list(range(25, 1000, 25)))[:, 0].T
    assert (starts[0], ends[-1]) == (0, 1000) and (starts[1:] < ends[:-1]).all()
    assert not (starts % 25).any() and not (ends % 25).any() and (ends - starts).max() < 170


def best(question, texts):
    index = index_of([Document(text) for text in texts])
    ranking = rank(corrected(Tokenized.of(question), index), index)
    return texts[index.first_passages.searchsorted(ranking.passages[ranking.scores.argmax()], side="right") - 1]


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
    index = index_of([Document("The warranty covers the house in Zagreb.")])
    assert corrected(Tokenized.of("Does the warrenty cover a horse in Zagerb?"), index).text == (
        "Does the warranty cover a horse in Zagreb?"
    )


@pytest.mark.parametrize("forms", ["file files filed", "run runs running", "copy copies copied", "class classes"])
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len(set(map(search_stem, forms.split()))) == 1


def test_the_vectors_are_those_of_the_bundled_table():
    stored, (mapped, _) = StoredModel.open("bundled").word_table(), lexicon._table()
    assert np.array_equal(stored.values, mapped.values) and np.array_equal(stored.scales, mapped.scales)
