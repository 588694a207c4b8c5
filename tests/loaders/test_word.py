import pytest

from tests.loaders.makers import paragraph, read, run, word

RAISED, LOWERED = (f'<w:vertAlign w:val="{where}script"/>' for where in ("super", "sub"))
SYMBOL, SHIFTED = '<w:rFonts w:ascii="Symbol"/>', '<w:position w:val="8"/>'
STYLES = (
    '<w:style w:styleId="Gone"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Heir"><w:basedOn w:val="Gone"/></w:style>'
    '<w:style w:styleId="H"><w:name w:val="heading 2"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
)


def math(*parts):
    return "".join(part if part.startswith("<") else f"<m:r><m:t>{part}</m:t></m:r>" for part in parts)


def field(instruction, value="", data=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    code = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return mark("begin", data) + code + mark("separate") + run(value) + mark("end")


def text_box(words):
    box = f"<w:drawing><w:txbxContent>{paragraph(words)}</w:txbxContent></w:drawing>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    return f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"


def item(words, level=0, list_id=1):
    return paragraph(words, properties=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>')


def test_a_paragraph_says_what_it_shows(tmp_path):
    half = f"<m:f><m:num>{math('1')}</m:num><m:den>{math('a+b')}</m:den></m:f>"
    square = f"<m:sSup><m:e>{math('x')}</m:e><m:sup>{math('2')}</m:sup></m:sSup>"
    ticked = '<w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData>'
    unfilled = f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>"
    expected = {
        "10⁻³ of CO₂, 2^(n+1).": [
            *("10", run("-", RAISED), run("3", RAISED), " of CO", run("2", LOWERED)),
            *(", 2", run("n", RAISED), run("+1", RAISED), "."),
        ],
        "It is 1 1/(a+b) x².": ["It is ", f"<m:oMath>{math('1', half, square)}</m:oMath>", "."],
        "It is 5.": ["It is ", run("3", '<w:rStyle w:val="Heir"/>'), run("4", "<w:dstrike/>"), "5."],
        "It is 6.": ["It is ", run("6", '<w:strike w:val="0"/>'), "."],
        "It is 7.": ["It is ", f"<w:moveFrom>{run('3')}</w:moveFrom><w:ins>{run('7')}</w:ins>", "."],
        "Due 3 May.": ["Due ", field("DATE", "3 May"), "."],
        "Van (ticked)": [field("FORMCHECKBOX", data=ticked), "Van"],
        "Name:": ["Name: ", unfilled],
        "It is ≥ 5 μm.": [
            *("It is ", '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>', " 5 "),
            *('<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "m."),
        ],
        "Take 5 μg ± 1.": ["Take 5 ", run("m", SYMBOL), "g ", run("\uf0b1", SYMBOL), " 1."],
        "Post (ticked)": [run("\uf0fe", '<w:rFonts w:ascii="Wingdings"/>'), " Post"],
        "It is 10⁶ or 50.": ["It is 10", run("6", SHIFTED), " or ", run("50", SHIFTED), "."],
        "It ends here.": ["It ends ", text_box("Boxed."), "here."],
    }
    body = "".join(paragraph(*runs) for runs in expected.values())
    found = read(tmp_path, "a.docx", word(body, styles=STYLES))
    assert [part.removeprefix("LABEL ") for part in found] == [*expected, "Boxed."]


def test_automatic_numbers(tmp_path):
    rules = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)"), ("bullet", "o")]
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for level, (style, text) in enumerate(rules)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{list_id}"><w:abstractNumId w:val="0"/>{override}</w:num>'
        for list_id, override in ((1, ""), (2, restart))
    )
    body = paragraph("Rent", properties='<w:pStyle w:val="H"/>') + item("A.", 1) + item("B.", 2) + item("C.", 2)
    body += item("D.", 3) + item("E.", 1) + item("F.") + item("G.", 1) + item("H.", 0, 2) + item("I.", 0, 2)
    assert read(tmp_path, "a.docx", word(body, styles=STYLES, numbering=numbering)) == [
        "HEADING 1. Rent",
        *(
            f"ITEM {one}"
            for one in ["1.1 A.", "(i) B.", "(ii) C.", "D.", "1.2 E.", "2. F.", "2.1 G.", "7. H.", "8. I."]
        ),
    ]


def test_a_list_whose_bullets_are_tick_boxes(tmp_path):
    numbering = "".join(
        f'<w:abstractNum w:abstractNumId="{list_id}"><w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/>'
        f'<w:lvlText w:val="{box}"/></w:lvl></w:abstractNum>'
        f'<w:num w:numId="{list_id}"><w:abstractNumId w:val="{list_id}"/></w:num>'
        for list_id, box in enumerate("☒☐", 1)
    )
    content = word(item("Van") + item("Post", list_id=2), numbering=numbering)
    assert read(tmp_path, "a.docx", content) == ["ITEM Van (ticked)", "ITEM Not ticked: Post"]


def test_a_long_note_stays_in_its_section(tmp_path):
    note = "The harbour master may waive it in a storm, or when the owner of the boat has been taken ill."
    body = paragraph("Pay it", '<w:r><w:endnoteReference w:id="2"/></w:r>', " now.")
    body += paragraph("Other", properties='<w:outlineLvl w:val="0"/>') + paragraph("Far.")
    content = word(body, endnotes=f'<w:endnote w:id="2">{paragraph(note)}</w:endnote>')
    assert read(tmp_path, "a.docx", content) == ["Pay it now.", note, "HEADING Other", "Far."]


@pytest.mark.parametrize(
    ("xml", "what"),
    [
        (paragraph("<w:r><w:drawing><c:chart/></w:drawing></w:r>"), "a chart"),
        ("<w:altChunk/>", "an emb"),
        (paragraph("<w:r><w:object><w:control/></w:object></w:r>"), "a form control"),
        (paragraph(run("(", '<w:rFonts w:ascii="Wingdings"/>')), "a symbol of a picture font"),
    ],
)
def test_what_cannot_be_read_is_reported(tmp_path, caplog, xml, what):
    assert read(tmp_path, "a.docx", word(paragraph("Kept.") + xml)) == ["Kept."]
    assert f"a.docx was read without {what}" in caplog.text
