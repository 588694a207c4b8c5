import base64
from contextlib import contextmanager

import pytest
from selenium.webdriver.common.keys import Keys

from bidaf_keras import Collection, Document
from tests.helpers import CONTEXT, QUESTION
from tests.server.browser import BROWSER, DRIVER, open_browser
from tests.server.service import running, wait_until

MARKUP = '<img src=x onerror="document.title=1"> <script>document.title=1</script> &amp;'

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (BROWSER and DRIVER), reason="Chromium and chromedriver are not both on PATH"),
]


@pytest.fixture(scope="module")
def page():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "localhost,127.0.0.1")
        with open_browser() as browser:
            yield browser


@contextmanager
def in_attention_view(page):
    wait_until(lambda: page.one("iframe").size["height"] > 300)  # it has grown to its content
    page.driver.switch_to.frame(page.one("iframe"))
    try:
        yield
    finally:
        page.driver.switch_to.default_content()


def assert_self_contained(page, service):
    loaded = page.driver.execute_script("return performance.getEntriesByType('resource').map(one => one.name)")
    assert loaded and all(url.startswith(service.url) for url in loaded)
    assert page.driver.get_log("browser") == []  # where a script's error, or a blocked load, would show


def test_by_keyboard_alone_from_question_to_attention(page, service):
    page.open(service.url)
    assert "Ask a question" in page.status("empty") and not page.one("#sources").is_displayed()
    wait_until(lambda: page.driver.switch_to.active_element == page.one("#question"))
    page.press(QUESTION, Keys.TAB, Keys.TAB, CONTEXT, Keys.CONTROL, Keys.ENTER)
    page.status("done")
    assert (page.one("#answers mark").text, page.one(".passage").text) == ("1874", CONTEXT)

    page.press(Keys.TAB)
    page.press(Keys.ENTER)
    with in_attention_view(page):
        assert page.one("#passage mark").text == "1874"
        assert page.one("#passage mark").value_of_css_property("font-weight") == "600"  # its styles are allowed
    assert_self_contained(page, service)


def test_served_documents_show_file_page_and_heading(page, reader, tmp_path):
    sheets = '<p>Gulls nest here.<p style="break-before: page">The mill grinds oats and barley for the island.'
    page.open(f"data:text/html,{sheets}")
    (tmp_path / "mill.pdf").write_bytes(base64.b64decode(page.driver.print_page()))
    lights = Document(f"# Skerry Point\n\n{CONTEXT}", "<b>lights</b>.md")
    served = Collection([lights, Document.from_file(tmp_path / "mill.pdf")])
    with running(reader, served) as service:
        page.open(service.url)
        wait_until(page.one("#use-served").is_selected)
        assert "2 served documents" in page.one("#sources").text and not page.one("#text").is_displayed()
        page.ask("How tall does the lighthouse stand?")
        page.status("done")
        assert [one.text for one in page.all("li:first-child bdi")] == ["<b>lights</b>.md", "Skerry Point"]
        page.ask("What does the mill grind?")
        page.status("done")
        assert [one.text for one in page.all("li:first-child bdi")] == [str(tmp_path / "mill.pdf"), "page 2"]

        page.one("#use-text").click()
        page.ask(QUESTION, "The lighthouse was built in 1902.")
        page.status("done")
        assert page.one("#answers mark").text == "1902" and not page.one(".place").is_displayed()


def test_a_low_score_looks_low(page, service):
    def look(question):
        page.ask(question, CONTEXT)
        status = page.status("done")
        marker = page.one("#answers mark").value_of_css_property("background-color")
        return status, page.one(".verdict").text, marker != "rgba(0, 0, 0, 0)", page.one(".bar span").size["width"]

    page.open(service.url)
    _, verdict, is_coloured, wide = look(QUESTION)
    assert "likely right" in verdict and is_coloured
    status, verdict, is_coloured, narrow = look("Which composer wrote nine symphonies?")
    assert "No good answer" in status and "probably wrong" in verdict and not is_coloured and narrow < wide


def test_users_text_stays_text(page, service):
    text = f"😀😀 {CONTEXT} {MARKUP}"
    page.open(service.url)
    page.ask(f"{QUESTION} </title><i>", text)
    page.status("done")
    assert (page.one("#answers mark").text, page.one(".passage").text) == ("1874", text)
    page.one("summary").click()
    with in_attention_view(page):
        assert page.one("h1").text.endswith("</title><i>") and not page.all("img, script, i")
    assert not page.all("main img, main script") and page.driver.title == "BiDAF"


def test_waiting_and_error_states(page, model):
    with running(model.reader) as service:
        page.open(service.url)
        page.ask(" ")
        assert page.status("error") == "Type a question first."
        page.ask(QUESTION)
        assert page.status("error") == "Paste a text to look in."
        page.ask("why " * 300, CONTEXT)
        assert "longer than the limit" in page.status("error")
        with model.held():
            page.ask("How tall is it?")
            wait_until(lambda: model.batches)
            page.ask(QUESTION)  # only the latest question's answer may appear
            assert page.status("waiting") == "Reading…"
        page.status("done")
        assert page.one("#answers mark").text == "1874"
    page.ask(QUESTION)
    assert "did not reply" in page.status("error") and not page.all("#answers li")


def test_it_asks_for_the_token(page, reader):
    with running(reader, token="s3cret") as service:
        page.open(service.url)
        assert page.status("error") == "This service needs a token."
        page.press("guess", Keys.ENTER)
        wait_until(lambda: page.status("error") == "The token is wrong.")
        page.press("s3cret", Keys.ENTER)
        page.status("empty")
        page.ask(QUESTION, CONTEXT)
        page.status("done")
        assert page.one("#answers mark").text == "1874" and not page.one("#token").is_displayed()


def test_both_pages_fit_a_phone(page, service):
    def width():
        return page.driver.execute_script("return document.documentElement.scrollWidth")

    page.open(service.url, width=360)
    page.ask(QUESTION, f"{CONTEXT} {'x' * 200}")
    page.status("done")
    page.one("summary").click()
    with in_attention_view(page):
        assert 250 < width() <= page.one("html").size["width"]
    assert width() == 360

    page.open(f"{service.url}/docs", width=360)
    assert "POST /v1/answer" in page.one("main").text and "min_score" in page.one("#Query").text
    assert width() == 360
    assert_self_contained(page, service)
