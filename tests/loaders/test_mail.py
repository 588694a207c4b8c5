import pytest

from tests.documents.helpers import PUMP_ROWS, PUMPS, page_of, parts, pdf, printed, saved
from tests.loaders.makers import mbox, message, read

FROM = "ITEM From: Ann <ann@example.org>"


@pytest.mark.parametrize(
    ("charset", "transfer"), [("utf-8", "base64"), ("iso-8859-2", "quoted-printable"), ("cp1250", "8bit")]
)
@pytest.mark.parametrize("name", ["a.eml", "no-suffix"])
def test_a_message_is_decoded(tmp_path, name, charset, transfer):
    mail = message("Do Łodzi", "It ends in Łódź.", charset=charset, cte=transfer)
    assert read(tmp_path, name, bytes(mail)) == ["HEADING Do Łodzi", FROM, "It ends in Łódź."]


@pytest.mark.parametrize("line_break", ["\r\n", "\r", " \n"])
def test_a_wrapped_line_is_joined_however_it_ends(tmp_path, line_break):
    mail = "Subject: Fee\nContent-Transfer-Encoding: quoted-printable\n\nIt is 5=\n00.\n"
    changed = mail.replace("=\n", f"={line_break}").replace("\n", "\r" if line_break == "\r" else "\n")
    assert read(tmp_path, "a.eml", changed) == ["HEADING Fee", "It is 500."]


def test_of_two_forms_of_a_message_the_richer_is_read(tmp_path):
    mail = message("Fee", "It is 3 5.")
    mail.add_alternative("<p>It is <s>3</s> 5.", subtype="html")
    assert read(tmp_path, "a.eml", bytes(mail))[2:] == ["It is 5."]


def test_a_form_without_words_is_not_the_richer(tmp_path):
    mail = message("Fee", "It is 5.")
    mail.add_alternative("<head><title>Fee</title></head><img src=fee.png>", subtype="html")
    assert read(tmp_path, "a.eml", bytes(mail))[2:] == ["It is 5."]


def test_an_attachment_without_a_suffix_is_known_by_its_type(tmp_path):
    mail = message("Fee", "See it.")
    mail.add_attachment(pdf(printed("It is 5.")), "application", "pdf", filename="Invoice no. 12")
    assert read(tmp_path, "a.eml", bytes(mail))[3:] == ["HEADING Invoice no. 12", "It is 5."]


def test_attachments_are_read_or_reported(tmp_path, caplog):
    mail = message("Pumps", "See these.")
    mail.add_attachment(pdf([], printed("It is 5.")), "application", "octet-stream", filename="fee.pdf")
    mail.add_attachment("\n".join(map(",".join, PUMPS)), "csv", filename="pumps.csv")
    mail.add_attachment(b"\x89PNG", "image", "png", filename="map.png")
    mail.add_attachment(b"old", "application", "msword", filename="old.doc")
    mail.add_attachment(message("Earlier", "It was 4."))
    document = saved(tmp_path / "a.eml", bytes(mail))
    assert parts(document) == [
        *("HEADING Pumps", FROM, "See these.", "HEADING fee.pdf", "It is 5.", "HEADING pumps.csv", *PUMP_ROWS),
        *("HEADING Earlier", FROM, "It was 4."),
    ]
    assert [page_of(document, words) for words in ("See", "It is 5", "Osprey")] == [None, 2, None]
    assert "without its attachment map.png; its attachment old.doc, which is in Word's old format" in caplog.text


@pytest.mark.parametrize("line_break", [b"\n", b"\r\n"])
def test_a_mailbox(tmp_path, line_break):
    content = mbox(tmp_path / "made", message("One", "It rose.\n\nFrom May it fell."), message("Two", "It froze."))
    assert read(tmp_path, "a.mbox", content.replace(b"\n", line_break)) == [
        *("HEADING One", FROM, "It rose.", "From May it fell."),
        *("HEADING Two", FROM, "It froze."),
    ]


def test_a_message_without_a_header_is_reported(tmp_path, caplog):
    assert read(tmp_path, "a.eml", "It is =C2=A35.") == ["It is =C2=A35."]
    assert "a.eml was read without a message's header" in caplog.text


def test_a_text_file_that_begins_like_a_message_is_its_own_text(tmp_path):
    text = str(message("Fee", "It is 5."))
    assert saved(tmp_path / "a.txt", text).text == text
