import base64
import gzip
import re
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from selenium.webdriver.common.keys import Keys

from bidaf_keras import Collection, Document, Reader
from tests.documents.helpers import pdf, printed
from tests.helpers import CONTEXT, QUESTION, ROOT
from tests.server.browser import BROWSER, DRIVER, FIREFOX, GECKODRIVER, open_browser, open_firefox
from tests.server.service import Controlled, running, state_of, wait_until

MARKUP = '<img src=x onerror="document.title=1"> <script>document.title=1</script> &amp; 12<br>34'
FILLER = "Gulls nest on the cliffs in spring.\n\n" * 700
FEE = "What is the parking fee?"
FILES = {
    "site/parking.md": f"# Site\n\nTop.\n\n{FILLER}## Cars\n\nBefore 2021 (no longer valid)\n\n"
    f"The parking fee is 15 euros a month.\n\n## Birds\n\n{FILLER}The end.",
    "site/vans.txt": "For a van, the parking fee is 15 euros as well.",
    "pumps.md": "# Pumps\n\n## Sizes\n\n| Pump | Weight |\n|---|---|\n| Heron | 6 kg |\n| Osprey | 9 kg |\n\n"
    "## Draining\n\nTo drain one:\n\n```\npumpctl stop\npumpctl drain\n```\n",
    "site/robins.html": "<script>document.title = 'ran'</script><p>Robins sing &lt;b>all&lt;/b> year.",
    "logo.png": "",
}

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


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "site").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    (folder / "mill.pdf").write_bytes(pdf(printed("Terns fly by."), printed("The mill grinds oats.")))
    return folder


@pytest.fixture(scope="module")
def manual(reader, folder):
    """A service whose model gives the answers that these tests expect."""
    model = Controlled(reader)
    model.answers = ["15 euros", "9 kg", "pumpctl stop", "1874", "41 metres"]
    with running(model.reader, folder, max_body_mb=0.01) as service:
        service.model, service.answerer.has_attention = model, True
        yield service


@contextmanager
def in_attention_view(page, card=1):
    page.driver.switch_to.frame(page.shown(f"#answers > li:nth-child({card}) iframe"))
    try:
        page.shown("#values")
        yield
    finally:
        page.driver.switch_to.default_content()


@contextmanager
def in_new_tab(page, opener):
    first = page.driver.current_window_handle
    opener.click()
    wait_until(lambda: len(page.driver.window_handles) == 2)
    page.driver.switch_to.window(*set(page.driver.window_handles) - {first})
    try:
        yield
    finally:
        page.driver.close()
        page.driver.switch_to.window(first)


def ask_served(page, service, question, **window):
    page.open(service.url, **window)
    page.shown("#use-served")
    page.ask(question)
    page.status("done")


def ask_text(page, service, text, question=QUESTION, **window):
    page.open(service.url, **window)
    page.shown("#use-served")
    page.one("#use-text").click()
    page.ask(question, text)


def main_path(page, service):
    """From a question to its source, which stands beside the answers. Returns the marked words."""
    ask_served(page, service, FEE, width=1200)
    marked = page.texts("#answers mark")[0]
    page.one(".words").click()
    mark, view, card = page.shown("#viewer mark"), page.one("#viewer-scroll").rect, page.one("#answers li").rect
    assert mark.text == marked and view["y"] < mark.rect["y"] < view["y"] + view["height"]
    assert view["x"] > card["x"] + card["width"]
    return marked


def test_a_card_has_its_place_surroundings_and_allies_and_one_can_read_on(page, manual):
    assert main_path(page, manual) == "15 euros"
    first = page.one("#viewer-name").text
    assert page.texts(".place bdi")[0] == first
    page.one(".also button").click()
    assert page.shown("#viewer mark").text == "15 euros"
    assert {first, page.one("#viewer-name").text} == {"site/parking.md", "site/vans.txt"}
    if first == "site/parking.md":  # either may rank first
        page.one(".open").click()
    assert "no longer valid" in page.shown("#viewer-text:has(mark):has(.heading)").text
    for button, words in (("#before", "Top."), ("#after", "The end.")):
        while page.one(button).is_displayed():
            count = len(page.texts("#viewer-text p"))
            page.one(button).click()
            wait_until(lambda count=count: len(page.texts("#viewer-text p")) > count)
        assert words in page.texts("#viewer-text p")
    assert " ".join(page.texts("#viewer-text p")).split() == FILES["site/parking.md"].split()
    loaded = page.run("return performance.getEntriesByType('resource').map(one => one.name)")
    assert all(url.startswith(manual.url) for url in loaded) and page.driver.get_log("browser") == []


@pytest.mark.skipif(not (FIREFOX and GECKODRIVER), reason="Firefox and geckodriver are not both on PATH")
def test_the_main_path_in_firefox(page, manual):
    with open_firefox() as firefox:
        assert main_path(firefox, manual) == "15 euros"
        firefox.one(".attention summary").click()
        with in_attention_view(firefox):
            assert firefox.one("#passage mark").text == "15 euros"


def test_the_main_path_in_front_of_tf_serving(page, folder):
    from tests.serving.stand_in import serve

    runtime = Reader.load(ROOT / "tests/formats/2/export/saved_model").finder.runtime
    with serve(runtime, 0) as behind, running(Reader.load(behind.rest), folder) as service:
        assert main_path(page, service) and not page.one(".attention").is_displayed()


def test_quotations_keep_their_shape(page, manual):
    ask_text(page, manual, FILES["pumps.md"].partition("## Draining")[0], "What is the weight of the Osprey?")
    page.status("done")
    assert page.texts("#answers li:first-child :is(th, td)") == ["Pump", "Weight", "Osprey", "9 kg"]
    page.ask("How do I drain one?", "# Pumps\n\n## Draining" + FILES["pumps.md"].partition("## Draining")[2])
    page.status("done")
    assert page.texts("#answers li:first-child .quotation > *") == ["To drain one:", "pumpctl stop\npumpctl drain"]
    assert page.texts("#answers li:first-child .place bdi") == ["Pumps", "Draining"]
    page.ask(FEE, "Before 2021 (no longer valid)\n\nThe parking fee is 15 euros a month.")
    page.status("done")
    assert page.texts(".quotation p")[0] == "Before 2021 (no longer valid)"


def test_a_how_to_question_gets_all_the_steps_and_commands_keep_their_lines(page, manual):
    steps = ["1. Close the tap.", "2. Unplug it.", "3. Run pumpctl stop.", "4. Lift the lid.", "5. Tip it over."]
    ask_text(page, manual, "To drain a pump:\n\n" + "\n".join(steps), "How do I drain a pump?")
    page.status("done")
    assert page.texts("#answers li:first-child .quotation > *") == ["To drain a pump:", *steps]
    commands = "cd /opt/pump\npumpctl stop\npumpctl drain\npumpctl wait\npumpctl open"
    page.ask("How do I drain a pump?", f"Drain a pump with these commands.\n\n{commands}")
    page.status("done")
    assert commands in page.texts(".quotation")[0]


def test_users_text_stays_text_and_each_answer_has_its_attention(page, manual):
    text = f"😀😀 {CONTEXT} {MARKUP}"
    ask_text(page, manual, text, f"{QUESTION} </title><i>", width=360)
    page.status("done")
    assert page.texts(".quotation")[0] == text and page.texts("#answers mark")[:2] == ["1874", "41 metres"]
    summary = page.all(".attention summary")[1]
    with manual.model.held():
        summary.click()
        wait_until(lambda: manual.model.batches)
        summary.click()  # closed while it draws
    wait_until(lambda: page.all("iframe"))
    summary.send_keys(Keys.ENTER)
    with in_attention_view(page, card=2):
        assert page.one("#passage mark").text == "41 metres" and page.one("#passage").text == text
        assert page.one("h1").text.endswith("</title><i>") and not page.all("img, script, i")
        page.one(".heat").click()  # as a finger would
        value = page.run("return getComputedStyle(document.activeElement, '::after').content")
        assert re.fullmatch(r'"[\d.]+%"', value)
        page.one("#values summary").send_keys(Keys.ENTER)
        assert page.one("#values td").text.endswith("%")
    assert not page.all("main img, main script") and page.driver.title == "BiDAF"

    page.one(".open").click()
    assert page.shown("#viewer mark").rect["y"] > page.one("#answers").rect["y"] + page.one("#answers").rect["height"]
    assert page.run("return document.documentElement.scrollWidth") == 360
    page.open(f"{manual.url}/docs", width=360)
    assert page.run("return document.documentElement.scrollWidth") == 360


def test_a_pdf_opens_at_its_page_and_can_be_downloaded(page, manual, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(manual.model, "answers", ["oats"])
    ask_served(page, manual, "What does the mill grind?")
    assert page.texts("#answers li:first-child .place bdi") == ["mill.pdf", "page 2"]
    page.one(".open").click()
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.shown("#download").click()
    wait_until(
        lambda: [file.read_bytes() for file in tmp_path.glob("mill.pdf")] == [(folder / "mill.pdf").read_bytes()]
    )
    with in_new_tab(page, page.one("#open-pdf")):
        wait_until(lambda: page.driver.current_url.startswith("blob:"))
        assert page.driver.current_url.endswith("#page=2")
        assert page.run("return document.contentType") == "application/pdf"


def test_a_listed_page_is_read_as_text_and_runs_nowhere(page, manual, tmp_path):
    page.open(manual.url)
    page.shown("#documents summary").click()
    page.shown("#served-list button")
    assert page.texts("#skipped-list li") == ["logo.png is not a known kind of document."]
    page.one("#filter").send_keys("ROBIN")
    assert page.texts("#served-list li") == ["site/robins.html"]
    page.one("#served-list button").click()
    assert page.shown("#viewer-text p").text == "Robins sing <b>all</b> year." and page.driver.title == "BiDAF"

    [served] = [one for one in manual.get("/v1/documents").json()["documents"] if one["name"] == "site/robins.html"]
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.run("location = arguments[0]", f"page/original?id={served['id']}")
    wait_until((tmp_path / "robins.html").exists)
    assert page.driver.title == "BiDAF"


def test_the_list_follows_changes(page, model, tmp_path):
    (tmp_path / "a.txt").write_text(CONTEXT)
    (tmp_path / "b.txt").write_text(" ")
    with running(model.reader, tmp_path) as service:
        ask_served(page, service, QUESTION)
        page.one("#documents summary").click()
        assert page.shown("#skipped-list li").text == "b.txt is blank." and page.texts("#served-list li") == ["a.txt"]
        (tmp_path / "b.txt").write_text("Gulls nest here.")
        service.answerer.serve(state_of(tmp_path))
        wait_until(lambda: page.texts("#documents li") == ["a.txt", "b.txt"])
        assert page.one("#changed").is_displayed()


def test_a_slow_list_is_fetched_once(page, manual):
    page.open(manual.url)
    page.run(
        """const realFetch = fetch;
        window.paths = [];
        window.fetch = (path, options) => {
          paths.push(path);
          return path === "v1/documents" ? new Promise(() => {}) : realFetch(path, options);
        };"""
    )
    page.shown("#documents summary").click()
    wait_until(lambda: "v1/documents" in page.run("return paths"))
    looks = page.run("return paths").count("page/about")
    wait_until(lambda: page.run("return paths").count("page/about") >= looks + 2)
    assert page.run("return paths").count("v1/documents") == 1


def drop(page, name, data):
    page.run(
        """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(arguments[1]), one => one.charCodeAt())], arguments[0]));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));""",
        name,
        base64.b64encode(data).decode(),
    )


def test_a_dropped_file_is_asked_within_the_limit(page, manual):
    before = manual.get("/v1/documents").data
    ask_served(page, manual, QUESTION)
    drop(page, "a.pdf", bytes(20_000))
    assert page.status("error") == "The file is 21 kB, and this service takes up to 10 kB."
    drop(page, "a.pdf", pdf(printed(CONTEXT)))
    page.status("done")
    assert (page.texts("#answers mark")[0], page.texts(".place bdi")[0]) == ("1874", "a.pdf")
    assert manual.get("/v1/documents").data == before and "#" not in page.driver.current_url


@pytest.mark.parametrize(("name", "pack"), [("a.pdf", bytes), ("a.pdf.gz", gzip.compress)], ids=["plain", "gzipped"])
def test_a_dropped_pdf_opens_as_a_pdf(page, manual, name, pack):
    original = pdf(printed(CONTEXT))
    page.open(manual.url)
    page.shown("#use-served")
    drop(page, name, pack(original))
    page.ask(QUESTION)
    page.shown(".open").click()
    page.run("const make = URL.createObjectURL; URL.createObjectURL = blob => make(window.opened = blob)")
    with in_new_tab(page, page.shown("#open-pdf")):
        wait_until(lambda: page.driver.current_url.startswith("blob:"))
    assert bytes(page.run("return opened.arrayBuffer().then(data => [...new Uint8Array(data)])")) == original


def test_a_text_that_is_too_large_is_told_its_size(page, manual):
    ask_text(page, manual, "a" * 20_000)
    assert page.status("error") == "The text is 21 kB, and this service takes up to 10 kB."


def test_a_chosen_file_that_is_gone_is_said_to_be(page, manual, tmp_path):
    (tmp_path / "a.txt").write_text(CONTEXT)
    page.open(manual.url)
    page.shown("#use-served")
    page.one("#use-file").click()
    page.one("#file").send_keys(str(tmp_path / "a.txt"))
    (tmp_path / "a.txt").unlink()
    page.ask(QUESTION)
    assert page.status("error").startswith("a.txt cannot be read.")


def test_the_address_holds_the_question_and_nothing_is_lost(page, manual):
    question = f"{FEE} & #1"
    ask_served(page, manual, question)
    link = page.driver.current_url
    page.ask("What is the weight of the Osprey?")
    page.status("done")
    for go in (page.driver.back, page.driver.refresh, lambda: page.open(link)):
        go()
        wait_until(lambda: page.one("#question").get_property("value") == question and page.all("#answers mark"))
    page.ask(" ")
    assert page.status("error") == "Type a question first." and page.texts("#answers mark")[0] == "15 euros"
    with in_new_tab(page, page.one("nav a")):
        assert "code points" in page.shown("body.api main").text
    assert page.texts("#answers mark")[0] == "15 euros"


def test_the_theme_follows_the_system(page, manual):
    def red(name):
        return int(re.search(r"\d+", page.one("body").value_of_css_property(name))[0])

    page.open(manual.url)
    assert red("color") < 50 < 200 < red("background-color")
    page.set_theme("dark")
    assert red("background-color") < 50 < 200 < red("color")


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


def test_waiting_and_error_states(page, model):
    with running(model.reader) as service:
        page.open(service.url)
        page.ask(" ")
        assert page.status("error") == "Type a question first."
        page.ask(QUESTION)
        assert page.status("error") == "Paste a text to look in."
        page.ask(QUESTION, "\u200b")
        wait_until(lambda: page.status("error") == "The text is blank.")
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
    with running(reader, Collection([Document(CONTEXT)]), token="s3cret") as service:
        page.open(f"{service.url}/#{urlencode({'q': QUESTION})}")
        assert page.status("error") == "This service needs a token."
        page.press("guess", Keys.ENTER)
        wait_until(lambda: page.status("error") == "The token is wrong.")
        page.press("s3cret", Keys.ENTER)
        page.status("done")  # the link's question is asked now
        assert page.one("#answers mark").text == "1874" and not page.one("#token").is_displayed()
        assert not page.all("[data-state=error]")
        page.driver.refresh()
        assert page.shown("#answers mark").text == "1874"
