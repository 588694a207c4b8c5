import re
from html.parser import HTMLParser

import numpy as np

from bidaf_keras import Document
from bidaf_keras.answering.explanation import render_explanation
from bidaf_keras.text.tokens import tokenize
from tests.helpers import CONTEXT, QUESTION


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_page_marks_the_answer_and_shows_the_attention(reader):
    html = render_explanation(reader, QUESTION, CONTEXT)
    assert "built in <mark>1874</mark> from" in html
    cells = [float(attributes["title"][:-1]) for tag, attributes in Page(html).elements if tag == "td" and attributes]
    assert Page(html.partition("All values")[2]).text.count("%") == len(cells) + 3 * len(tokenize(CONTEXT)[0])
    question, context = tokenize(QUESTION)[0], tokenize(CONTEXT)[0]
    attention = np.reshape(cells, (len(question), len(context)))
    np.testing.assert_allclose(attention.sum(axis=0), 100, atol=0.5)
    assert attention[:, context.index("lighthouse")].argmax() == question.index("lighthouse")


def test_users_text_stays_text(reader):
    markup = '</title><script>alert("x")</script><img src=x> {{ 7 * 7 }} &amp;'
    page = Page(render_explanation(reader, f"When? {markup}", Document(f"In 1874 {markup} it was.", markup)))
    assert not [tag for tag, attributes in page.elements if tag == "script" or {"src", "href"} & attributes.keys()]
    assert f"When? {markup}" in page.text and f"In 1874 {markup} it was." in page.text


def test_the_page_shows_a_row_under_its_header_and_where_it_stands(reader):
    table = "# Pumps\n\n| Pump | Weight |\n|---|---|\n| Heron | 6 kg |\n| Osprey | 9 kg |"
    html = render_explanation(reader, "What is the weight of the Osprey?", table)
    assert re.search(r">Weight</th>.*>Osprey</td><td [^>]*><mark>9 kg</mark></td>", html, re.DOTALL)
    assert "under <bdi>Pumps</bdi>" in html


def test_the_passage_is_the_documents_own_text(reader):
    text = f"Suite 12<br>34 is **ours**.\n{CONTEXT}"
    assert text in Page(render_explanation(reader, QUESTION, text)).text
