"""F1 on SQuAD's articles when they are saved in each format. Needs the `test` extra, and groff with gropdf."""

import argparse
import html
import subprocess
import tempfile
import zipfile
from collections.abc import Callable
from email.message import EmailMessage
from pathlib import Path

import docx
import matplotlib
import numpy as np
import pptx
from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics, ttfonts

from benchmarks import question_sets
from bidaf_keras import Document, Reader
from bidaf_keras.answering.calibration import articles
from bidaf_keras.data.scoring import score_answer


def as_text(path: Path, title: str, paragraphs: list[str]) -> None:
    """With the title as a heading, as in every other format, since the ranking reads headings."""
    path.write_text("\n\n".join([f"{title}\n{'=' * len(title)}", *paragraphs]), "utf-8")


def with_groff(path: Path, title: str, paragraphs: list[str]) -> None:
    """Justified and hyphenated, with ligatures, a running header and a footer. Its fonts lack some letters."""
    escapes = str.maketrans({"\\": r"\e", "'": r"\(aq", "`": r"\(ga", "\n": " "})
    lines = [f".ds LH {title}", ".ds CH", ".ds LF Collected articles", ".ds RF Page %", ".nr HY 1", ".nr LL 5i"]
    lines += [".TL", title, *(f".PP\n\\&{text.translate(escapes).strip()}" for text in paragraphs)]
    command = ["groff", "-Kutf8", "-ms", "-Tpdf"]
    path.write_bytes(subprocess.run(command, input="\n".join(lines).encode(), capture_output=True, check=True).stdout)


def with_reportlab(path: Path, title: str, paragraphs: list[str]) -> None:
    """Two columns, ragged on the right, with page numbers."""
    pdfmetrics.registerFont(ttfonts.TTFont("Sans", Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")))
    body = ParagraphStyle("body", fontName="Sans", fontSize=9, leading=12, spaceAfter=6)
    heading = ParagraphStyle("heading", body, fontSize=16, leading=20)
    columns = [platypus.Frame(left, 60, 245, 720) for left in (45, 305)]
    page = platypus.PageTemplate(frames=columns, onPage=lambda canvas, pdf: canvas.drawString(295, 30, str(pdf.page)))
    story = [platypus.Paragraph(html.escape(text), body) for text in paragraphs]
    pdf = platypus.BaseDocTemplate(str(path), pagesize=A4, pageTemplates=[page])
    pdf.build([platypus.Paragraph(html.escape(title), heading), *story])


def as_word(path: Path, title: str, paragraphs: list[str]) -> None:
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "Collected articles"
    document.add_heading(title)
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(str(path))


def as_html(path: Path, title: str, paragraphs: list[str]) -> None:
    """With entities, links, navigation and a script."""
    body = "".join(f"<p>{html.escape(text)}</p>\n" for text in paragraphs).replace(" of ", ' <a href="/of">of</a> ')
    page = (
        f"<!doctype html><title>{title}</title><script>var year = 1999;</script>"
        f'<nav><a href="/">Home</a></nav><h1>{html.escape(title)}</h1>{body}<footer>Collected articles</footer>'
    )
    path.write_text(page, "ascii", "xmlcharrefreplace")


def as_slides(path: Path, title: str, paragraphs: list[str]) -> None:
    """A title slide, and then a slide for every two paragraphs, with the second in its notes."""
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = title
    for start in range(0, len(paragraphs), 2):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.placeholders[1].text = paragraphs[start]
        slide.notes_slide.notes_text_frame.text = "".join(paragraphs[start + 1 : start + 2])
    deck.save(str(path))


def as_opendocument(path: Path, title: str, paragraphs: list[str]) -> None:
    names = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text"))
    body = "".join(f"<text:p>{html.escape(text)}</text:p>" for text in paragraphs)
    body = f'<office:text><text:h text:outline-level="1">{html.escape(title)}</text:h>{body}</office:text>'
    content = f"<office:document-content {names}><office:body>{body}</office:body></office:document-content>"
    _write_zip(path, {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def as_epub(path: Path, title: str, paragraphs: list[str]) -> None:
    """A page for every ten paragraphs."""
    blocks = [f"<h1>{html.escape(title)}</h1>", *(f"<p>{html.escape(text)}</p>" for text in paragraphs)]
    pages = {
        f"page{start}.xhtml": f"<html><head><title/></head><body>{''.join(blocks[start : start + 10])}</body></html>"
        for start in range(0, len(blocks), 10)
    }
    items = "".join(f'<item id="{name}" href="{name}" media-type="application/xhtml+xml"/>' for name in pages)
    spine = "".join(f'<itemref idref="{name}"/>' for name in pages)
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
    }
    _write_zip(path, book | pages)


def _write_zip(path: Path, members: dict[str, str]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def as_mail(path: Path, title: str, paragraphs: list[str]) -> None:
    """In quoted-printable, which wraps every line."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "articles@example.org", "reader@example.org", title
    message.set_content("\n\n".join(paragraphs), cte="quoted-printable")
    path.write_bytes(bytes(message))


def as_mailbox(path: Path, title: str, paragraphs: list[str]) -> None:
    """One message, with the article attached as a Word file."""
    as_word(path, title, paragraphs)
    message = EmailMessage()
    message["From"], message["Subject"] = "articles@example.org", "An article"
    message.set_content("It is attached.")
    message.add_attachment(path.read_bytes(), "application", "octet-stream", filename="article.docx")
    path.write_bytes(message.as_bytes(unixfrom=True))


WRITERS: dict[str, Callable[[Path, str, list[str]], None]] = {
    "plain.txt": as_text,
    "groff.pdf": with_groff,
    "reportlab.pdf": with_reportlab,
    "word.docx": as_word,
    "page.html": as_html,
    "slides.pptx": as_slides,
    "text.odt": as_opendocument,
    "book.epub": as_epub,
    "message.eml": as_mail,
    "attached.mbox": as_mailbox,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--model", default="bundled")
    arguments = parser.parse_args()
    reader, examples = Reader.load(arguments.model), question_sets.squad(arguments.data).held_out
    asked = examples[::6]
    print(f"{len(asked):,} questions\n\n| File | EM | F1 |")
    with tempfile.TemporaryDirectory() as folder:
        for name, write in WRITERS.items():
            documents = {}
            for title, paragraphs in articles(examples).items():
                write(Path(folder, name), title.replace("_", " "), paragraphs)
                documents[title] = Document.from_file(Path(folder, name))
            answers = reader.answer_many((example.question, documents[example.title]) for example in asked)
            scores = [score_answer(one.answer, example) for one, example in zip(answers, asked, strict=True)]
            exact, f1 = 100 * np.mean(scores, axis=0)
            print(f"| {name} | {exact:.1f} | {f1:.1f} |", flush=True)


if __name__ == "__main__":
    main()
