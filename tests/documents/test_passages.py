"""Sentences, splitting and passages, without the model."""

import numpy as np
import pytest

from bidaf_keras import Document
from bidaf_keras.documents.literals import name_spans, url_spans
from bidaf_keras.documents.prose import Part
from bidaf_keras.documents.sentences import sentence_around, sentence_ends
from bidaf_keras.documents.splitting import split_passages
from bidaf_keras.formats.layout import Kind, one_line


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


KILN = "# Kiln\n\nIt is red.\n\n## The `--dry-run` option\n\nIt fires nothing. It only *prints* the plan.\n"


def answerable(passage):
    """The document's text at each token that an answer may hold."""
    return [passage.document.text[start:end] for start, end in passage.bounds[passage.segments >= 0]]


def test_with_headings_a_passage_follows_its_page_and_heading():
    passages = Document(KILN, "docs/kiln_user-guide.md").passages
    plain, passage = passages.passage(1), passages.passage(1, headings=True)
    line, body = passage.content.text.split("\n", 1)
    assert (one_line(line), body) == ("kiln user guide > The --dry-run option", plain.content.text)
    assert answerable(passage) == ["The", *["--dry-run"] * 5, "option", *answerable(plain)]
    assert passage.content.tokens[passage.body_start :] == plain.content.tokens
    [of_heading] = set(passage.segments[4 : passage.body_start])
    assert of_heading not in passage.segments[passage.body_start :]
    assert passages.words_of_tokens(1, passage).tolist() == passages.words_of_tokens(1, plain).tolist()


@pytest.mark.parametrize(
    ("text", "source", "read", "answers"),
    [
        ("It is red.", None, "It is red.", "It is red ."),
        ("It is red.", "a/kiln.txt.gz", "kiln\nIt is red.", "It is red ."),
        ("It is red.", "\u200b", "\u200b\nIt is red.", "It is red ."),
        ("# Lid\n\nIt is red.", None, "Lid\nIt is red.", "Lid It is red ."),
        ("# Lid\n\nIt is red.", "kiln", "kiln > Lid\nIt is red.", "Lid It is red ."),
        ("Read on.\n\n# Lid\n\nIt is red.", "kiln", "kiln\nRead on.\n\nLid\n\nIt is red.", "Read on . Lid It is red ."),
    ],
)
def test_the_line_leaves_out_what_a_short_text_lacks(text, source, read, answers):
    passage = Document(text, source).passages.whole(headings=True)
    assert (passage.content.text, answerable(passage)) == (read, answers.split())
