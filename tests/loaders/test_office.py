"""PowerPoint, OpenDocument, and what all office files have in common."""

import pytest

from bidaf_keras import BiDAFError, Collection
from bidaf_keras.formats.limits import MAX_XML_BYTES
from tests.documents.helpers import page_of, parts, saved
from tests.loaders.makers import epub, open_document, read, slides, workbook, zipped

STYLES = "".join(
    f'<style:style style:name="{name}"><style:text-properties {setting}/></style:style>'
    for name, setting in {
        "up": 'style:text-position="super 58%"',
        "struck": 'style:text-line-through-style="solid"',
        "gone": 'text:display="none"',
    }.items()
)
STYLES += (
    '<text:list-style style:name="L"><text:list-level-style-number style:num-format="1" style:num-suffix="."/>'
    '<text:list-level-style-number style:num-format="a" text:display-levels="2"/></text:list-style>'
)


def test_slides_are_pages(tmp_path):
    def change(deck):
        deck[0].notes_slide.notes_text_frame.text = "Mention the tide."
        deck[1].element.set("show", "0")
        paragraph = deck[2].placeholders[1].text_frame.paragraphs[0]
        for words, attribute, value in [("6", "baseline", "30000"), (" or 7", "strike", "sngStrike")]:
            run = paragraph.add_run()
            run.text = words
            run.font._element.set(attribute, value)
        deck[2].shapes.add_group_shape().shapes.add_textbox(0, 0, 900, 900).text = "Grouped."
        deck[2].shapes.add_textbox(-5000, 0, 900, 900).text = "Off the slide."

    deck = slides(("Fees", "It is 5.\nPay now."), ("Hidden", "Unseen."), ("Relay", "it lasts 10"), change=change)
    document = saved(tmp_path / "a.pptx", deck)
    assert parts(document) == [
        *("HEADING Fees", "It is 5.", "Pay now.", "Mention the tide."),
        *("HEADING Relay", "it lasts 10⁶", "Grouped."),
    ]
    assert [page_of(document, words) for words in ("tide", "lasts")] == [1, 3]


def test_an_opendocument_text(tmp_path):
    def span(style, words):
        return f'<text:span text:style-name="{style}">{words}</text:span>'

    note = "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Or 9.</text:p>"
    inner = "<text:list><text:list-item><text:p>Cash.</text:p></text:list-item></text:list>"
    body = (
        "<text:tracked-changes><text:p>Deleted.</text:p></text:tracked-changes>"
        '<text:h text:outline-level="1">Fees</text:h>'
        f"<text:p>It is {span('struck', '3')}{span('gone', '4')}10{span('up', '6')}{note}</text:note-body></text:note>"
        "<text:s/>a<text:tab/>day.<office:annotation><text:p>A comment.</text:p></office:annotation></text:p>"
        "<text:soft-page-break/>"
        f'<text:list text:style-name="L"><text:list-item><text:p>Pay.</text:p>{inner}</text:list-item>'
        "<text:list-item><text:p>Go.</text:p></text:list-item></text:list>"
    )
    document = saved(tmp_path / "a.odt", open_document(body, styles=STYLES))
    assert parts(document) == [
        "HEADING Fees",
        "It is 10⁶ (Or 9.) a day.",
        "ITEM 1. Pay.",
        "ITEM 1.a Cash.",
        "ITEM 2. Go.",
    ]
    assert page_of(document, "Cash") == 2


def test_an_opendocument_presentation(tmp_path):
    def frame(role, words):
        box = f"<draw:text-box><text:p>{words}</text:p></draw:text-box>"
        return f'<draw:frame presentation:class="{role}">{box}</draw:frame>'

    notes = f"<presentation:notes>{frame('notes', 'Be brief.')}</presentation:notes>"
    frames = frame("outline", "It is 5.") + frame("title", "Fees") + frame("footer", "Acme")
    body = f"<draw:page/><draw:page>{frames}{notes}</draw:page>"
    document = saved(tmp_path / "a.odp", open_document(body, "presentation"))
    assert parts(document) == ["HEADING Fees", "It is 5.", "Be brief."] and page_of(document, "brief") == 2


def test_a_shape_beside_an_opendocument_slide_is_not_read(tmp_path):
    layout = '<style:page-layout-properties fo:page-width="10in"/>'
    styles = f'<style:page-layout style:name="wide">{layout}</style:page-layout>'
    styles += '<style:master-page style:name="plain" style:page-layout-name="wide"/>'
    shapes = "".join(
        f'<draw:rect svg:x="{x}cm" svg:width="4cm"><text:p>At {x}.</text:p></draw:rect>' for x in (-5, -3, 25, 26)
    )
    body = f'<draw:page draw:master-page-name="plain">{shapes}</draw:page>'
    assert read(tmp_path, "a.odp", open_document(body, "presentation", styles)) == ["At -3.", "At 25."]


def test_the_content_decides_between_office_formats(tmp_path):
    assert read(tmp_path, "misnamed.doc", slides(("Fees", "It is 5."))) == ["HEADING Fees", "It is 5."]


REPEATED = (
    '<table:table><table:table-row table:number-rows-repeated="99999"><table:table-cell '
    'table:number-columns-repeated="9999"><text:p>a</text:p></table:table-cell></table:table-row></table:table>'
)
REFUSED = {
    "a.doc": (
        lambda: b"\xd0\xcf\x11\xe0" + bytes(600),
        "is in Word's old format, which cannot be read. Save it as .docx",
    ),
    "text.doc": (lambda: b"Plain words.", "is in Word's old format"),
    "a.ppt": (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "is in PowerPoint's old format"),
    "a.rtf": (lambda: b"{\\rtf1 Hello}", "is an RTF document"),
    "a.msg": (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "is an Outlook message"),
    "text.xlsx": (lambda: b"Plain words.", "is not an Excel workbook"),
    "cut.pptx": (lambda: slides(("a", "b"))[:9000], "damaged"),
    "cut.xlsx": (lambda: workbook([["a"]])[:-50], "damaged"),
    "empty.xlsx": (lambda: zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""}), "is damaged"),
    "huge.epub": (lambda: epub(" " * MAX_XML_BYTES), "limit of 40 MB"),
    "huge.pptx": (lambda: zipped({"[Content_Types].xml": " " * MAX_XML_BYTES, "ppt/presentation.xml": " "}), "40 MB"),
    "repeated.ods": (lambda: open_document(REPEATED, "spreadsheet"), "limit of 2,000,000"),
    "deep.odt": (lambda: open_document("<text:section>" * 300 + "</text:section>" * 300), "deeper"),
    "locked.odt": (
        lambda: open_document("", **{"META-INF/manifest.xml": "<m><encryption-data/></m>"}),
        "locked with a password",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unreadable_file_is_refused_with_the_cause(tmp_path, name):
    make, cause = REFUSED[name]
    with pytest.raises(BiDAFError, match=f"{name} .*{cause}"):
        saved(tmp_path / name, make())


def test_a_folder_says_what_to_save_an_old_file_as(tmp_path):
    (tmp_path / "old.doc").write_text("Words.")
    (tmp_path / "new.csv").write_text("Tea,4")
    collection = Collection.from_paths(tmp_path)
    assert len(collection) == 1 and "Save it as .docx" in collection.skipped[str(tmp_path / "old.doc")]


def test_the_symbol_font_is_read_as_it_is_drawn(tmp_path):
    def change(deck):
        for words, font in (("m", "Symbol"), ("g.", "Arial")):
            run = deck[0].placeholders[1].text_frame.paragraphs[0].add_run()
            run.text, run.font.name = words, font

    assert read(tmp_path, "a.pptx", slides(("Dose", "Take 5 "), change=change))[1:] == ["Take 5 μg."]
    style = '<style:style style:name="S"><style:text-properties style:font-name="Symbol"/></style:style>'
    body = '<text:p>Take 5 <text:span text:style-name="S">m</text:span>g.</text:p>'
    assert read(tmp_path, "a.odt", open_document(body, styles=style)) == ["Take 5 μg."]
