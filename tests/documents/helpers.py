"""Views of a document's prose, and a maker of PDFs. The texts are invented and model-labelled."""

import io

from bidaf_keras import Document
from bidaf_keras.formats.layout import one_line

PUMPS = [["Pump", "Flow", "Weight"], ["Heron", "40 l/min", "6 kg"], ["Osprey", "65 l/min", "9 kg"]]
PUMP_ROWS = [
    "ROW Pump: Flow, Weight.",
    "ROW Heron: Flow is 40 l/min, Weight is 6 kg.",
    "ROW Osprey: Flow is 65 l/min, Weight is 9 kg.",
]


def parts(document):
    """Each part of the prose on one line, after its kind unless it is a paragraph."""
    prose = (Document(document) if isinstance(document, str) else document).prose
    lines = [f"{part.kind.name} {one_line(prose.text[part.start : part.end])}" for part in prose.parts]
    return [line.removeprefix("PARAGRAPH ") for line in lines]


def page_of(document, words):
    start = document.text.index(words)
    return document.places.of(start, start + len(words)).page


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Document.from_file(path)


def pdf(*pages, **settings):
    """A page is a list of (x, y, text) or (x, y, text, font, size), in points from the top left.

    It may also hold functions, which draw on the canvas.
    """
    from reportlab.pdfgen.canvas import Canvas

    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(600, 800), **settings)
    for page in pages:
        for item in page:
            if callable(item):
                item(canvas)
                continue
            x, y, text, *font = item
            canvas.setFont(*(font or ("Helvetica", 10)))
            canvas.drawString(x, 800 - y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def printed(text, top=100, left=60):
    return [(left, top + 12 * number, line) for number, line in enumerate(text.split("\n")) if line]
