"""Makers of small files in each format. The texts are invented."""

import io
import mailbox
import zipfile
from email.message import EmailMessage

import openpyxl
import pptx

from tests.documents.helpers import parts, saved

_WORD = " ".join(
    f'xmlns:{prefix}="http://schemas.{address}"'
    for prefix, address in {
        "w": "openxmlformats.org/wordprocessingml/2006/main",
        "m": "openxmlformats.org/officeDocument/2006/math",
        "mc": "openxmlformats.org/markup-compatibility/2006",
        "c": "openxmlformats.org/drawingml/2006/chart",
    }.items()
)
_OPEN_DOCUMENT = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "office": "office",
        "text": "text",
        "table": "table",
        "style": "style",
        "draw": "drawing",
        "presentation": "presentation",
        "svg": "svg-compatible",
        "fo": "xsl-fo-compatible",
    }.items()
)


def read(tmp_path, name, content):
    """The parts of a file's prose."""
    return parts(saved(tmp_path / name, content))


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def run(words, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def paragraph(*content, properties=""):
    """Of runs, or of plain words."""
    runs = "".join(one if one.startswith("<") else run(one) for one in content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def word(body, **other_parts):
    members = {f"word/{name}.xml": f"<w:{name} {_WORD}>{xml}</w:{name}>" for name, xml in other_parts.items()}
    document = f"<w:document {_WORD}><w:body>{body}</w:body></w:document>"
    return zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": document} | members)


def open_document(body, kind="text", styles="", **members):
    content = (
        f"<office:document-content {_OPEN_DOCUMENT}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content} | members)


def open_table(rows, name="Pumps"):
    cells = [[f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in row] for row in rows]
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in cells)
    return f'<table:table table:name="{name}">{body}</table:table>'


def epub(*pages, **members):
    """The archive holds the pages in the reverse of their order."""
    numbers = range(len(pages))
    items = "".join(f'<item id="p{n}" href="page%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="p{n}"/>' for n in numbers)
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b/b.opf"/></rootfiles></container>',
            "b/b.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        }
        | {f"b/page {n}.xhtml": f"<html><head><title/></head><body>{pages[n]}</body></html>" for n in numbers[::-1]}
        | members
    )


def workbook(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    book.active.title = "Pumps"
    for row in rows:
        book.active.append(row)
    change(book.active)
    return as_bytes(book)


def slides(*titles_and_bodies, change=lambda slides: None):
    deck = pptx.Presentation()
    for title, body in titles_and_bodies:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    change(deck.slides)
    return as_bytes(deck)


def as_bytes(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def message(subject, body, **settings):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Ann <ann@example.org>", subject
    mail.set_content(body, **settings)
    return mail


def mbox(path, *messages):
    box = mailbox.mbox(path)
    for one in messages:
        box.add(one)
    box.close()
    return path.read_bytes()
