"""Headless Chromium. Run as a module, it takes the picture docs/serve.png again."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.helpers import ROOT
from tests.server.service import command, wait_until

_NAMES = [os.environ.get("BIDAF_BROWSER", "chromium"), "chromium-browser", "google-chrome"]
BROWSER = next(filter(None, map(shutil.which, _NAMES)), None)
DRIVER = shutil.which("chromedriver")

_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
]

_HANDBOOK = {
    "warranty.md": "# Warranty\n\n## Pumps\n\nEvery pump is tested before it leaves the works. The warranty on a pump "
    "lasts five years from the day of delivery, and covers parts and labour.\n",
    "returns.md": "# Returns\n\nAn unused pump may be sent back within 30 days. Refunds take about a week.\n",
    "care.md": "# Care\n\n## Seals\n\nRinse the pump after use in salt water. Replace its seals every 18 months.\n",
}


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url, width=900, height=700):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.get_log("browser")  # which empties it
        self.driver.get(url)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def paste(self, selector, text):
        self.driver.execute_script("arguments[0].value = arguments[1]", self.one(selector), text)

    def ask(self, question, text=None):
        if text is not None:
            self.paste("#text", text)
        self.paste("#question", question)
        self.one("#question").send_keys(Keys.ENTER)

    def status(self, state):
        """The status line, once it is in this state."""
        wait_until(lambda: self.all(f"#status[data-state={state}]"))
        return self.one("#status").text


@contextmanager
def open_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium will not start its sandbox
    # No name resolves, so the browser can reach nothing but the service.
    for flag in [*_FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield Page(driver)


def take_picture(path):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "handbook").mkdir()
        for name, text in _HANDBOOK.items():
            Path(folder, "handbook", name).write_text(text)
        with command("handbook", cwd=folder) as (_, service, _), open_browser() as page:
            page.open(service.url, width=860, height=900)
            wait_until(page.one("#use-served").is_displayed)
            page.ask("How long is the warranty on a pump?")
            page.status("done")
            page.one("body").screenshot(str(path))


if __name__ == "__main__":
    os.environ["no_proxy"] = "localhost,127.0.0.1"
    take_picture(ROOT / "docs/serve.png")
